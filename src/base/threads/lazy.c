#include "base/threads/lazy.h"

#include "base/memory.h"
#include "base/threads/attempt.h"

#include <assert.h>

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

/* With the slot's lock held. */
static void *create_index(struct lazy_slot *slot, const struct lazy_kind *kind, const void *owner)
{
	struct attempt_context *context = attempt_context();
	const struct lazy_slot *outer = context->building;
	uint64_t failures = memory_failures();

	/* After a failed build, only a later attempt tries again. One attempt may ask a million
	 * times, and must not pay for the build each time. */
	if (context->attempt->number < slot->retry_from)
		return NULL;
	context->building = slot;
	void *index = kind->create(owner);
	context->building = outer;
	/* An index built while memory was short may be incomplete. */
	if (index && memory_failures() != failures) {
		kind->destroy(index);
		index = NULL;
	}
	if (!index)
		slot->retry_from = attempt_next_number();
	slot->kind = kind;
	atomic_store_explicit(&slot->index, index, memory_order_release);
	return index;
}

/* Records that the builder of one index waits for another index, so that a circle can be
 * detected. */
struct lazy_wait {
	const struct lazy_slot *waiting;
	const struct lazy_slot *needed;
	struct lazy_wait *next;
};

static pthread_mutex_t waits_lock = PTHREAD_MUTEX_INITIALIZER;
static struct lazy_wait *waits;

static bool waits_for(const struct lazy_slot *slot, const struct lazy_slot *other)
{
	for (const struct lazy_wait *wait = waits; wait; wait = wait->next)
		if (wait->waiting == slot && waits_for(wait->needed, other))
			return true;
	return slot == other;
}

static void begin_wait(struct lazy_wait *wait)
{
	pthread_mutex_lock(&waits_lock);
	bool closes_circle = waits_for(wait->needed, wait->waiting);
	assert(!closes_circle && "lazy indexes wait for each other");
	(void)closes_circle;
	wait->next = waits;
	waits = wait;
	pthread_mutex_unlock(&waits_lock);
}

static void end_wait(const struct lazy_wait *wait)
{
	struct lazy_wait **link = &waits;

	pthread_mutex_lock(&waits_lock);
	while (*link != wait)
		link = &(*link)->next;
	*link = wait->next;
	pthread_mutex_unlock(&waits_lock);
}

void *lazy_build(struct lazy_set *set, struct lazy_kind *kind, const void *owner)
{
	struct lazy_slot *slot = find_slot(set, number_kind(kind));
	void *index = slot ? atomic_load(&slot->index) : NULL;

	if (index || !slot)
		return index;
	struct lazy_wait wait = { .waiting = attempt_context()->building, .needed = slot };

	begin_wait(&wait);
	pthread_mutex_lock(&slot->lock);
	index = atomic_load(&slot->index);
	if (!index)
		index = create_index(slot, kind, owner);
	pthread_mutex_unlock(&slot->lock);
	end_wait(&wait);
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
