/*
 * A thunk that has its method copied into it may also end in one call, to anything. So a callee is
 * taken for the body only if no table points to it and its place is right. IL2CPP writes it just
 * before the thunk; from Unity 2019 a native build moves it to a section of generated code.
 */
#include "code/thunks.h"

#include "base/sort.h"
#include "code/body.h"
#include "game/function_index.h"

enum {
	/* Bytes up to the call, in a thunk that only passes its arguments on. */
	THUNK_SIZE_LIMIT = 512,
	/* A body lies this near to a listed method, whose row is this near to its own. */
	NEIGHBOUR_DISTANCE = 64 << 10,
	NEIGHBOUR_ROWS = 1024,
};

struct thunk_index {
	VECTOR(uint64_t) by_thunk; /* thunk << 32 | body, with the body's Thumb bit */
	VECTOR(uint64_t) by_body;  /* body << 32 | thunk */
};

struct claim {
	struct function body;
	uint32_t thunk;
	uint32_t work; /* bytes of the thunk before its call; 0 if the body is right before it */
};

static bool is_unlisted(const struct game *game, uint32_t key)
{
	return key != NONE && !function_index_find(game, key, ROLE_COUNT - 1).count;
}

static bool comes_right_before(const struct game *game, struct function body, uint32_t thunk)
{
	uint64_t bound;

	if (game_is_wasm(game))
		return body.key + 1 == thunk;
	/* An unwind table may show another function between the two. */
	return function_index_next(game, body.key) == thunk &&
	       !(binary_function_bound(game->binary, body.va, &bound) &&
	         binary_function_bound(game->binary, bound, &bound) &&
	         bound < game->binary->base + thunk);
}

/* Generic instances are compiled together, and so are methods with neighbouring rows. */
static bool is_kin(const struct game *game, uint32_t key, struct function_entry thunk)
{
	struct function_entries found = function_index_find(game, key, ROLE_INSTANCE);

	if (!found.count)
		return false;
	struct function_entry entry = function_entry_at(found, 0);

	if (entry.role != thunk.role ||
	    method_pointer_is_thunk(game, function_entry_method(game, entry)))
		return false;
	return entry.role == ROLE_INSTANCE ||
	       labs((long)entry.row - (long)thunk.row) < NEIGHBOUR_ROWS;
}

static bool lies_among_kin(const struct game *game, uint32_t body, struct function_entry thunk)
{
	uint32_t before = function_index_floor(game, body);
	uint32_t after = function_index_next(game, body);

	return (body - before < NEIGHBOUR_DISTANCE && is_kin(game, before, thunk)) ||
	       (after - body < NEIGHBOUR_DISTANCE && is_kin(game, after, thunk));
}

/* `is_only` says that the thunk makes no other call. */
static struct claim thunk_judge_call(const struct game *game, const struct scan *scan,
                                     const struct scan_event *call, struct function_entry thunk,
                                     bool is_only)
{
	uint64_t pointer = call->value;
	uint32_t work = (uint32_t)(call->site - game->binary->base - thunk.key) + 1;
	struct claim claim = { .body = NO_FUNCTION };

	/* Through a linker's veneer, the PLT, or the wrapper that names a generic instance. */
	for (unsigned hops = 0; hops <= BODY_STUB_LIMIT; hops++) {
		struct function callee = body_of_call(game, pointer);

		if (!is_unlisted(game, callee.key))
			break;
		if (comes_right_before(game, callee, thunk.key))
			return (struct claim){ callee, thunk.key, 0 };
		if (is_only && !game_is_wasm(game) && lies_among_kin(game, callee.key, thunk))
			claim = (struct claim){ callee, thunk.key, work };
		if (!scan_follow_stub(game->binary, pointer, scan->pic_base, &pointer))
			break;
	}
	return claim;
}

static struct claim thunk_read(const struct game *game, struct scan *scan,
                               struct function_entry thunk)
{
	struct scan_body code = body_locate(
		game, (struct function){ game->binary->base + thunk.key, thunk.key, thunk.thumb },
		NONE);
	struct claim best = { .body = NO_FUNCTION };
	size_t calls = 0;

	code.bytes = span_first(code.bytes, THUNK_SIZE_LIMIT);
	scan_run(scan, game->binary, code);
	for (size_t i = 0; i < scan->events.count; i++)
		calls += scan_is_call(&scan->events.items[i]);
	for (size_t i = 0; i < scan->events.count; i++) {
		const struct scan_event *event = &scan->events.items[i];

		if (!scan_is_call(event))
			continue;
		struct claim claim = thunk_judge_call(game, scan, event, thunk, calls == 1);

		if (claim.body.key != NONE &&
		    (best.body.key == NONE || claim.body.key > best.body.key))
			best = claim;
	}
	return best;
}

