#include "code/disassembler.h"
#include "text/asm/listing.h"
#include "text/lines.h"

/* Writes the largest unit that fits `size`, and returns its width. */
static unsigned write_data(struct buffer *out, struct span code, uint64_t size)
{
	size = MINIMUM(size, code.size);
	unsigned width = size >= 4 ? 4 : size >= 2 ? 2 : 1;

	buffer_text(out, width == 4 ? ".word " : width == 2 ? ".short " : ".byte ");
	buffer_hex(out, span_uint(code, 0, width));
	return width;
}

void listing_write_native(struct buffer *out, struct code_notes *notes, struct lift_body body)
{
	struct disassembler disassembler;
	bool is_open = disassembler_init(&disassembler, notes->view->game->binary, body.thumb);
	uint64_t data_end = 0;

	for (size_t at = 0; is_open && at < body.bytes.size && !out->failed;) {
		uint64_t site = body.start + at;
		struct span code = span_from(body.bytes, at);
		size_t line = listing_begin_line(out, site);
		uint64_t data_size = code_notes_data_size(notes, site);

		/* A table of bytes is padded for the instruction after it. */
		data_size += -data_size % disassembler.alignment;
		data_end = MAXIMUM(data_end, at + data_size);
		unsigned length = at < data_end
		                          ? write_data(out, code, data_end - at)
		                          : disassembler_write(&disassembler, out, site, code);

		at += length ? length : write_data(out, code, disassembler.alignment);
		code_notes_write(notes, out, line, site);
		line_end(out);
	}
	disassembler_deinit(&disassembler);
}
