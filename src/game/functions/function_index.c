#include "game/functions/function_index.h"

#include "base/sort.h"
#include "base/threads/parallel.h"
#include "base/vector.h"
#include "game/interop/callback.h"
#include "game/interop/marshalling.h"

enum {
	ROWS_PER_BATCH = 4096,
	ENTRIES_PER_BUCKET = 2,
};

struct function_index {
	VECTOR(uint64_t) entries;
	/* The first entry for each value of a key's high bits. This shortens the search, which runs
	 * for every call in the code. */
	uint32_t *buckets;
	uint32_t bucket_count;
	unsigned shift;
};

struct collector {
	const struct game *game;
	struct function_index *index;
};

/* Tables whose rows are resolved on every core. */
struct bulk {
	const struct game *game;
	uint64_t *entries; /* one for each row, or NO_ENTRY */
	struct bulk_table {
		enum function_role role;
		uint32_t count;
		struct function (*function_of)(const struct game *, uint32_t);
	} tables[ROLE_CALLBACK + 1];
};

#define NO_ENTRY UINT64_MAX

static uint64_t pack(struct function function, enum function_role role, uint64_t row)
{
	if (function.key == NONE || row >= FUNCTION_ROW_LIMIT)
		return NO_ENTRY;
	return (uint64_t)function.key << 32 | (uint64_t)role << FUNCTION_ROLE_SHIFT | row << 1 |
	       function.thumb;
}

static void add(struct collector *collector, struct function function, enum function_role role,
                uint64_t row)
{
	uint64_t entry = pack(function, role, row);

	if (entry != NO_ENTRY)
		(void)vector_push(&collector->index->entries, entry);
}

/* A batch is a range of the tables' rows, counted through all of them. */
static void resolve_batch(void *context, size_t batch)
{
	const struct bulk *bulk = context;
	size_t at = batch * ROWS_PER_BATCH;
	size_t end = at + ROWS_PER_BATCH;
	size_t first = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bulk->tables); first += bulk->tables[i++].count) {
		const struct bulk_table *table = &bulk->tables[i];

		for (; at < MINIMUM(end, first + table->count); at++)
			bulk->entries[at] =
				pack(table->function_of(bulk->game, (uint32_t)(at - first)),
			             table->role, at - first);
	}
}

static struct function function_of_listed_thunk(const struct game *game, uint32_t instance)
{
	if (instance_thunk_index(game, instance) == NONE)
		return (struct function){ .key = NONE };
	return function_of_instance_thunk(game, instance);
}

static void add_bulk(struct collector *collector)
{
	const struct game *game = collector->game;
	uint32_t methods = metadata_count(game->metadata, SECTION_METHODS);
	bool has_generic_thunks = game_array(game, ARRAY_GENERIC_THUNKS)->count;
	struct bulk bulk = {
		.game = game,
		.tables = { { ROLE_METHOD, methods, function_of_method },
		            { ROLE_INSTANCE, instance_count(game), function_of_instance },
		            { ROLE_THUNK, game_stores_thunks(game) ? 0 : methods,
		              function_of_method_thunk },
		            { ROLE_INSTANCE_THUNK, has_generic_thunks ? instance_count(game) : 0,
		              function_of_listed_thunk },
		            { ROLE_INVOKER, game_array(game, ARRAY_INVOKERS)->count,
		              function_of_invoker },
		            { ROLE_CALLBACK, game_array(game, ARRAY_CALLBACK_WRAPPERS)->count,
		              callback_function } },
	};
	size_t total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bulk.tables); i++)
		total += bulk.tables[i].count;
	if (!vector_reserve(&collector->index->entries, total))
		return;
	bulk.entries = collector->index->entries.items;
	parallel_for(total / ROWS_PER_BATCH + 1, resolve_batch, &bulk);
	for (size_t i = 0; i < total; i++)
		if (bulk.entries[i] != NO_ENTRY)
			bulk.entries[collector->index->entries.count++] = bulk.entries[i];
}

/* Adds the first `words` of each row. An entry's row is `first` plus the number of its word. */
static void add_words(struct collector *collector, enum function_role role,
                      const struct array *array, unsigned words, const char *signature,
                      uint64_t first)
{
	unsigned word = collector->game->binary->pointer_size;

	for (uint32_t row = 0; row < array->count; row++)
		for (unsigned i = 0; i < words; i++)
			add(collector,
			    function_of_pointer(collector->game,
			                        array_uint(array, row, i * word, word), signature),
			    role, first + (uint64_t)row * (array->stride / word) + i);
}

static void add_array(struct collector *collector, enum function_role role, enum array_name name,
                      unsigned words)
{
	add_words(collector, role, game_array(collector->game, name), words, NULL, 0);
}

static void add_attribute_generators(struct collector *collector)
{
	const struct game *game = collector->game;
	uint32_t lists_left = metadata_count(game->metadata, SECTION_ATTRIBUTE_LISTS);

	add_words(collector, ROLE_ATTRIBUTES, game_array(game, ARRAY_ATTRIBUTE_GENERATORS), 1, "vi",
	          0);
	for (uint32_t image = 0; image < metadata_count(game->metadata, SECTION_IMAGES); image++) {
		const struct array *generators =
			game_module_array(game, image, MODULE_ATTRIBUTE_GENERATORS);
		if (generators->count > lists_left)
			continue;
		lists_left -= generators->count;
		add_words(collector, ROLE_ATTRIBUTES, generators, 1, "vi",
		          metadata_cell(game->metadata, COL_IMAGE_ATTRIBUTE_START, image));
	}
}

