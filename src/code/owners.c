#include "code/owners.h"

#include "base/sort.h"
#include "game/function_index.h"

struct owner_index {
	VECTOR(uint64_t) pairs; /* key << 32 | method, sorted */
	/* Every call is looked up, so the search starts from the key's high bits. */
	uint32_t *buckets;
	uint32_t bucket_count;
	unsigned shift;
};

static void owners_destroy(void *pointer)
{
	struct owner_index *index = pointer;

	vector_deinit(&index->pairs);
	free(index->buckets);
	free(index);
}

/* Sorts the pairs from `first` on and drops their repeats. */
static bool owners_settle(struct owner_index *index, size_t first)
{
	uint64_t *pairs = index->pairs.items + first;
	size_t count = index->pairs.count - first;

	if (!sort_numbers(pairs, count, 0))
		return false;
	index->pairs.count = first + sort_unique(pairs, count);
	return true;
}

static uint32_t owners_method_of(const struct game *game, struct function_entry entry)
{
	if (entry.role == ROLE_INSTANCE)
		return spec_method(game, instance_at(game, entry.row).spec);
	return entry.role == ROLE_METHOD ? entry.row : NONE;
}

static bool owners_add_listed(const struct game *game, struct owner_index *index)
{
	struct function_entries all = function_index_all(game);

	for (size_t i = 0; i < all.count;) {
		uint64_t key = function_entry_at(all, i).key;
		size_t first = index->pairs.count;
		uint32_t previous = NONE;

		for (; i < all.count && function_entry_at(all, i).key == key; i++) {
			uint32_t method = owners_method_of(game, function_entry_at(all, i));

			if (method != NONE && method != previous &&
			    !vector_push(&index->pairs, key << 32 | method))
				return false;
			previous = method;
		}
		if (index->pairs.count - first > 1 && !owners_settle(index, first))
			return false;
	}
	return true;
}

static bool owners_add_behind_thunks(const struct game *game, struct owner_index *index)
{
	size_t listed = index->pairs.count;
	struct scan scan = { 0 };
	uint32_t thunk = NONE;
	uint64_t body = NONE;
	bool ok = true;

	for (size_t i = 0; ok && i < listed; i++) {
		uint32_t key = (uint32_t)(index->pairs.items[i] >> 32);
		uint32_t method = (uint32_t)index->pairs.items[i];

		if (!method_pointer_is_thunk(game, method))
			continue;
		if (key != thunk) {
			bool thumb =
				function_entry_at(function_index_find(game, key, ROLE_INSTANCE), 0)
					.thumb;

			thunk = key;
			body = body_behind_thunk(
				       &scan, game,
				       (struct function){ game->binary->base + key, key, thumb })
			               .key;
		}
		ok = body == NONE || vector_push(&index->pairs, body << 32 | method);
	}
	scan_deinit(&scan);
	return ok && (index->pairs.count == listed || owners_settle(index, 0));
}

static bool owners_fill_buckets(struct owner_index *index)
{
	size_t count = index->pairs.count;
	uint64_t highest = count ? index->pairs.items[count - 1] >> 32 : 0;

	while (highest >> index->shift > count)
		index->shift++;
	index->bucket_count = (uint32_t)(highest >> index->shift) + 1;
	index->buckets = memory_new(uint32_t, (size_t)index->bucket_count + 1);
	if (!index->buckets)
		return false;
	for (size_t i = 0; i < count; i++)
		index->buckets[(index->pairs.items[i] >> 32 >> index->shift) + 1]++;
	for (uint32_t i = 0; i < index->bucket_count; i++)
		index->buckets[i + 1] += index->buckets[i];
	return true;
}

static void *owners_create(const void *game)
{
	struct owner_index *index = memory_new(struct owner_index, 1);

	if (!index || (owners_add_listed(game, index) && owners_add_behind_thunks(game, index) &&
	               owners_fill_buckets(index)))
		return index;
	owners_destroy(index);
	return NULL;
}

static struct lazy_kind owners_kind = { .create = owners_create, .destroy = owners_destroy };

/* The position of the first pair whose key is not below `key`. */
static size_t owners_position(const struct owner_index *index, uint64_t key)
{
	uint64_t bucket = key >> index->shift;

	if (bucket >= index->bucket_count || !index->pairs.count)
		return index->pairs.count;
	uint32_t first = index->buckets[bucket];

	return first + sort_lower_bound(index->pairs.items + first,
	                                index->buckets[bucket + 1] - first, key << 32);
}

bool owners_include(struct owners owners, uint32_t method)
{
	if (!owners.count)
		return false;
	uint64_t pair = owners.packed[0] >> 32 << 32 | method;
	size_t at = sort_lower_bound(owners.packed, owners.count, pair);

	return at < owners.count && owners.packed[at] == pair;
}

struct owners owners_find(const struct game *game, uint32_t key)
{
	const struct owner_index *index = key == NONE ? NULL : game_index(game, &owners_kind);
	size_t first = index ? owners_position(index, key) : 0;

	if (!index || first == index->pairs.count || index->pairs.items[first] >> 32 != key)
		return (struct owners){ 0 };
	return (struct owners){ index->pairs.items + first,
		                (uint32_t)(owners_position(index, key + 1) - first) };
}

uint32_t owners_next(const struct game *game, uint32_t key)
{
	const struct owner_index *index = key == NONE ? NULL : game_index(game, &owners_kind);
	size_t at = index ? owners_position(index, key + 1) : 0;

	return index && at < index->pairs.count ? (uint32_t)(index->pairs.items[at] >> 32) : NONE;
}

struct function owners_of_call(const struct game *game, uint64_t value, uint64_t pic_base,
                               struct owners *ret)
{
	for (unsigned hops = 0;; hops++) {
		struct function callee = body_of_call(game, value);

		*ret = owners_find(game, callee.key);
		if (ret->count || hops == BODY_STUB_LIMIT ||
		    !scan_follow_stub(game->binary, value, pic_base, &value))
			return callee;
	}
}
