#include "base/limits.h"
#include "binary/wasm/wasm.h"
#include "code/wasm/text.h"
#include "text/asm/listing.h"
#include "text/lines.h"

enum {
	INDENT_LIMIT = 16
};

struct blocks {
	/* Where a branch to each block goes, in the order in which they open. */
	VECTOR(uint64_t) targets;
	VECTOR(uint32_t) open; /* positions in `targets`, the innermost last */
	uint32_t opened;
};

static void blocks_find_targets(struct blocks *blocks, struct lift_body body, struct reader code)
{
	struct wasm_instruction in;

	for (uint64_t site = body.start + code.pos; wasm_instruction_read(&code, &in);
	     site = body.start + code.pos) {
		if (wasm_opens_block(in.opcode)) {
			if (!vector_push(&blocks->targets, in.opcode == WASM_LOOP ? site : 0) ||
			    !vector_push(&blocks->open, (uint32_t)blocks->targets.count - 1))
				break;
		} else if (wasm_closes_block(in.opcode) && blocks->open.count) {
			uint64_t *target =
				&blocks->targets.items[blocks->open.items[--blocks->open.count]];

			*target = *target ? *target : site;
		}
	}
	blocks->open.count = 0;
}

static void write_target(struct buffer *out, size_t line, const struct blocks *blocks,
                         uint64_t depth)
{
	if (depth >= blocks->open.count)
		return;
	uint32_t block = blocks->open.items[blocks->open.count - 1 - depth];

	if (block < blocks->targets.count && blocks->targets.items[block]) {
		code_notes_open(out, line);
		buffer_text(out, "to ");
		buffer_hex(out, blocks->targets.items[block]);
	}
}

static void write_types(struct buffer *out, const char *key, struct span types)
{
	for (size_t i = 0; i < types.size; i++) {
		if (!i)
			line_begin(out, key);
		wasm_text_write_type(out, (uint8_t)span_uint(types, i, 1));
		buffer_char(out, i + 1 < types.size ? ' ' : '\n');
	}
}

static bool write_instruction(struct buffer *out, struct code_notes *notes, struct blocks *blocks,
                              const struct wasm_instruction *in, uint64_t site)
{
	bool starts_arm =
		in->opcode == WASM_ELSE || in->opcode == WASM_CATCH || in->opcode == WASM_CATCH_ALL;
	size_t line = listing_begin_line(out, site);

	if (wasm_closes_block(in->opcode) && blocks->open.count)
		blocks->open.count--;
	for (size_t i = starts_arm; i < MINIMUM(blocks->open.count, INDENT_LIMIT); i++)
		buffer_char(out, ' ');
	if (!wasm_text_write(out, in)) {
		out->size = line;
		return false;
	}
	if (in->opcode == WASM_BR || in->opcode == WASM_BR_IF)
		write_target(out, line, blocks, in->first);
	code_notes_write(notes, out, line, site);
	line_end(out);
	return !wasm_opens_block(in->opcode) || vector_push(&blocks->open, blocks->opened++);
}

void listing_write_wasm(struct buffer *out, struct code_notes *notes, struct lift_body body,
                        uint32_t function)
{
	struct reader code = reader_at(body.bytes, 0);
	struct blocks blocks = { 0 };
	struct wasm_signature signature;
	struct wasm_instruction in;
	bool is_valid = wasm_skip_locals(&code);

	if (wasm_function_signature(notes->view->game->binary, function, &signature)) {
		write_types(out, "params", span_first(signature.params, LIMIT_PARAMETERS));
		write_types(out, "result", span_first(signature.results, LIMIT_PARAMETERS));
	}
	blocks_find_targets(&blocks, body, code);
	uint64_t site = body.start;

	while (is_valid && reader_left(&code) && !out->failed) {
		site = body.start + code.pos;
		is_valid = wasm_instruction_read(&code, &in) &&
		           write_instruction(out, notes, &blocks, &in, site);
	}
	if (!is_valid) {
		listing_begin_line(out, site);
		buffer_text(out, "(not an instruction; the rest is left out)\n");
	}
	vector_deinit(&blocks.targets);
	vector_deinit(&blocks.open);
}
