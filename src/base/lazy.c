#include "base/lazy.h"

#include "base/memory.h"

struct lazy_set *lazy_set_create(void)
{
	struct lazy_set *set = memory_new(struct lazy_set, 1);

	for (unsigned i = 0; set && i < LAZY_SLOT_COUNT; i++)
		pthread_mutex_init(&set->slots[i].lock, NULL);
	return set;
}

void lazy_set_destroy(struct lazy_set *set)
{
	if (!set)
		return;
	lazy_set_destroy(atomic_load(&set->more));
	for (unsigned i = 0; i < LAZY_SLOT_COUNT; i++) {
		void *index = atomic_load(&set->slots[i].index);
		if (index)
			set->slots[i].kind->destroy(index);
		pthread_mutex_destroy(&set->slots[i].lock);
	}
	free(set);
}

static unsigned number_kind(struct lazy_kind *kind)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static unsigned last;

	if (!atomic_load(&kind->number)) {
		pthread_mutex_lock(&lock);
		if (!atomic_load(&kind->number))
			atomic_store(&kind->number, ++last);
		pthread_mutex_unlock(&lock);
	}
	return atomic_load(&kind->number);
}

/* NULL when memory runs out. */
static struct lazy_slot *find_slot(struct lazy_set *set, unsigned number)
{
	for (; set && number >= LAZY_SLOT_COUNT; number -= LAZY_SLOT_COUNT) {
		struct lazy_set *more = atomic_load(&set->more);
		struct lazy_set *fresh = more ? NULL : lazy_set_create();
		if (fresh && !atomic_compare_exchange_strong(&set->more, &more, fresh))
			lazy_set_destroy(fresh);
		set = atomic_load(&set->more);
	}
	return set ? &set->slots[number] : NULL;
}

void *lazy_build(struct lazy_set *set, struct lazy_kind *kind, const void *owner)
{
	struct lazy_slot *slot = find_slot(set, number_kind(kind));
	void *index = slot ? atomic_load(&slot->index) : NULL;

	if (index || !slot)
		return index;
	pthread_mutex_lock(&slot->lock);
	index = atomic_load(&slot->index);
	if (!slot->kind) {
		uint64_t failures = memory_failures();
		slot->kind = kind;
		index = kind->create(owner);
		/* An index built while memory was short may be incomplete. */
		if (index && memory_failures() != failures) {
			kind->destroy(index);
			index = NULL;
		}
		atomic_store_explicit(&slot->index, index, memory_order_release);
	}
	pthread_mutex_unlock(&slot->lock);
	if (!index)
		memory_note_failure();
	return index;
}

struct lazy_array *lazy_array_create(size_t count)
{
	struct lazy_array *array =
		memory_zeroed(1, sizeof(*array) + count * sizeof(array->items[0]));

	if (array)
		array->count = count;
	return array;
}

void lazy_array_destroy(void *array)
{
	struct lazy_array *items = array;

	for (size_t row = 0; row < items->count; row++)
		free(lazy_array_peek(items, row));
	free(items);
}

void *lazy_array_store(struct lazy_array *array, size_t row, void *item)
{
	void *stored = NULL;

	if (array && row < array->count &&
	    atomic_compare_exchange_strong(&array->items[row], &stored, item))
		return item;
	free(item);
	return stored;
}
