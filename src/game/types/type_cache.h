/*
 * Answers about types that took long to find. One type can have thousands of parts, and be named
 * by every row of the game.
 */
#pragma once

#include "game/types/type.h"

enum {
	/* A type with at most this many parts is not cached, because recomputing is faster than a
	 * lookup. */
	TYPE_CACHE_CHEAP_PARTS = 32
};

enum type_cache_question {
	TYPE_CACHE_HASH,
	TYPE_CACHE_SIZE,
	TYPE_CACHE_SPELLING, /* and those above it, one for each way to spell */
};

uint64_t type_cache_key(unsigned question, struct type type, const struct type_context *context);
bool type_cache_find(const struct game *game, uint64_t key, uint64_t *ret);
/* Replaces an earlier answer. */
void type_cache_keep(const struct game *game, uint64_t key, uint64_t answer);
