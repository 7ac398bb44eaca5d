/* Finds the managed method that a line of a Burst manifest was compiled from. */
#pragma once

#include "base/hash.h"
#include "game/game.h"

struct burst_finder {
	const struct game *game;
	struct map definitions;
	/* How many more methods and parameters may be compared. It keeps the time linear when there
	 * are very many overloads. */
	uint64_t allowance;
};

/* False when memory runs out. */
bool burst_finder_init(struct burst_finder *finder, const struct game *game);
void burst_finder_deinit(struct burst_finder *finder);

/* For a job, its struct's Execute. NONE if the game has no such method, or several. */
uint32_t burst_finder_method(struct burst_finder *finder, struct span signature);
