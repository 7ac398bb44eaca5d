/* The names of an enum's values. Each enum is indexed once, at first use. */
#pragma once

#include "game/game.h"

/* A value as the constants that make it up. */
struct enum_parts {
	uint32_t fields[64]; /* from the highest value down */
	unsigned count;
	uint64_t rest; /* the bits that they leave; all of them if `count` is 0 */
};

/* One constant that equals `bits`, the first declared; or, in a set of flags, several. */
void enum_names_find(const struct game *game, uint32_t definition, uint64_t bits,
                     struct enum_parts *ret);
