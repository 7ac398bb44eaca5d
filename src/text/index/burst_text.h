/* index/burst.tsv, and the `burst` lines of a method. */
#pragma once

#include "text/index/index.h"

extern const struct index_table burst_table;

void burst_text_write_lines(struct buffer *out, const struct view *view, uint32_t method);
