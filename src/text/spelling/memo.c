#include "text/spelling/memo.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
	PLACE_BITS = 17,
	PLACES_TRIED = 4,
	/* A place holds 0, or a tag from the key's hash above WORD_BITS bits that give the memo's
	 * position in `words` plus one. */
	WORD_BITS = 21,
	WORD_COUNT = (12 << 20) / sizeof(uint64_t),
	TEXT_LIMIT = 1024,
	CACHE_LINE = 64,
	USUAL_SIZE = 3 * CACHE_LINE,
};

struct memo {
	memo_writer *write;
	uint64_t key;
	size_t size;
	uint8_t text[];
};

/* Nothing is evicted when it is full, because the texts that are needed most tend to come first. */
struct memos {
	_Atomic uint32_t places[1 << PLACE_BITS];
	uint64_t words[WORD_COUNT];
	_Atomic size_t used;
};

static void *create_memos(const void *view)
{
	(void)view;
	return memory_new(struct memos, 1);
}

static struct lazy_kind memos_kind = { .create = create_memos, .destroy = free };

struct memo_search {
	const struct memo *candidate; /* it has the same bits of the hash */
	_Atomic uint32_t *free_place;
	uint32_t tag;
};

static inline struct memo_search search_places(struct memos *memos, memo_writer *write,
                                               uint64_t key)
{
	uint64_t hash = hash_spread(key + (uintptr_t)write);
	size_t first = hash >> (64 - PLACE_BITS);
	struct memo_search search = { .tag = (uint32_t)(hash >> 32) << WORD_BITS };

	for (size_t i = 0; memos && i < PLACES_TRIED && !search.candidate && !search.free_place;
	     i++) {
		uint32_t held =
			atomic_load_explicit(&memos->places[first ^ i], memory_order_acquire);

		if (!held)
			search.free_place = &memos->places[first ^ i];
		else if ((held ^ search.tag) >> WORD_BITS == 0)
			search.candidate =
				(const struct memo *)&memos->words[(held ^ search.tag) - 1];
	}
	return search;
}

static void keep(struct memos *memos, struct memo_search search, memo_writer *write, uint64_t key,
                 struct span text)
{
	size_t words = (sizeof(struct memo) + text.size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	size_t first =
		memos->used < WORD_COUNT ? atomic_fetch_add(&memos->used, words) : WORD_COUNT;
	uint32_t none = 0;

	if (first + words > WORD_COUNT)
		return;
	struct memo *memo = (struct memo *)&memos->words[first];

	*memo = (struct memo){ write, key, text.size };
	memcpy(memo->text, text.data, text.size);
	atomic_compare_exchange_strong(search.free_place, &none,
	                               search.tag | (uint32_t)(first + 1));
}

void memo_prefetch(const struct view *view, memo_writer *write, uint64_t key)
{
	uintptr_t memo =
		(uintptr_t)search_places(view_index(view, &memos_kind), write, key).candidate;

	for (size_t line = 0; memo && line < USUAL_SIZE; line += CACHE_LINE)
		__builtin_prefetch((const void *)(memo + line)); // NOLINT(*-int-to-ptr)
}

void memo_write(struct buffer *out, const struct view *view, memo_writer *write, uint64_t key)
{
	struct memos *memos = view_index(view, &memos_kind);
	struct memo_search search = search_places(memos, write, key);
	const struct memo *found = search.candidate;

	if (found && found->key == key && found->write == write) {
		buffer_span(out, (struct span){ found->text, found->size });
		return;
	}
	uint64_t failures = memory_failures();
	size_t start = out->size;

	write(out, view, key);
	struct span text = buffer_since(out, start);

	if (search.free_place && text.size && text.size <= TEXT_LIMIT && !out->failed &&
	    memory_failures() == failures)
		keep(memos, search, write, key, text);
}
