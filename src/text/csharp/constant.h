/* The value of a constant, a default or an attribute argument as text. */
#pragma once

#include "game/members/field.h"
#include "text/spelling/spell.h"

/* As C# writes a value of `type`: 1.5f, 'a', null, default, Kind.A | Kind.B; 5L as an object. */
spell_notes constant_write(struct buffer *out, const struct view *view, struct type type,
                           const struct value *value);
/* " = VALUE", or nothing if there is none. */
spell_notes constant_write_initializer(struct buffer *out, const struct view *view,
                                       struct type type, enum constant_status status,
                                       const struct value *value);
/* A char is its number; NaN and the infinities are strings. */
void constant_write_json(struct buffer *out, const struct value *value);
