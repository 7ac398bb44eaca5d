/*
 * The runtime's functions that implement internal calls of the core library. The method itself only
 * passes its arguments on, so compilers call the implementation straight from its callers.
 */
#pragma once

#include "game/game.h"

enum {
	ICALL_SHARED = NONE - 1, /* several methods have that implementation */
	ICALL_COPY = NONE - 2,   /* memcpy or memmove, which all code calls to copy a struct */
};

/* The method whose implementation this function is; one of the above; or NONE. */
uint32_t icalls_method_of(const struct game *game, uint32_t key);
