/* Indexes that are built once, at first use, safely under threads. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	LAZY_SLOT_COUNT = 64
};

/* One static object for each kind of index. Leave `number` out. */
struct lazy_kind {
	/* NULL when memory runs out. It may use other kinds, but none that leads back to
	 * its own. */
	void *(*create)(const void *owner);
	void (*destroy)(void *index);
	_Atomic unsigned number;
};

struct lazy_set {
	struct lazy_slot {
		_Atomic(void *) index;
		const struct lazy_kind *kind;
		uint64_t
			retry_from; /* after a failure, the first attempt that may build it again */
		pthread_mutex_t lock;
	} slots[LAZY_SLOT_COUNT];
	_Atomic(struct lazy_set *) more; /* for the kinds with higher numbers */
};

struct lazy_set *lazy_set_create(void);
void lazy_set_destroy(struct lazy_set *set);

void *lazy_build(struct lazy_set *set, struct lazy_kind *kind, const void *owner);

/*
 * NULL when memory ran out, which every such call counts (see base/memory.h). An attempt that
 * begins after the failure builds the index anew (see base/threads/attempt.h).
 */
static inline void *lazy_get(struct lazy_set *set, struct lazy_kind *kind, const void *owner)
{
	/* Slot 0 stays empty: it stands for a kind that has no number yet, or a high one. */
	unsigned number = atomic_load_explicit(&kind->number, memory_order_relaxed);
	struct lazy_slot *slot = &set->slots[number < LAZY_SLOT_COUNT ? number : 0];
	void *index = atomic_load_explicit(&slot->index, memory_order_acquire);

	return index ? index : lazy_build(set, kind, owner);
}

/* The same for many small indexes, one for each row. Each is a single allocation. */
struct lazy_array {
	size_t count;
	_Atomic(void *) items[];
};

struct lazy_array *lazy_array_create(size_t count);
void lazy_array_destroy(void *array);

/* NULL for a NULL array, past its end, and before the item is stored. */
static inline void *lazy_array_peek(struct lazy_array *array, size_t row)
{
	if (!array || row >= array->count)
		return NULL;
	return atomic_load_explicit(&array->items[row], memory_order_acquire);
}

/* Takes `item`, and returns the one to use: another thread may have stored its own first. */
void *lazy_array_store(struct lazy_array *array, size_t row, void *item);
