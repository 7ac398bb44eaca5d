/* A function of the game as the scanners take it, and the body behind an adjustor thunk. */
#pragma once

#include "code/scan.h"
#include "game/function.h"

#define NO_FUNCTION ((struct function){ .key = NONE })
/* The longest chain of stubs: a veneer, a PLT entry, a wrapper, and its veneer. */
#define BODY_STUB_LIMIT 4

/* `end` is the key of a function that is known to follow it, or NONE. Empty without code. */
struct scan_body body_locate(const struct game *game, struct function function, uint32_t end);

/* What the `value` of a SCAN_CALL leads to. In WebAssembly it has no `va`. */
struct function body_of_call(const struct game *game, uint64_t value);

/*
 * Where `thunk`, the stored pointer of a method for which method_pointer_is_thunk(), leads. Its key
 * is NONE if the compiler copied the method into the thunk. `scan` is scratch space.
 */
struct function body_behind_thunk(struct scan *scan, const struct game *game,
                                  struct function thunk);
