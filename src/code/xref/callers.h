/* Who calls a method. The first use scans the whole game, on every core. */
#pragma once

#include "game/game.h"

struct caller {
	uint32_t method;
	bool is_shared; /* the call goes to a body that a few methods share, and may mean another */
};

/* Distinct methods, in the order of their rows. Empty when memory ran out. */
struct callers {
	const uint32_t *packed;
	uint32_t count;
};

struct callers callers_find(const struct game *game, uint32_t method);

static inline struct caller callers_at(struct callers callers, uint32_t position)
{
	return (struct caller){ callers.packed[position] >> 1, callers.packed[position] & 1 };
}
