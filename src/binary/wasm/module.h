/* The parts of a WebAssembly module, shared by the files that decode them. */
#pragma once

#include "base/hash.h"
#include "base/reader.h"
#include "base/threads/lazy.h"
#include "binary/details.h"
#include "binary/wasm/wasm.h"

enum wasm_section {
	WASM_CUSTOM,
	WASM_TYPES,
	WASM_IMPORTS,
	WASM_FUNCTIONS,
	WASM_TABLES,
	WASM_MEMORIES,
	WASM_GLOBALS,
	WASM_EXPORTS,
	WASM_START,
	WASM_ELEMENTS,
	WASM_CODE,
	WASM_DATA,
	WASM_SECTION_COUNT,
};

enum wasm_external {
	WASM_EXTERNAL_FUNCTION,
	WASM_EXTERNAL_TABLE,
	WASM_EXTERNAL_MEMORY,
	WASM_EXTERNAL_GLOBAL,
	WASM_EXTERNAL_TAG,
};

enum {
	WASM_OP_END = 0x0b,
	WASM_OP_GLOBAL_GET = 0x23,
	WASM_OP_GLOBAL_SET = 0x24,
	WASM_OP_I32_CONST = 0x41,
};

#define WASM_NO_FUNCTION UINT32_MAX

struct wasm_import {
	struct span name;
	uint32_t type;
	bool is_placeholder; /* for a function that was moved to another module */
};

/* A data segment. */
struct wasm_piece {
	uint32_t va;
	uint32_t size;
	uint32_t offset; /* in the module */
	bool is_placed;
};

/* The entries of the table that have one signature. */
struct wasm_run {
	uint32_t start;
	uint32_t count;
};

struct wasm_module {
	struct span file;
	struct span sections[WASM_SECTION_COUNT];
	struct span name_section;
	struct lazy_set *lazy;

	VECTOR(struct wasm_import) imports; /* of functions */
	uint32_t *bodies;                   /* the module offset of each body's size field */
	uint32_t body_count;

	uint64_t memory_size;
	VECTOR(struct wasm_piece) pieces;
	VECTOR(uint64_t) pieces_by_va; /* the address above the piece's number */

	bool has_computed_place; /* for a segment of data or of the table */

	VECTOR(uint32_t) table;
	uint64_t table_size; /* as declared */
	bool is_split;
	bool numbers_by_signature;
	VECTOR(struct wasm_run) runs;
	struct map run_by_signature;
	uint32_t longest_run;
};

struct wasm_signatures {
	VECTOR(struct wasm_signature) types;
	uint32_t *type_of_function; /* not checked against `types` */
};

/* A count of items that each take at least one byte. */
static inline uint32_t wasm_read_count(struct reader *reader)
{
	uint64_t count = reader_uleb(reader);

	if (count > reader_left(reader))
		reader->failed = true;
	return reader->failed ? 0 : (uint32_t)count;
}

static inline struct span wasm_read_bytes(struct reader *reader)
{
	return reader_bytes(reader, reader_uleb(reader));
}

/* A segment's place. One that comes from a global is 0, and sets `ret_is_global`. */
uint32_t wasm_read_place(struct wasm_module *module, struct reader *reader, bool *ret_is_global);

#define wasm_damaged(err, section) \
	error_set(err, ERROR_DAMAGED, "the WebAssembly %s section is damaged", section)

bool wasm_memory_assemble(struct binary *binary, struct error *err);
bool wasm_memory_offset_of(const struct wasm_module *module, uint64_t va, uint64_t *ret);
bool wasm_memory_va_of(const struct wasm_module *module, uint64_t offset, uint64_t *ret);

bool wasm_table_read(struct wasm_module *module, struct error *err);
bool wasm_table_holds(const struct wasm_module *module, uint64_t pointer);

/* Fills `bodies`, given `body_count`. */
bool wasm_functions_index(struct wasm_module *module, struct error *err);

/* NULL when memory runs out. */
const struct wasm_signatures *wasm_signatures_get(const struct wasm_module *module);
