/* What a WebAssembly module imports and exports, and its globals. */
#pragma once

#include "base/threads/lazy.h"
#include "base/vector.h"
#include "binary/wasm/wasm.h"

struct wasm_global {
	uint8_t type;
	bool is_mutable;
	bool has_value; /* it starts as `value` */
	uint64_t value;
	struct span import; /* the name of the import that it is, or that it starts as */
};

typedef VECTOR(struct wasm_global) wasm_global_list;

/* Stops at one that it cannot read. False when memory runs out. */
bool wasm_globals_read(const struct binary *binary, wasm_global_list *ret);

/* Unlike wasm_function_name, this ignores the name section. Empty for what is no import. */
struct span wasm_import_name(const struct binary *binary, uint32_t function);
void wasm_each_exported_function(const struct binary *binary,
                                 void (*visit)(void *context, struct span name, uint32_t function),
                                 void *context);
/* By its position in the whole table, as call_indirect takes it. */
bool wasm_table_entry(const struct binary *binary, uint64_t position, uint32_t *ret);

/* For indexes that live as long as the module. */
struct lazy_set *wasm_lazy_set(const struct binary *binary);
