#include "game/types/ancestry.h"

#include "base/hash.h"
#include "game/types/definition.h"

/* Compilers repeat inherited interfaces, so a type declares each of its own a few times over. */
enum {
	DECLARATIONS_LIMIT = 16 * LIMIT_INTERFACES
};

static struct ancestor ancestor_of(const struct game *game, struct type type,
                                   const struct type_context *context)
{
	type = type_substitute(game, type, &context);
	return (struct ancestor){
		.type = type,
		.definition = type_definition(game, type),
		.context = { .class_arguments = type_arguments(game, type), .outer = context },
	};
}

void ancestry_init(struct ancestry *ancestry, const struct game *game, struct type type,
                   const struct type_context *context)
{
	ancestry->count = 0;
	ancestry->damaged = ancestry->is_too_deep = false;
	while (ancestry->count < ARRAY_SIZE(ancestry->items)) {
		struct ancestor *last = &ancestry->items[ancestry->count++];
		*last = ancestor_of(game, type, context);
		if (last->definition == NONE || !definition_parent(game, last->definition, &type))
			return;
		context = ancestor_context(last);
	}
	ancestry->is_too_deep = true;
	for (unsigned i = 0; i < LIMIT_BASE_DEPTH; i++)
		ancestry->is_too_deep &= ancestry->items[i].definition !=
		                         ancestry->items[LIMIT_BASE_DEPTH].definition;
	ancestry->count = 1;
	ancestry->damaged = true;
}

struct interface_search {
	const struct game *game;
	struct interface_list *list;
	struct map seen;
	uint32_t declarations;
};

static void add_interface(struct interface_search *search, struct ancestor interface)
{
	struct interface_list *list = search->list;
	uint64_t hash;

	if (!type_hash(search->game, interface.type, interface.context.outer, &hash)) {
		list->damaged = true;
		return;
	}
	uint32_t *seen = map_slot(&search->seen, hash);
	if (!seen || *seen != MAP_ABSENT)
		return;
	*seen = 0;
	struct ancestor *kept = list->interfaces.count < LIMIT_INTERFACES
	                                ? arena_alloc(&list->arena, sizeof(*kept))
	                                : NULL;
	if (kept && vector_push(&list->interfaces, kept))
		*kept = interface;
	else
		list->damaged = true;
}

static void add_declared(struct interface_search *search, const struct ancestor *declarer)
{
	const struct game *game = search->game;
	struct range rows;

	if (declarer->definition == NONE)
		return;
	search->list->damaged |= !definition_interfaces(game, declarer->definition, &rows);
	search->declarations += rows.count;
	search->list->damaged |= search->declarations > DECLARATIONS_LIMIT;
	for (uint32_t i = 0; i < rows.count && !search->list->damaged; i++) {
		uint32_t index = metadata_cell(game->metadata, COL_INTERFACE_TYPE, rows.first + i);
		add_interface(search, ancestor_of(game, type_required(game, index),
		                                  ancestor_context(declarer)));
	}
}

void interface_list_init(struct interface_list *list, const struct game *game,
                         const struct ancestry *ancestry)
{
	struct interface_search search = { .game = game, .list = list };

	*list = (struct interface_list){ 0 };
	for (unsigned i = 0; i < ancestry->count; i++)
		add_declared(&search, &ancestry->items[i]);
	for (size_t i = 0; i < list->interfaces.count; i++)
		add_declared(&search, list->interfaces.items[i]);
	map_deinit(&search.seen);
}

void interface_list_deinit(struct interface_list *list)
{
	vector_deinit(&list->interfaces);
	arena_deinit(&list->arena);
}
