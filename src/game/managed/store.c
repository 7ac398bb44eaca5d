#include "game/managed/store.h"

#include "base/limits.h"
#include "game/members/generics.h"
#include "game/types/type_inference.h"

enum {
	FEWEST_BUCKETS = 1 << 15,
};

struct stored_item {
	uint64_t key;
	const struct stored_item *next;
	uint64_t words[];
};

static void store_destroy(void *pointer)
{
	struct managed_store *store = pointer;

	pthread_mutex_destroy(&store->lock);
	arena_deinit(&store->arena);
	map_deinit(&store->system_types);
	free((void *)store->buckets);
	free((void *)store->by_type_index);
	free((void *)store->by_definition);
	free((void *)store->by_method);
	free((void *)store->by_spec);
	free(store);
}

static bool list_system_types(struct managed_store *store, const struct metadata *metadata)
{
	for (uint32_t row = 0; row < metadata_count(metadata, SECTION_TYPES); row++) {
		if (!span_is(metadata_text(metadata, COL_TYPE_NAMESPACE, row), "System"))
			continue;
		uint32_t *found = map_slot(&store->system_types,
		                           hash_bytes(metadata_text(metadata, COL_TYPE_NAME, row)));

		if (!found)
			return false;
		if (*found == MAP_ABSENT) /* the core library comes first */
			*found = row;
	}
	for (enum type_code code = 0; code <= TYPE_OBJECT; code++) {
		const char *name = type_inference_primitive_name(code);

		store->primitives[code] =
			name ? map_get(&store->system_types, hash_bytes(span_of(name))) : NONE;
	}
	return true;
}

static void *store_create(const void *owner)
{
	const struct game *game = owner;
	struct managed_store *store = memory_new(struct managed_store, 1);

	if (!store)
		return NULL;
	pthread_mutex_init(&store->lock, NULL);
	store->by_type_index = memory_new(managed_cell, game_array(game, ARRAY_TYPES)->count);
	store->by_definition =
		memory_new(managed_cell, metadata_count(game->metadata, SECTION_TYPES));
	store->by_method =
		memory_new(managed_cell, metadata_count(game->metadata, SECTION_METHODS));
	store->by_spec = memory_new(managed_cell, spec_count(game));
	store->bucket_count = FEWEST_BUCKETS;
	while (store->bucket_count <
	       (size_t)spec_count(game) + game_array(game, ARRAY_TYPES)->count)
		store->bucket_count *= 2;
	store->buckets = memory_zeroed(store->bucket_count, sizeof(*store->buckets));
	if (store->buckets && store->by_type_index && store->by_definition && store->by_method &&
	    store->by_spec && list_system_types(store, game->metadata))
		return store;
	store_destroy(store);
	return NULL;
}

struct managed_store *managed_store_of(const struct game *game)
{
	static struct lazy_kind kind = { .create = store_create, .destroy = store_destroy };

	return game->binary ? game_index(game, &kind) : NULL;
}

const void *managed_store_find(struct managed_store *store, uint64_t key)
{
	const struct stored_item *item = atomic_load_explicit(
		&store->buckets[key & (store->bucket_count - 1)], memory_order_acquire);

	while (item && item->key != key)
		item = item->next;
	return item ? item->words : NULL;
}

static const void *add_locked(struct managed_store *store, uint64_t key, const void *item,
                              size_t size)
{
	size_t bucket = key & (store->bucket_count - 1);
	const void *known = managed_store_find(store, key);

	if (known || store->item_count >= LIMIT_MANAGED_ITEMS)
		return known;
	struct stored_item *copy = arena_alloc(&store->arena, sizeof(*copy) + size);

	if (!copy)
		return NULL;
	copy->key = key;
	copy->next = store->buckets[bucket];
	memcpy(copy->words, item, size);
	atomic_store_explicit(&store->buckets[bucket], copy, memory_order_release);
	store->item_count++;
	return copy->words;
}

const void *managed_store_add(struct managed_store *store, uint64_t key, const void *item,
                              size_t size)
{
	if (memory_failures()) {
		memory_note_failure(); /* for a caller that compares the count */
		return NULL;
	}
	const void *kept = managed_store_find(store, key);

	if (kept)
		return kept;
	pthread_mutex_lock(&store->lock);
	kept = add_locked(store, key, item, size);
	pthread_mutex_unlock(&store->lock);
	return kept;
}
