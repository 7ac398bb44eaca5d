/*
 * This folder describes what compiled code looks up at run time. Usage slots are the global words
 * through which it reaches literals, types, fields and methods, and field_slots.h finds them by
 * field. rgctx.h reads the tables of shared generic code, and runtime.h lays out the runtime's own
 * structures.
 */
#pragma once

#include "game/game.h"
#include "metadata/reference.h"

struct usage_slot {
	uint64_t va;
	struct reference reference; /* its index is within its table */
};

/* In the order of their addresses. */
size_t usage_slots_count(const struct game *game);
struct usage_slot usage_slots_at(const struct game *game, size_t position);

/* The slot at exactly this address. */
bool usage_slots_find(const struct game *game, uint64_t va, struct reference *ret);
/* From version 27, decodes the word at an address that code is known to use as a slot. This also
 * reads a slot that the optimiser moved away from the others, which is not in the list. */
bool usage_slots_decode(const struct game *game, uint64_t va, struct reference *ret);
/* Before version 27, the address of the slot that a row of usagePairs fills; or 0. */
uint64_t usage_slots_of_pair(const struct game *game, uint32_t pair);
/* The address of a literal's slot, or 0. */
uint64_t usage_slots_of_literal(const struct game *game, uint32_t literal);
