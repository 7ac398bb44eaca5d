/* A glance at a WebAssembly module, to tell the game's from others. */
#pragma once

#include "base/span.h"

struct module_parts {
	struct span data; /* empty if it has no segment */
	bool has_table;   /* with entries */
};

/* False if its sections cannot be told apart. */
bool module_split(struct span file, struct module_parts *ret);
