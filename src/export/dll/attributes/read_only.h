/*
 * C# marks `in` and `ref readonly` twice: with [IsReadOnly], and with a required modifier in the
 * signature. IL2CPP keeps only the attribute, and a compiler refuses a member that lacks the other.
 */
#pragma once

#include "game/attributes/attribute.h"

/* Whether a parameter that is passed by reference needs the modifier. */
bool read_only_parameter(const struct game *game, uint32_t method,
                         const struct parameters *parameters, uint32_t position);

/*
 * The attributes that make a method's result `ref readonly`; else their count is 0. Before version
 * 31 a result's own are not stored, but a getter's property has the attribute too.
 */
struct attributes read_only_result(const struct game *game, uint32_t method);
/* The position of [IsReadOnly], or NONE. */
uint32_t read_only_position(const struct game *game, const struct attributes *attributes);
