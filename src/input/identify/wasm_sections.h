/* A glance at a WebAssembly module, to tell the game's from others. */
#pragma once

#include "base/span.h"

struct wasm_sections {
	struct span data; /* empty if it has no segment */
	bool has_table;   /* with entries */
};

/* False if its sections cannot be told apart. */
bool wasm_sections_split(struct span file, struct wasm_sections *ret);
