/* The lines that place a type or a method among the others. */
#pragma once

#include "text/lines.h"

/* `inherits:` and `implements:` */
spell_notes hierarchy_lines_of_type(struct buffer *out, const struct view *view,
                                    uint32_t definition);
/* `overrides:` */
spell_notes hierarchy_lines_of_method(struct buffer *out, const struct view *view, uint32_t method);
