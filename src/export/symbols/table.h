/* This folder writes the symbol files. table.c gives each function and usage slot a symbol with a
 * size and a unique name, which name.c spells on demand. text.c, elf.c (with sections.c) and
 * radare.c write that table as symbols.txt, symbols.elf and symbols.r2. */
#pragma once

#include "base/vector.h"
#include "export/plain_name.h"
#include "game/functions/function_index.h"
#include "text/document.h"

enum {
	SYMBOLS_PER_CHUNK = 1024,
	SYMBOL_SLOT = ROLE_COUNT,
};

struct symbol {
	uint32_t key;     /* of a function */
	uint32_t row;     /* as in a function_entry; a slot's position */
	uint32_t ordinal; /* 1, or the suffix that makes the name unique */
	uint16_t name_size;
	uint8_t role; /* an enum function_role, or SYMBOL_SLOT */
	bool thumb : 1;
	bool is_behind_thunk : 1;
	bool is_alias : 1; /* the symbol before it has the same body */
};

struct symbol_table {
	VECTOR(struct symbol) symbols; /* functions by key, then slots by address */
	uint64_t *name_starts; /* by chunk, and one more: bytes of earlier names with their NULs */
	struct symbol_hints *hints;
};

/* NULL when memory ran out. */
const struct symbol_table *symbol_table_of(const struct view *view);

/* Has the signature of a document's chunk counter, and ignores `argument`. */
uint32_t symbol_chunk_count(const struct view *view, uint32_t argument);
struct range symbol_chunk(const struct symbol_table *table, uint32_t chunk);

struct symbol_extent {
	uint64_t address; /* for a WebAssembly function, the offset of its body in the module */
	uint64_t size;
};

/* Goes through the symbols of one chunk. */
struct symbol_cursor {
	const struct game *game;
	const struct symbol_table *table;
	struct range left;
	const struct symbol *symbol;
	struct symbol_extent extent;
};

struct symbol_cursor symbol_cursor_at(const struct view *view, uint32_t chunk);
bool symbol_cursor_next(struct symbol_cursor *cursor);

static inline struct function_entry symbol_entry(const struct symbol *symbol)
{
	return (struct function_entry){ symbol->key, symbol->role, symbol->row, symbol->thumb };
}
