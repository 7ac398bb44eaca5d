/* The stated limits. docs/limits.md lists them: change both together. */
#pragma once

#include <stdint.h>

/* One input file, and one file after decompression. */
#define LIMIT_INPUT_SIZE ((uint64_t)4 << 30)
/* Archives within archives. */
#define LIMIT_ARCHIVE_DEPTH 3
/* Data that unpacks to more than the floor may grow at most this many times. Real games grow 3 to 7
 * times. */
#define LIMIT_EXPANSION 200
#define LIMIT_EXPANSION_FLOOR ((uint64_t)128 << 20)
/* Files, folders and archive members looked at, and archives opened, to find one game. */
#define LIMIT_FILE_COUNT 200000
#define LIMIT_ARCHIVE_COUNT 256
/* The paths of all those files. */
#define LIMIT_PATHS_SIZE (128 << 20)
/* Folders below an input. Deeper ones are not searched. */
#define LIMIT_FOLDER_DEPTH 40
/* Resource packs and Burst files of one game. */
#define LIMIT_EXTRA_COUNT 256
/* The directory of a web build's data pack. */
#define LIMIT_PACK_DIRECTORY_SIZE (4 << 20)
/* Files mapped at once: the archives, the extras and the game's own. */
#define LIMIT_OPEN_FILES (LIMIT_ARCHIVE_COUNT + LIMIT_EXTRA_COUNT + 64)
/* Loaded segments or sections of one binary. */
#define LIMIT_SEGMENT_COUNT 256
/* Zeros that a WebAssembly module leaves out before and between its data segments. */
#define LIMIT_WASM_GAP_SIZE ((uint64_t)64 << 20)
/* Bytes in one name of the metadata. */
#define LIMIT_NAME_SIZE 4096
/* Type arguments within type arguments, types within types, and arrays within attributes. */
#define LIMIT_TYPE_DEPTH 64
/* Bytes in the spelling of one type. */
#define LIMIT_SPELLING_SIZE 16384
/* Parameters of one method; generic parameters or arguments of one type or method. */
#define LIMIT_PARAMETERS 1024
/* Interfaces of one type, inherited ones included. */
#define LIMIT_INTERFACES 1024
/* Custom attributes of one declaration, and the bytes that hold them. */
#define LIMIT_ATTRIBUTES 4096
#define LIMIT_ATTRIBUTES_SIZE (512 << 10)
/* Entries in the runtime generic context of one type or method. */
#define LIMIT_RGCTX_ENTRIES 16384
/* Reverse P/Invoke wrappers of one generic method. */
#define LIMIT_CALLBACK_INSTANCES 1024
/* All rows together may claim LIMIT_OVERLAP times the size of a table or heap, plus this many rows
 * or bytes (see metadata/overlap.h). */
#define LIMIT_OVERLAP 4
#define LIMIT_OVERLAP_ROWS (1 << 20)
#define LIMIT_OVERLAP_BYTES (16 << 20)
/* Base classes above a type. */
#define LIMIT_BASE_DEPTH 256
/* Bytes of one function that are read for references. */
#define LIMIT_BODY_SIZE ((size_t)8 << 20)
/* Code analysis knows no type that names more types, and no method with more parameters. */
#define LIMIT_MANAGED_PARTS 256
#define LIMIT_MANAGED_PARAMETERS 64
/* Types, layouts and signatures that it keeps for one game. */
#define LIMIT_MANAGED_ITEMS (1 << 23)
/* Statements and expressions within each other in a body. */
#define LIMIT_BODY_DEPTH 1500
/* Operations that one function is lifted to. */
#define LIMIT_OPERATIONS (1 << 21)
/* Rows in the exception tables of one function, and its catch funclets within each other. */
#define LIMIT_HANDLER_ROWS (1 << 18)
#define LIMIT_FUNCLET_DEPTH 16
/* Functions, and bytes of code, that one file of code/ shows. */
#define LIMIT_LISTED_FUNCTIONS 32
#define LIMIT_LISTED_CODE_SIZE ((size_t)4 << 20)
/* Bytes in a symbol's name or an identifier of types.h, before its suffix. Longer ones are cut. */
#define LIMIT_PLAIN_NAME_SIZE 400
/* Fields in all structures of types.h, inherited ones included. A structure counts as 16. */
#define LIMIT_HEADER_FIELDS (1 << 24)
/* In one stub assembly: constraints, and what unusually large types and generic methods have more
 * than others. */
#define LIMIT_STUB_SPARE_WORK (1 << 22)
/* Text held at once: one small file, or one chunk of a large one. */
#define LIMIT_TEXT_SIZE ((size_t)256 << 20)
/* One file of the tree that is rendered in chunks may be LIMIT_FILE_GROWTH times as large as the
 * metadata and the binary together. That bound is at least LIMIT_TEXT_SIZE and at most
 * LIMIT_FILE_SIZE. */
#define LIMIT_FILE_GROWTH 32
#define LIMIT_FILE_SIZE ((uint64_t)16 << 30)
/* The same factor and lower bound for all the files of one --check or --extract. */
#define LIMIT_WALK_GROWTH 256
#define LIMIT_WALK_FLOOR ((uint64_t)1 << 30)
