#include "text/memo.h"

#include "base/memory.h"

enum {
	PLACE_BITS = 16,
	TEXT_LIMIT = 232,
	CACHE_LINE = 64,
	USUAL_SIZE = 3 * CACHE_LINE,
};

/* The first text to reach a place keeps it: one that is needed often tends to come early. */
struct memo {
	memo_writer *write;
	uint64_t key;
	size_t size;
	uint8_t text[];
};

static void *create_places(const void *view)
{
	(void)view;
	return lazy_array_create(1 << PLACE_BITS);
}

static struct lazy_kind places_kind = { .create = create_places, .destroy = lazy_array_destroy };

static size_t place_of(memo_writer *write, uint64_t key)
{
	return (key + (uintptr_t)write) * 0x9e3779b97f4a7c15 >> (64 - PLACE_BITS);
}

void memo_prefetch(const struct view *view, memo_writer *write, uint64_t key)
{
	uintptr_t memo =
		(uintptr_t)lazy_array_peek(view_index(view, &places_kind), place_of(write, key));

	for (size_t line = 0; memo && line < USUAL_SIZE; line += CACHE_LINE)
		__builtin_prefetch((const void *)(memo + line)); // NOLINT(*-int-to-ptr)
}

void memo_write(struct buffer *out, const struct view *view, memo_writer *write, uint64_t key)
{
	struct lazy_array *places = view_index(view, &places_kind);
	size_t place = place_of(write, key);
	const struct memo *found = lazy_array_peek(places, place);

	if (found && found->key == key && found->write == write) {
		buffer_span(out, (struct span){ found->text, found->size });
		return;
	}
	uint64_t failures = memory_failures();
	size_t start = out->size;

	write(out, view, key);
	struct span text = buffer_since(out, start);

	if (found || !places || !text.size || text.size > TEXT_LIMIT || out->failed ||
	    memory_failures() != failures)
		return;
	struct memo *memo = memory_resize(NULL, 1, sizeof(*memo) + text.size);

	if (!memo)
		return;
	*memo = (struct memo){ write, key, text.size };
	memcpy(memo->text, text.data, text.size);
	lazy_array_store(places, place, memo);
}
