/*
 * This folder is the driver for WebAssembly modules. wasm.c splits a module into sections
 * (module.h), memory.c assembles its data into one segment, table.c resolves function pointers, and
 * functions.c and signatures.c index its functions. This header and linkage.h offer what other
 * formats lack. Function indices count the imported functions first.
 */
#pragma once

#include "binary/binary.h"

struct wasm_body {
	uint64_t offset;   /* in the module, after the body's size field */
	struct span bytes; /* local declarations, then instructions */
};

uint32_t wasm_function_count(const struct binary *binary);
bool wasm_function_is_import(const struct binary *binary, uint32_t function);
/* False for an import. */
bool wasm_function_body(const struct binary *binary, uint32_t function, struct wasm_body *ret);
bool wasm_function_at(const struct binary *binary, uint64_t offset, uint32_t *ret);
/* The name that it is imported or exported under, or has in the name section; may be empty. */
struct span wasm_function_name(const struct binary *binary, uint32_t function);
/* From the name section alone. A release build has none, and its other names are minified. */
struct span wasm_function_debug_name(const struct binary *binary, uint32_t function);

/* Value types, a byte each. */
struct wasm_signature {
	struct span params;
	struct span results;
};

bool wasm_type_signature(const struct binary *binary, uint32_t type, struct wasm_signature *ret);
/* Of an import too. */
bool wasm_function_signature(const struct binary *binary, uint32_t function,
                             struct wasm_signature *ret);

/* Whether the table has entries for other modules to fill. These two take any format. */
bool wasm_is_split(const struct binary *binary);
/* Whether a stored pointer leads to one of those. */
bool wasm_pointer_is_absent(const struct binary *binary, uint64_t pointer);

/* Whether each signature numbers its function pointers separately (up to Unity 2021.1). */
bool wasm_numbers_by_signature(const struct binary *binary);

/*
 * The function that a stored pointer leads to. `signature` is a letter for the result and one for
 * each parameter (v none, i i32, j i64, f f32, d f64), and is read only if the module numbers by
 * signature. False for NULL, for padding in the table, for an absent function, and for a
 * signature that has no pointers.
 */
bool wasm_resolve_pointer(const struct binary *binary, uint64_t pointer, const char *signature,
                          uint32_t *ret);
