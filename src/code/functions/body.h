/* A function of the game as the lifters take it. */
#pragma once

#include "code/cpu/lift.h"
#include "code/cpu/stubs.h"
#include "game/functions/function.h"

#define NO_FUNCTION ((struct function){ .key = NONE })
/* The longest chain of stubs: a veneer, a PLT entry, a wrapper, and its veneer. */
#define BODY_STUB_LIMIT 4

/* `end` is the key of a function that is known to follow it, or NONE. Empty without code. */
struct lift_body body_locate(const struct game *game, struct function function, uint32_t end);

/* What a code pointer leads to; or a WebAssembly function index, which gives no `va`. */
struct function body_of_call(const struct game *game, uint64_t value);

/* Whether it only returns. Linkers fold all such functions into one, whatever their names. */
bool body_is_empty(const struct game *game, struct function function);
