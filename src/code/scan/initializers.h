/*
 * The runtime's functions that fill usage slots. No symbol names them, so they are found by how a
 * sample of the game's methods call them, at first use.
 */
#pragma once

#include "code/functions/owners.h"
#include "game/runtime/usage_slots.h"

struct initializer {
	uint32_t called; /* the key of the function that code calls, or NONE */
	uint32_t key;    /* the same after stubs, as owners_of_call() gives it */
};

struct initializers {
	/* Called on entry: with a slot's address, or before version 27 a row of usageLists. */
	struct initializer on_entry;
	/* From 27, called on rare paths: it fills one slot and returns the content. */
	struct initializer in_place;
};

struct initializers initializers_find(const struct game *game);

/* The rows of usagePairs in the list that such an argument names; empty for any other. */
struct range initializers_list(const struct game *game, const struct scan_event *argument);
/* The address of the slot that a row of usagePairs fills, or 0. */
uint64_t initializers_slot_of_pair(const struct game *game, uint32_t pair);
