/* Private to this folder: where each type, list and method is kept once. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/memory.h"
#include "game/managed/type.h"

typedef _Atomic(const void *) managed_cell;

struct managed_store {
	pthread_mutex_t lock; /* for adding; readers take none */
	struct arena arena;
	size_t item_count;
	/* Chains of items, by a hash of what makes the item. Their number follows the game's size.
	 */
	_Atomic(const struct stored_item *) *buckets;
	size_t bucket_count; /* a power of two */

	/* Shortcuts for what no scope can change. */
	managed_cell *by_type_index;
	managed_cell *by_definition;
	managed_cell *by_method;
	managed_cell *by_spec;
	struct map system_types; /* the hash of a name in the namespace System, to its definition */
	uint32_t primitives[TYPE_OBJECT + 1];
};

/* NULL when memory ran out. */
struct managed_store *managed_store_of(const struct game *game);

const void *managed_store_find(struct managed_store *store, uint64_t key);
/*
 * Keeps a copy of `item`, unless the key has one already, and returns the one that is kept. Once
 * memory has run out, an item may lack a part, so that attempt keeps nothing, here or in a cell.
 */
const void *managed_store_add(struct managed_store *store, uint64_t key, const void *item,
                              size_t size);

static inline const void *managed_cell_get(managed_cell *cell)
{
	return atomic_load_explicit(cell, memory_order_acquire);
}

static inline const void *managed_cell_set(managed_cell *cell, const void *item)
{
	if (!memory_failures())
		atomic_store_explicit(cell, item, memory_order_release);
	return item;
}

enum managed_key {
	MANAGED_KEY_TYPE,
	MANAGED_KEY_LIST,
	MANAGED_KEY_LAYOUT,
	MANAGED_KEY_METHOD,
};

/* The pointers are aligned, which leaves room for the kind. */
static inline uint64_t managed_key(enum managed_key kind, uint64_t number, const void *first,
                                   const void *second)
{
	return hash_combine(hash_combine(number, (uintptr_t)first + kind), (uintptr_t)second);
}
