/* symbols.txt: what `nm -S` prints for symbols.elf. */
#include "export/export.h"
#include "export/symbols/name.h"

static void render(struct buffer *out, const struct view *view, uint32_t argument, uint32_t chunk)
{
	(void)argument;
	for (struct symbol_cursor at = symbol_cursor_at(view, chunk); symbol_cursor_next(&at);) {
		unsigned digits = 2 * view->game->binary->pointer_size;

		buffer_hex_lower(out, at.extent.address, digits);
		buffer_char(out, ' ');
		buffer_hex_lower(out, at.extent.size, digits);
		buffer_text(out, at.symbol->role == SYMBOL_SLOT ? " B " : " T ");
		symbol_write_name(out, view, at.table, at.symbol, PLAIN_SYMBOL);
		buffer_char(out, '\n');
	}
}

const struct document symbols_text_document = { "symbols.txt", 0, symbol_chunk_count, render };
