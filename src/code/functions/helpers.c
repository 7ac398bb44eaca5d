#include "code/functions/helpers.h"

#include "base/hash.h"
#include "binary/symbols.h"
#include "binary/wasm/wasm.h"
#include "code/functions/exceptions.h"
#include "code/functions/helper_uses.h"
#include "code/functions/initializers.h"

enum {
	/* An optimiser renames the imports and exports of a module to a, b, ..., Aa, ... */
	MINIFIED_NAME_SIZE = 3,
};

struct name_index {
	const struct game *game;
	struct map positions; /* in `names` */
	VECTOR(struct span) names;
};

static void name_index_destroy(void *pointer)
{
	struct name_index *index = pointer;

	map_deinit(&index->positions);
	vector_deinit(&index->names);
	free(index);
}

/* A key that is given two names gets neither. */
static bool name_index_add(void *context, struct span name, uint64_t key)
{
	struct name_index *index = context;
	uint32_t *position = map_slot(&index->positions, key);

	if (position && *position != MAP_ABSENT) {
		if (!span_equal(index->names.items[*position], name))
			index->names.items[*position] = SPAN_EMPTY;
		return true;
	}
	if (!position || !vector_push(&index->names, name))
		return false;
	*position = (uint32_t)index->names.count - 1;
	return true;
}

static struct span name_index_find(const struct game *game, struct lazy_kind *kind, uint64_t key)
{
	const struct name_index *index = game_index(game, kind);
	uint32_t position = index ? map_get(&index->positions, key) : MAP_ABSENT;

	return position == MAP_ABSENT ? SPAN_EMPTY : index->names.items[position];
}

static void *imports_create(const void *owner)
{
	const struct game *game = owner;
	struct name_index *index = memory_new(struct name_index, 1);

	if (index)
		binary_each_import(game->binary, name_index_add, index);
	return index;
}

/* Most of the runtime's exported functions are one jump to the function that does the work. */
static bool exports_add(void *context, struct span name, uint64_t va)
{
	struct name_index *index = context;
	struct owners owners;
	uint64_t target;

	if (!span_starts_with(name, "il2cpp_") ||
	    !stubs_follow(index->game->binary, va, 0, &target))
		return true;
	struct function worker = owners_of_call(index->game, target, 0, &owners);

	return body_is_empty(index->game, worker) || name_index_add(index, name, worker.key);
}

static void *exports_create(const void *owner)
{
	struct name_index *index = memory_new(struct name_index, 1);

	if (!index)
		return NULL;
	index->game = owner;
	binary_each_symbol(index->game->binary, exports_add, index);
	return index;
}

struct span helpers_import_at(const struct game *game, uint64_t va)
{
	static struct lazy_kind kind = { .create = imports_create, .destroy = name_index_destroy };

	return va && !game_is_wasm(game) ? name_index_find(game, &kind, va) : SPAN_EMPTY;
}

bool helpers_is_import(const struct game *game, uint64_t pointer, uint64_t pic_base)
{
	if (game_is_wasm(game))
		return wasm_function_is_import(game->binary, (uint32_t)pointer);
	return helpers_import_at(game, stubs_word(game->binary, pointer, pic_base)).size;
}

static struct span own_name(const struct game *game, uint64_t pointer, uint64_t pic_base)
{
	struct function function = body_of_call(game, pointer);
	uint32_t key = function.key;
	struct span name;

	if (body_is_empty(game, function))
		return SPAN_EMPTY;
	if (game_is_wasm(game)) {
		name = wasm_function_name(game->binary, key);
		return name.size > MINIFIED_NAME_SIZE ? name : SPAN_EMPTY;
	}
	name = helpers_import_at(game, stubs_word(game->binary, pointer, pic_base));
	return name.size ? name : symbols_name(game->binary, key);
}

struct span helpers_linked_name(const struct game *game, uint64_t pointer, uint64_t pic_base)
{
	for (unsigned hops = 0;; hops++) {
		struct span name = own_name(game, pointer, pic_base);

		if (name.size || hops == BODY_STUB_LIMIT ||
		    !stubs_follow(game->binary, pointer, pic_base, &pointer))
			return name;
	}
}

struct helper helpers_find(const struct game *game, uint64_t pointer, uint64_t pic_base)
{
	static struct lazy_kind kind = { .create = exports_create, .destroy = name_index_destroy };
	struct owners owners;
	struct function function = owners_of_call(game, pointer, pic_base, &owners);
	uint32_t key = function.key;
	const char *initializer = initializers_name(game, body_of_call(game, pointer).key, key);
	struct helper helper = { .name = helpers_linked_name(game, pointer, pic_base),
		                 .fills_slot = initializer && game->version >= V(27) };

	if (!helper.name.size && initializer)
		helper.name = span_of(initializer);
	if (!helper.name.size)
		helper.name = helper_uses_name(game, key);
	if (!helper.name.size && !owners.count) {
		helper.name = exception_created_by(game, function);
		helper.is_exception = helper.name.size;
	}
	if (!helper.name.size && key != NONE && !game_is_wasm(game))
		helper.name = name_index_find(game, &kind, key);
	return helper;
}
