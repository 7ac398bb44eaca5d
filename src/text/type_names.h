/* Private to spell.c: the dotted names of all definitions, escaped once and then only copied. */
#pragma once

#include "text/spell.h"

spell_notes type_names_write(struct buffer *out, const struct view *view, uint32_t definition,
                             enum spell_style style);
