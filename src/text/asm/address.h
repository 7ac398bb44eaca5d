/* The files of address/: what lies at a number that a crash log or a debugger shows. */
#pragma once

#include "text/view.h"

/* Each takes a file name, and is false if it is no number or nothing known lies there. */
typedef bool address_finder(const struct view *view, struct span name, uint64_t *ret);
typedef void address_writer(struct buffer *out, const struct view *view, uint64_t number);

address_finder address_find_va, address_find_rva, address_find_offset, address_find_function;
address_writer address_render_va, address_render_rva, address_render_offset,
	address_render_function;
/* A file name for the number. */
address_writer address_write_hex, address_write_decimal;
