/* The address ranges that symbols.elf declares. None has contents. */
#pragma once

#include "export/symbols/table.h"

struct symbol_section {
	struct span name;
	uint64_t flags; /* SHF_ALLOC and the like */
	uint64_t va;
	uint64_t size;
};

struct symbol_sections {
	VECTOR(struct symbol_section) list;
	size_t sorted_count; /* thread storage, which overlaps the rest, comes after these */
	uint64_t note_va;    /* of the binary's own section for the build id, or 0 */
};

/* NULL when memory ran out. */
const struct symbol_sections *symbol_sections_of(const struct view *view);
/* The position of the section that holds a symbol at this address, or NONE. */
uint32_t symbol_sections_find(const struct symbol_sections *sections, const struct game *game,
                              const struct symbol *symbol, uint64_t address);
