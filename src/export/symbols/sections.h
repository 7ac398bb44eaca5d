/* The address ranges that symbols.elf declares. None has contents. */
#pragma once

#include "export/symbols/table.h"

struct symbol_section {
	struct span name;
	uint64_t flags; /* SHF_ALLOC and the like */
	uint64_t va;
	uint64_t size;
};

/* In the order of their addresses; but for WebAssembly, the module and then its memory. */
struct symbol_sections {
	VECTOR(struct symbol_section) list;
};

/* NULL when memory ran out. */
const struct symbol_sections *symbol_sections_of(const struct view *view);
/* The position of the section that holds a symbol at this address, or NONE. */
uint32_t symbol_sections_find(const struct symbol_sections *sections, const struct game *game,
                              const struct symbol *symbol, uint64_t address);
