/*
 * symbols.r2, in the commands that radare2 and rizin share. A game's text gets in only as a plain
 * name or in base 64, so none of it can be taken for a command.
 */
#include "code/wasm/instruction.h"
#include "export/export.h"
#include "export/symbols/name.h"

enum {
	COMMENT_SIZE = 1024
};

static void write_base64(struct buffer *out, struct span bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (; bytes.size; bytes = span_from(bytes, 3)) {
		uint64_t bits = span_uint(bytes, 0, 1) << 16 | span_uint(bytes, 1, 1) << 8 |
		                span_uint(bytes, 2, 1);
		char group[] = { digits[bits >> 18], digits[bits >> 12 & 63],
			         bytes.size > 1 ? digits[bits >> 6 & 63] : '=',
			         bytes.size > 2 ? digits[bits & 63] : '=' };
		buffer_bytes(out, group, sizeof(group));
	}
}

static void end_command(struct buffer *out, uint64_t address)
{
	buffer_text(out, " @ ");
	buffer_hex(out, address);
	buffer_char(out, '\n');
}

static void write_comment(struct buffer *out, const struct view *view, const struct symbol *symbol,
                          uint64_t address)
{
	BUFFER_LOCAL(text, COMMENT_SIZE);

	symbol_write_meaning(&text, view, symbol);
	if (text.size > COMMENT_SIZE) {
		text.size = COMMENT_SIZE;
		while ((text.data[text.size] & 0xc0) == 0x80) /* within a character */
			text.size--;
		buffer_text(&text, "...");
	}
	buffer_text(out, "CCu base64:");
	write_base64(out, buffer_since(&text, 0));
	end_command(out, address);
	out->failed |= text.failed;
}

/* Both tools start a WebAssembly function after its local declarations. */
static struct symbol_extent instructions_of(const struct symbol_cursor *at)
{
	struct body body;

	if (!game_is_wasm(at->game) || !function_body(at->game, at->symbol->key, &body))
		return at->extent;
	struct reader code = reader_at(body.bytes, 0);
	size_t skipped = wasm_skip_locals(&code) ? body.bytes.size - reader_left(&code) : 0;
	return (struct symbol_extent){ at->extent.address + skipped, at->extent.size - skipped };
}

static void begin_command(struct buffer *out, const struct view *view,
                          const struct symbol_cursor *at, const char *command)
{
	buffer_text(out, command);
	buffer_text(out, at->symbol->role == SYMBOL_SLOT ? " obj." : " sym.");
	symbol_write_name(out, view, at->table, at->symbol, PLAIN_FLAG);
}

static void write_flag(struct buffer *out, const struct view *view, const struct symbol_cursor *at)
{
	const struct symbol *symbol = at->symbol;
	struct symbol_extent extent = instructions_of(at);

	/* Neither tool gives addresses to a module's linear memory, where the slots are. */
	if (symbol->role == SYMBOL_SLOT && game_is_wasm(view->game))
		return;
	/* rizin's `f` refuses a second flag at one address, and so does radare2's `f+`. */
	if (symbol->is_alias) {
		begin_command(out, view, at, "fa");
		buffer_char(out, ' ');
		buffer_hex(out, extent.address);
		end_command(out, extent.address);
		return;
	}
	begin_command(out, view, at, "f");
	buffer_char(out, ' ');
	buffer_uint(out, extent.size);
	end_command(out, extent.address);
	write_comment(out, view, symbol, extent.address);
	if (symbol->role != SYMBOL_SLOT && view->game->binary->cpu == CPU_ARM) {
		buffer_text(out, symbol->thumb ? "ahb 16" : "ahb 32");
		end_command(out, extent.address);
	}
}

static void write_function(struct buffer *out, const struct view *view,
                           const struct symbol_cursor *at)
{
	if (at->symbol->role == SYMBOL_SLOT || at->symbol->is_alias)
		return;
	begin_command(out, view, at, "af");
	end_command(out, instructions_of(at).address);
}

static uint32_t chunk_count(const struct view *view, uint32_t argument)
{
	return 2 * symbol_chunk_count(view, argument);
}

/* Functions come last: analysis follows calls, and goes by the flags and hints that it finds. */
static void render(struct buffer *out, const struct view *view, uint32_t argument, uint32_t chunk)
{
	uint32_t half = symbol_chunk_count(view, argument);

	if (!chunk)
		buffer_text(out,
		            "# Flags, comments and functions for radare2 and rizin\nfs il2cpp\n");
	if (chunk == half)
		buffer_text(out, "fs *\n");
	for (struct symbol_cursor at = symbol_cursor_at(view, chunk < half ? chunk : chunk - half);
	     symbol_cursor_next(&at);)
		(chunk < half ? write_flag : write_function)(out, view, &at);
}

const struct document symbols_radare_document = { "symbols.r2", 0, chunk_count, render };
