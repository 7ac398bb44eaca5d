#include "binary/symbols.h"

#include "base/sort.h"
#include "base/vector.h"

struct symbol_index {
	const struct game *game;
	VECTOR(uint64_t) order; /* key << 32 | position in `names`, sorted */
	VECTOR(struct span) names;
};

static bool symbols_add(void *context, struct span name, uint64_t va)
{
	struct symbol_index *index = context;
	uint64_t key = function_key_at(index->game, va);

	return key == NONE || (vector_push(&index->names, name) &&
	                       vector_push(&index->order, key << 32 | (index->names.count - 1)));
}

static void symbols_destroy(void *pointer)
{
	struct symbol_index *index = pointer;

	vector_deinit(&index->order);
	vector_deinit(&index->names);
	free(index);
}

static void *symbols_create(const void *owner)
{
	struct symbol_index *index = memory_new(struct symbol_index, 1);

	if (!index)
		return NULL;
	index->game = owner;
	binary_each_symbol(index->game->binary, symbols_add, index);
	if (sort_numbers(index->order.items, index->order.count, 32))
		return index;
	symbols_destroy(index);
	return NULL;
}

/* The key of the first symbol that is not below `key`, or NONE. */
static uint32_t symbols_from(const struct game *game, uint32_t key, struct span *ret_name)
{
	static struct lazy_kind kind = { .create = symbols_create, .destroy = symbols_destroy };
	const struct symbol_index *index = game_index(game, &kind);

	if (!index)
		return NONE;
	size_t at = sort_lower_bound(index->order.items, index->order.count, (uint64_t)key << 32);

	if (at == index->order.count)
		return NONE;
	*ret_name = index->names.items[(uint32_t)index->order.items[at]];
	return (uint32_t)(index->order.items[at] >> 32);
}

struct span symbols_name(const struct game *game, uint32_t key)
{
	struct span name = SPAN_EMPTY;

	return symbols_from(game, key, &name) == key ? name : SPAN_EMPTY;
}

uint32_t symbols_next(const struct game *game, uint32_t key)
{
	struct span name;

	return key == NONE ? NONE : symbols_from(game, key + 1, &name);
}
