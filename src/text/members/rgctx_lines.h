#pragma once

#include "text/lines.h"

/* The `rgctx:` lines of a generic type or method. */
spell_notes rgctx_lines_write(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row);
