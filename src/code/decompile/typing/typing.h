/*
 * Each node of a tree has a type and each call a method, but a reader, like a compiler, has only
 * the text. Where C# would take that to mean another type or member, this puts in a cast.
 */
#pragma once

#include "code/decompile/syntax/builder.h"

/* The last change to a body: no rule expects these casts. */
void typing_complete(struct workshop *shop, struct syntax *body);

/* Whether any constructor of the type has a parameter. */
bool constructor_takes_arguments(const struct game *game, const struct managed_type *type);

/* Private to this folder */

/* The type that C# gives to the expression as it is printed; NULL for `null`. */
const struct managed_type *written_type(const struct workshop *shop, const struct syntax *node);
/* Has the expression written as this type, to which it converts. */
void write_as(struct workshop *shop, struct syntax *node, const struct managed_type *type);

/* members.c: for a call or a `new`, and for a field or a call with a receiver. */
void choose_overload(struct workshop *shop, struct syntax *call);
void reach_member(struct workshop *shop, struct syntax *node);
/* For a `new` without a constructor. */
void mark_bare_object(struct workshop *shop, struct syntax *made);
