/* The instructions of one function, a line each, with their notes. */
#pragma once

#include "text/asm/code_notes.h"

void listing_write_native(struct buffer *out, struct code_notes *notes, struct lift_body body);
/* `function` is its index. */
void listing_write_wasm(struct buffer *out, struct code_notes *notes, struct lift_body body,
                        uint32_t function);

/* Starts the line of an instruction, and returns where it began. */
static inline size_t listing_begin_line(struct buffer *out, uint64_t site)
{
	size_t line = out->size;

	buffer_hex(out, site);
	buffer_text(out, "  ");
	return line;
}
