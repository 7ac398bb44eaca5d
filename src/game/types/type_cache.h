/*
 * Answers about types that took long to find. One type can have thousands of parts, and be named
 * by every row of the game.
 */
#pragma once

#include "game/type.h"

enum {
	/* Work on no more parts than this is done again, which is faster than asking. */
	COSTLY_PARTS = 32
};

enum costly_question {
	COSTLY_HASH,
	COSTLY_EXTENT,
	COSTLY_SPELLING, /* and those above it, one for each way to spell */
};

uint64_t costly_key(unsigned question, struct type type, const struct type_context *context);
bool costly_find(const struct game *game, uint64_t key, uint64_t *ret);
/* Replaces an earlier answer. */
void costly_keep(const struct game *game, uint64_t key, uint64_t answer);
