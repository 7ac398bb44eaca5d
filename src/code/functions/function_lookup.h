/* Which of the game's functions an address lies in, and how far a function really reaches. */
#pragma once

#include "code/functions/body.h"
#include "game/functions/function_index.h"

struct found_function {
	struct function function; /* in WebAssembly it has no `va` */
	/* What points to it; for the body behind an old struct method's thunk, to that thunk. */
	struct function_entries entries;
	bool is_behind_thunk;
};

/* The function that starts at `key`. False for one of the runtime. */
bool function_lookup_at(const struct game *game, uint32_t key, struct found_function *ret);
/* The native function whose instructions or literal pools cover the key. */
bool function_lookup_around(const struct game *game, uint32_t key, struct found_function *ret);

/* A function's bytes, without the padding and the unlisted functions that follow it. */
struct lift_body function_lookup_body(const struct game *game, struct function function);

/* The pointer that its table stores; 0 for roles that do not tell. */
uint64_t function_lookup_pointer(const struct game *game, struct function_entry entry);
/* Whether it points to an adjustor thunk, in any version. */
bool function_lookup_is_thunk(const struct game *game, struct function_entry entry);
