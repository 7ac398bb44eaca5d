/*
 * Types and methods as Il2CppDumper names them: generic arguments never have a namespace. The text
 * is that of text/spelling/spell.h, and still needs quoting.h.
 */
#pragma once

#include "game/members/generics.h"
#include "text/spelling/spell.h"

/* "<int, Enemy>", or nothing for no arguments. */
void labels_write_arguments(struct buffer *out, const struct view *view, struct arguments arguments,
                            const struct type_context *context);
/* The same for a row of ARRAY_GENERIC_INSTS, or NONE. Valid until `scratch` changes. */
struct span labels_of_inst(const struct view *view, uint32_t inst, struct buffer *scratch);

/* "Game.Pool<T>" */
void labels_write_definition(struct buffer *out, const struct view *view, uint32_t definition);
/* "System.Collections.Generic.List<Enemy>[]", "int" */
void labels_write_type(struct buffer *out, const struct view *view, struct type type);
/* "Game.Pool<int>.Take<float>" for a spec, "Game.Pool<T>.Take" for a method. */
void labels_write_method(struct buffer *out, const struct view *view, struct reference method);
