#include "game/function_index.h"

#include "base/sort.h"
#include "base/vector.h"
#include "game/callback.h"

enum {
	INTEROP_FUNCTION_WORDS = 5
};

struct function_index {
	VECTOR(uint64_t) entries;
};

struct collector {
	const struct game *game;
	struct function_index *index;
};

static void add(struct collector *collector, struct function function, enum function_role role,
                uint64_t row)
{
	if (function.key != NONE && row < FUNCTION_ROW_LIMIT)
		(void)vector_push(&collector->index->entries,
		                  (uint64_t)function.key << 32 |
		                          (uint64_t)role << FUNCTION_ROLE_SHIFT | row << 1 |
		                          function.thumb);
}

static void add_rows(struct collector *collector, enum function_role role, uint32_t count,
                     struct function (*function_of)(const struct game *, uint32_t))
{
	for (uint32_t row = 0; row < count; row++)
		add(collector, function_of(collector->game, row), role, row);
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

/* In the order of the roles, which a stable sort by key then keeps. */
static void collect(struct collector *collector)
{
	const struct game *game = collector->game;
	uint32_t methods = metadata_count(game->metadata, SECTION_METHODS);
	bool has_generic_thunks = game_array(game, ARRAY_GENERIC_THUNKS)->count;

	(void)vector_reserve(&collector->index->entries,
	                     ((size_t)methods + instance_count(game)) * 9 / 8);
	add_rows(collector, ROLE_METHOD, methods, function_of_method);
	add_rows(collector, ROLE_INSTANCE, instance_count(game), function_of_instance);
	add_rows(collector, ROLE_THUNK, methods, function_of_method_thunk);
	for (uint32_t row = 0; has_generic_thunks && row < instance_count(game); row++)
		if (instance_thunk_index(game, row) != NONE)
			add(collector, function_of_instance_thunk(game, row), ROLE_INSTANCE_THUNK,
			    row);
	add_rows(collector, ROLE_INVOKER, game_array(game, ARRAY_INVOKERS)->count,
	         function_of_invoker);
	add_rows(collector, ROLE_CALLBACK, game_array(game, ARRAY_CALLBACK_WRAPPERS)->count,
	         callback_function);
	add_attribute_generators(collector);
	add_array(collector, ROLE_UNRESOLVED_VIRTUAL, ARRAY_UNRESOLVED_VIRTUAL_CALLS, 1);
	add_array(collector, ROLE_UNRESOLVED_INSTANCE, ARRAY_UNRESOLVED_INSTANCE_CALLS, 1);
	add_array(collector, ROLE_UNRESOLVED_STATIC, ARRAY_UNRESOLVED_STATIC_CALLS, 1);
	add_array(collector, ROLE_INTEROP, ARRAY_INTEROP, INTEROP_FUNCTION_WORDS);
	add_array(collector, ROLE_DELEGATE_WRAPPER, ARRAY_DELEGATE_WRAPPERS, 1);
	add_array(collector, ROLE_MARSHALING, ARRAY_MARSHALING_FUNCTIONS, 3);
	add_array(collector, ROLE_CCW, ARRAY_CCW_FUNCTIONS, 1);
	add_rows(collector, ROLE_INITIALIZER, metadata_count(game->metadata, SECTION_IMAGES),
	         function_of_initializer);
}

static void *create_index(const void *owner)
{
	struct collector collector = { owner, memory_new(struct function_index, 1) };

	if (collector.index && collector.game->binary) {
		collect(&collector);
		sort_numbers(collector.index->entries.items, collector.index->entries.count, 32);
	}
	return collector.index;
}

static void destroy_index(void *index)
{
	vector_deinit(&((struct function_index *)index)->entries);
	free(index);
}

static struct lazy_kind index_kind = { .create = create_index, .destroy = destroy_index };

struct function_entries function_index_all(const struct game *game)
{
	const struct function_index *index = game_index(game, &index_kind);

	return index ? (struct function_entries){ index->entries.items, index->entries.count }
	             : (struct function_entries){ 0 };
}

struct function_entries function_index_find(const struct game *game, uint32_t key,
                                            enum function_role last_role)
{
	struct function_entries all = function_index_all(game);
	uint64_t lowest = (uint64_t)key << 32;
	uint64_t above = lowest + ((uint64_t)(last_role + 1) << FUNCTION_ROLE_SHIFT);
	size_t first = sort_lower_bound(all.packed, all.count, lowest);

	if (key == NONE || first == all.count || all.packed[first] >= above)
		return (struct function_entries){ 0 };
	const uint64_t *found = all.packed + first;
	if (first + 1 == all.count || found[1] >= above)
		return (struct function_entries){ found, 1 };
	return (struct function_entries){ found,
		                          sort_lower_bound(found, all.count - first, above) };
}

static size_t position_after(struct function_entries all, uint32_t key)
{
	return sort_lower_bound(all.packed, all.count, (uint64_t)key << 32 | UINT32_MAX);
}

uint32_t function_index_next(const struct game *game, uint32_t key)
{
	struct function_entries all = function_index_all(game);
	size_t at = position_after(all, key);

	return at < all.count ? function_entry_at(all, at).key : NONE;
}

uint32_t function_index_floor(const struct game *game, uint32_t key)
{
	struct function_entries all = function_index_all(game);
	size_t at = position_after(all, key);

	return at ? function_entry_at(all, at - 1).key : NONE;
}
