/* What a symbol is called. */
#pragma once

#include "export/symbols/table.h"

/* What names need to know of the whole game. NULL when memory runs out. */
struct symbol_hints *symbol_hints_create(const struct game *game);
void symbol_hints_destroy(struct symbol_hints *hints);

/* Without the suffix while its ordinal is below 2. */
void symbol_write_name(struct buffer *out, const struct view *view,
                       const struct symbol_table *table, const struct symbol *symbol,
                       enum plain_style style);

/* As the rest of the tree spells it: "thunk of Game.Cell::Clear()", or what a slot holds. */
void symbol_write_meaning(struct buffer *out, const struct view *view, const struct symbol *symbol);
