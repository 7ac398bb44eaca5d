/* How many bytes of the binary's code each type accounts for. Each function counts once, for the
 * first type that it serves. */
#pragma once

#include "game/game.h"

struct code_size {
	uint64_t own;     /* its methods, and their thunks and wrappers */
	uint64_t generic; /* the instantiations of its generic methods, or of itself */
};

/* All three need the binary. */
struct code_size code_sizes_of_type(const struct game *game, uint32_t definition);
uint64_t code_sizes_of_image(const struct game *game, uint32_t image);
/* The rest of the code: the runtime, invokers and, in a web build, the engine. */
uint64_t code_sizes_unowned(const struct game *game);
