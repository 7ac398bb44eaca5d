/*
 * The bodies behind adjustor thunks, where method_pointer_is_thunk() and so no table points to
 * them. The first use lifts every such thunk. Arguments and results are keys; NONE is none.
 */
#pragma once

#include "game/functions/function.h"

/* Its key is NONE for any other function, and for a thunk whose body was not found. */
struct function thunks_body(const struct game *game, uint32_t thunk);
uint32_t thunks_of_body(const struct game *game, uint32_t body);

/* The lowest body above `key`, and the highest that is not above it. */
uint32_t thunks_next(const struct game *game, uint32_t key);
uint32_t thunks_floor(const struct game *game, uint32_t key);
