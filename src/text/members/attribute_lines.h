/* The `attribute:` and `attribute-generator:` lines of a file. */
#pragma once

#include "text/spelling/spell.h"

/* For a method, those of its result and its parameters too. */
spell_notes attribute_lines_of_member(struct buffer *out, const struct view *view,
                                      enum member_kind kind, uint32_t row);
/* Those of the assembly and of its module. */
spell_notes attribute_lines_of_image(struct buffer *out, const struct view *view, uint32_t image);