static struct function function_of_initializer(const struct game *game, uint32_t image)
{
	return function_of_pointer(game, game_module_array(game, image, MODULE_INITIALIZER)->va,
	                           NULL);
}

/* Adds the entries in the order of their roles. The stable sort by key keeps that order within a
 * function. */
static void collect(struct collector *collector)
{
	const struct game *game = collector->game;

	add_bulk(collector);
	add_attribute_generators(collector);
	add_array(collector, ROLE_UNRESOLVED_VIRTUAL, ARRAY_UNRESOLVED_VIRTUAL_CALLS, 1);
	add_array(collector, ROLE_UNRESOLVED_INSTANCE, ARRAY_UNRESOLVED_INSTANCE_CALLS, 1);
	add_array(collector, ROLE_UNRESOLVED_STATIC, ARRAY_UNRESOLVED_STATIC_CALLS, 1);
	uint64_t words = (uint64_t)game_array(game, ARRAY_INTEROP)->count * INTEROP_ROW_WORDS;

	for (uint32_t word = 0; word < MINIMUM(words, FUNCTION_ROW_LIMIT); word++)
		add(collector, marshalling_word_function(game, word), ROLE_INTEROP, word);
	add_array(collector, ROLE_DELEGATE_WRAPPER, ARRAY_DELEGATE_WRAPPERS, 1);
	add_array(collector, ROLE_MARSHALING, ARRAY_MARSHALING_FUNCTIONS, 3);
	add_array(collector, ROLE_CCW, ARRAY_CCW_FUNCTIONS, 1);
	for (uint32_t image = 0; image < metadata_count(game->metadata, SECTION_IMAGES); image++)
		add(collector, function_of_initializer(game, image), ROLE_INITIALIZER, image);
}

static bool fill_buckets(struct function_index *index)
{
	size_t count = index->entries.count;
	uint64_t highest = count ? index->entries.items[count - 1] >> 32 : 0;

	while (highest >> index->shift > count / ENTRIES_PER_BUCKET)
		index->shift++;
	index->bucket_count = (uint32_t)(highest >> index->shift) + 1;
	index->buckets = memory_new(uint32_t, (size_t)index->bucket_count + 1);
	if (!index->buckets)
		return false;
	for (size_t i = 0; i < count; i++)
		index->buckets[(index->entries.items[i] >> 32 >> index->shift) + 1] =
			(uint32_t)i + 1;
	for (uint32_t i = 0; i < index->bucket_count; i++)
		index->buckets[i + 1] = MAXIMUM(index->buckets[i + 1], index->buckets[i]);
	return true;
}

static void destroy_index(void *pointer)
{
	struct function_index *index = pointer;

	vector_deinit(&index->entries);
	free(index->buckets);
	free(index);
}

static void *create_index(const void *owner)
{
	struct collector collector = { owner, memory_new(struct function_index, 1) };
	struct function_index *index = collector.index;

	if (index && collector.game->binary)
		collect(&collector);
	if (!index ||
	    (sort_numbers(index->entries.items, index->entries.count, 32) && fill_buckets(index)))
		return index;
	destroy_index(index);
	return NULL;
}

static struct lazy_kind index_kind = { .create = create_index, .destroy = destroy_index };

struct function_entries function_index_all(const struct game *game)
{
	const struct function_index *index = game_index(game, &index_kind);

	return index ? (struct function_entries){ index->entries.items, index->entries.count }
	             : (struct function_entries){ 0 };
}

/* The position of the first entry that is not below `entry`. */
static size_t position_of(const struct function_index *index, uint64_t entry)
{
	uint64_t bucket = entry >> 32 >> index->shift;

	if (bucket >= index->bucket_count || !index->entries.count)
		return index->entries.count;
	uint32_t first = index->buckets[bucket];

	return first + sort_lower_bound(index->entries.items + first,
	                                index->buckets[bucket + 1] - first, entry);
}

struct function_entries function_index_find(const struct game *game, uint32_t key,
                                            enum function_role last_role)
{
	const struct function_index *index = key == NONE ? NULL : game_index(game, &index_kind);
	uint64_t lowest = (uint64_t)key << 32;
	uint64_t above = lowest + ((uint64_t)(last_role + 1) << FUNCTION_ROLE_SHIFT);
	size_t first = index ? position_of(index, lowest) : 0;

	if (!index || first == index->entries.count || index->entries.items[first] >= above)
		return (struct function_entries){ 0 };
	const uint64_t *found = index->entries.items + first;
	if (first + 1 == index->entries.count || found[1] >= above)
		return (struct function_entries){ found, 1 };
	return (struct function_entries){ found, position_of(index, above) - first };
}

/* The key of the first entry above `key`, or with `back` of the entry before that one. */
static uint32_t key_after(const struct game *game, uint32_t key, bool back)
{
	const struct function_index *index = game_index(game, &index_kind);
	size_t at = index ? position_of(index, (uint64_t)key << 32 | UINT32_MAX) - back : 0;

	return index && at < index->entries.count ? (uint32_t)(index->entries.items[at] >> 32)
	                                          : NONE;
}

uint32_t function_index_next(const struct game *game, uint32_t key)
{
	return key_after(game, key, false);
}

uint32_t function_index_floor(const struct game *game, uint32_t key)
{
	return key_after(game, key, true);
}

uint32_t function_entry_method(const struct game *game, struct function_entry entry)
{
	if (entry.role == ROLE_INSTANCE || entry.role == ROLE_INSTANCE_THUNK)
		return spec_method(game, instance_at(game, entry.row).spec);
	return entry.role == ROLE_METHOD || entry.role == ROLE_THUNK ? entry.row : NONE;
}
