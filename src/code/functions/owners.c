#include "code/functions/owners.h"

#include "base/sort.h"
#include "code/functions/thunks.h"
#include "game/functions/function_index.h"

/* Worked out when a shared body is first met, and kept at half its place in the function index,
 * where it has two entries or more. */
struct owner_list {
	uint32_t count;
	uint64_t methods[];
};

static void *owners_create(const void *game)
{
	return lazy_array_create(function_index_all(game).count / 2);
}

static struct owner_list *owners_list(const struct game *game, struct function_entries entries)
{
	struct owner_list *list =
		memory_resize(NULL, 1, sizeof(*list) + entries.count * sizeof(list->methods[0]));
	size_t count = 0;

	if (!list)
		return NULL;
	for (size_t i = 0; i < entries.count; i++) {
		uint32_t method = function_entry_method(game, function_entry_at(entries, i));

		if (method != NONE && (!count || list->methods[count - 1] != method))
			list->methods[count++] = method;
	}
	if (!sort_numbers(list->methods, count, 0)) {
		free(list);
		return NULL;
	}
	list->count = (uint32_t)sort_unique(list->methods, count);
	/* The many instances of a body mostly have one definition. */
	struct owner_list *fitted =
		realloc(list, sizeof(*list) + list->count * sizeof(list->methods[0]));
	return fitted ? fitted : list;
}

static struct owners owners_of_shared(const struct game *game, struct function_entries entries)
{
	static struct lazy_kind kind = { .create = owners_create, .destroy = lazy_array_destroy };
	struct lazy_array *lists = game_index(game, &kind);
	size_t position = (size_t)(entries.packed - function_index_all(game).packed) / 2;
	struct owner_list *list = lazy_array_peek(lists, position);

	if (!list && lists && (list = owners_list(game, entries)))
		list = lazy_array_store(lists, position, list);
	return list ? (struct owners){ list->methods, list->count, NONE, false }
	            : (struct owners){ 0 };
}

bool owners_include(struct owners owners, uint32_t method)
{
	size_t at = owners.methods ? sort_lower_bound(owners.methods, owners.count, method) : 0;

	return at < owners.count && owners_at(owners, (uint32_t)at) == method;
}

struct function_entries owners_entries(const struct game *game, uint32_t key)
{
	struct function_entries entries = function_index_find(game, key, ROLE_INSTANCE);

	if (!entries.count && game_stores_thunks(game))
		return function_index_find(game, thunks_of_body(game, key), ROLE_INSTANCE);
	return entries;
}

struct owners owners_find(const struct game *game, uint32_t key)
{
	struct function_entries entries = owners_entries(game, key);

	if (entries.count > 1)
		return owners_of_shared(game, entries);
	uint32_t only =
		entries.count ? function_entry_method(game, function_entry_at(entries, 0)) : NONE;

	return (struct owners){ NULL, only != NONE, only, false };
}

/* IL2CPP calls shared generic code through a wrapper for each instance, which adapts arguments. */
static bool follow_to_instance(const struct game *game, uint64_t *value)
{
	uint64_t callee;

	if (!stubs_follow_wrapper(game->binary, *value, &callee))
		return false;
	struct function_entries entries = owners_entries(game, body_of_call(game, callee).key);

	if (!entries.count || function_entry_at(entries, entries.count - 1).role != ROLE_INSTANCE)
		return false;
	*value = callee;
	return true;
}

struct function owners_of_call(const struct game *game, uint64_t value, uint64_t pic_base,
                               struct owners *ret)
{
	for (unsigned hops = 0;; hops++) {
		struct function callee = body_of_call(game, value);

		*ret = owners_find(game, callee.key);
		ret->may_be_runtime = ret->count > 1 && body_is_empty(game, callee);
		if (ret->count || hops == BODY_STUB_LIMIT ||
		    !(stubs_follow(game->binary, value, pic_base, &value) ||
		      follow_to_instance(game, &value)))
			return callee;
	}
}
