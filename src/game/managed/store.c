#include "game/managed/store.h"

#include "base/limits.h"
#include "game/members/generics.h"
#include "game/types/type_inference.h"

static void store_destroy(void *pointer)
{
	struct managed_store *store = pointer;

	pthread_mutex_destroy(&store->lock);
	arena_deinit(&store->arena);
	map_deinit(&store->positions);
	map_deinit(&store->system_types);
	vector_deinit(&store->items);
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
	if (store->by_type_index && store->by_definition && store->by_method && store->by_spec &&
	    list_system_types(store, game->metadata))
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
	pthread_mutex_lock(&store->lock);
	uint32_t position = map_get(&store->positions, key);
	const void *item = position == MAP_ABSENT ? NULL : store->items.items[position];

	pthread_mutex_unlock(&store->lock);
	return item;
}

static const void *add_locked(struct managed_store *store, uint64_t key, const void *item,
                              size_t size)
{
	uint32_t known = map_get(&store->positions, key);

	if (known != MAP_ABSENT)
		return store->items.items[known];
	if (store->items.count >= LIMIT_MANAGED_ITEMS ||
	    !vector_reserve(&store->items, store->items.count + 1))
		return NULL;
	void *copy = arena_alloc(&store->arena, size);
	uint32_t *position = copy ? map_slot(&store->positions, key) : NULL;

	if (!position)
		return NULL;
	*position = (uint32_t)store->items.count;
	return store->items.items[store->items.count++] = memcpy(copy, item, size);
}

const void *managed_store_add(struct managed_store *store, uint64_t key, const void *item,
                              size_t size)
{
	if (memory_failures()) {
		memory_note_failure(); /* for a caller that compares the count */
		return NULL;
	}
	pthread_mutex_lock(&store->lock);
	const void *kept = add_locked(store, key, item, size);

	pthread_mutex_unlock(&store->lock);
	return kept;
}