static int claim_compare(const void *left, const void *right)
{
	const struct claim *a = left;
	const struct claim *b = right;

	if (a->body.key != b->body.key)
		return a->body.key < b->body.key ? -1 : 1;
	return (a->work > b->work) - (a->work < b->work);
}

/* Of several thunks that lead to one body, its own does least on the way. A tie settles nothing. */
static bool thunks_settle(struct thunk_index *index, struct claim *claims, size_t count)
{
	if (count)
		qsort(claims, count, sizeof(*claims), claim_compare);
	for (size_t i = 0; i < count; i++) {
		struct function body = claims[i].body;
		uint64_t thunk = claims[i].thunk;

		if ((i && claims[i - 1].body.key == body.key) ||
		    (i + 1 < count && !claim_compare(&claims[i], &claims[i + 1])))
			continue;
		if (!vector_push(&index->by_body, (uint64_t)body.key << 32 | thunk) ||
		    !vector_push(&index->by_thunk, thunk << 32 | body.key | body.thumb))
			return false;
	}
	return sort_numbers(index->by_thunk.items, index->by_thunk.count, 32);
}

static void thunks_destroy(void *pointer)
{
	struct thunk_index *index = pointer;

	vector_deinit(&index->by_thunk);
	vector_deinit(&index->by_body);
	free(index);
}

static void *thunks_create(const void *owner)
{
	const struct game *game = owner;
	struct thunk_index *index = memory_new(struct thunk_index, 1);
	struct function_entries all = function_index_all(game);
	VECTOR(struct claim) claims = { 0 };
	struct scan scan = { 0 };
	uint32_t last = NONE;
	bool ok = index;

	for (size_t i = 0; ok && i < all.count; i++) {
		struct function_entry entry = function_entry_at(all, i);

		if (entry.key == last || entry.role > ROLE_INSTANCE)
			continue;
		last = entry.key;
		if (!method_pointer_is_thunk(game, function_entry_method(game, entry)))
			continue;
		struct claim claim = thunk_read(game, &scan, entry);

		ok = claim.body.key == NONE || vector_push(&claims, claim);
	}
	if (index && !(ok && thunks_settle(index, claims.items, claims.count))) {
		thunks_destroy(index);
		index = NULL;
	}
	vector_deinit(&claims);
	scan_deinit(&scan);
	return index;
}

static const struct thunk_index *thunks_index(const struct game *game)
{
	static struct lazy_kind kind = { .create = thunks_create, .destroy = thunks_destroy };
	static const struct thunk_index none;
	const struct thunk_index *index =
		game->binary && game_stores_thunks(game) ? game_index(game, &kind) : NULL;

	return index ? index : &none;
}

static uint32_t partner_of(const uint64_t *pairs, size_t count, uint64_t key)
{
	size_t at = sort_lower_bound(pairs, count, key << 32);

	return at < count && pairs[at] >> 32 == key ? (uint32_t)pairs[at] : NONE;
}

struct function thunks_body(const struct game *game, uint32_t thunk)
{
	const struct thunk_index *index = thunks_index(game);
	uint32_t body = partner_of(index->by_thunk.items, index->by_thunk.count, thunk);

	return body == NONE ? NO_FUNCTION : body_of_call(game, game->binary->base + body);
}

uint32_t thunks_of_body(const struct game *game, uint32_t body)
{
	const struct thunk_index *index = thunks_index(game);

	return partner_of(index->by_body.items, index->by_body.count, body);
}

static size_t position_after(const struct thunk_index *index, uint64_t key)
{
	return sort_lower_bound(index->by_body.items, index->by_body.count, key << 32 | NONE);
}

uint32_t thunks_next(const struct game *game, uint32_t key)
{
	const struct thunk_index *index = thunks_index(game);
	size_t at = position_after(index, key);

	return at < index->by_body.count ? (uint32_t)(index->by_body.items[at] >> 32) : NONE;
}

uint32_t thunks_floor(const struct game *game, uint32_t key)
{
	const struct thunk_index *index = thunks_index(game);
	size_t at = position_after(index, key);

	return at ? (uint32_t)(index->by_body.items[at - 1] >> 32) : NONE;
}
