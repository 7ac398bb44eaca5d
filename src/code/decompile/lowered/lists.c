/* Add, Clear and the indexer of List<T>. Outside the list, each private member betrays one. */
#include "code/decompile/lowered/lowered.h"

#include "code/decompile/inlined/access.h"
#include "game/types/definition.h"

static bool is_list(const struct workshop *shop, const struct managed_type *type)
{
	return type->arguments &&
	       definition_is(shop->game, type->row, "System.Collections.Generic", "List`1");
}

static bool is_list_field(const struct workshop *shop, const struct syntax *node, const char *name)
{
	return syntax_is(node, SYNTAX_FIELD) && node->first && is_list(shop, node->field->owner) &&
	       span_is(member_name(shop->game->metadata, MEMBER_FIELD, node->field->row), name) &&
	       !access_to_field(shop, node->field);
}

/* The field that a variable was loaded from, if it has this name; else NULL. */
static const struct syntax *loaded_field(struct values *values, const struct syntax *node,
                                         const char *name)
{
	const struct definition *load =
		definition_with(values, value_behind(values, syntax_bare(node)), ORIGIN_LOAD);

	return load && is_list_field(values->shop, spot_value(load->home), name)
	               ? spot_value(load->home)
	               : NULL;
}

static const struct managed_method *list_method(const struct workshop *shop,
                                                const struct managed_type *list, const char *name)
{
	return managed_method_of(shop->game, definition_find_method(shop->game, list->row, name),
	                         managed_scope_of(list));
}

static bool is_quiet(struct values *values, const struct syntax *statement)
{
	struct effects effects = effects_of(values->shop, statement);

	return !effects.acts && !effects.writes;
}

static bool stores_version(struct values *values, const struct syntax *statement,
                           const struct syntax *list)
{
	return syntax_is(statement, SYNTAX_ASSIGN) &&
	       is_list_field(values->shop, statement->first, "_version") &&
	       values_same(values, statement->first->first, list);
}

/* The first statement from this one on that does more than read. */
static struct syntax *next_effect(struct values *values, struct syntax *statement)
{
	while (statement && is_quiet(values, statement))
		statement = statement->next;
	return statement;
}

static struct syntax *last_effect(struct values *values, const struct graph_block *block,
                                  const struct syntax *end)
{
	struct syntax *last = NULL;

	for (struct syntax *statement = block->statements->first; statement != end;
	     statement = statement->next)
		if (!is_quiet(values, statement))
			last = statement;
	return last;
}

/* `_version++`, then either the item is stored, or there is no room and AddWithResize is called. */
static bool restore_add(struct values *values, struct graph_block *block, unsigned arm)
{
	struct workshop *shop = values->shop;
	struct graph_block *full = block->successors[arm];
	struct syntax *call = next_effect(values, full->statements->first);

	if (!syntax_calls(shop, call, "List`1", "AddWithResize") ||
	    !call->method->parameter_count || call->method->is_static)
		return false;
	struct syntax *version = last_effect(values, block, NULL);
	const struct managed_method *add = list_method(shop, call->method->owner, "Add");

	if (!add || add->parameter_count != 1 || add->is_static || full->entry_count != 1 ||
	    !stores_version(values, version, call->first))
		return false;
	call->method = add;
	values_erase(values, version);
	graph_set_jump(values->graph, block, full);
	return true;
}

static bool erase_array_clear(struct values *values, struct syntax *first,
                              const struct syntax *list)
{
	struct syntax *call = next_effect(values, first);
	const struct syntax *items =
		syntax_calls(values->shop, call, "Array", "Clear") && call->first
			? loaded_field(values, call->first, "_items")
			: NULL;

	if (!items || !values_same(values, items->first, list))
		return false;
	values_erase(values, call);
	return true;
}

/* `_version++` and `_size = 0` in either order; then references are cleared, if there were any. */
static bool restore_clear(struct values *values, struct graph_block *block, struct syntax *store)
{
	struct workshop *shop = values->shop;
	const struct syntax *list = store->first->first;
	const struct managed_method *clear = list_method(shop, store->first->field->owner, "Clear");
	struct syntax *first = last_effect(values, block, store);
	struct syntax *last = store;

	if (!stores_version(values, first, list)) {
		first = store;
		last = next_effect(values, store->next);
	}
	if (!clear || clear->is_static || clear->parameter_count ||
	    (last != store && !stores_version(values, last, list)))
		return false;
	struct syntax *call = syntax_call(shop, clear, syntax_copy(shop, list), NULL);

	if (!erase_array_clear(values, last->next, list) && !next_effect(values, last->next))
		for (uint32_t i = 0; block->exit == GRAPH_BRANCH && i < 2; i++)
			if (block->successors[i]->entry_count == 1)
				erase_array_clear(values, block->successors[i]->statements->first,
				                  call->first);
	values_erase(values, first);
	values_replace(values, last, call);
	return true;
}

static bool is_size(struct values *values, const struct syntax *node)
{
	node = value_behind(values, node);
	node = node->kind == SYNTAX_CAST ? node->first : node;
	const struct definition *choice =
		definition_with(values, value_behind(values, node), ORIGIN_CHOICE);
	const struct definition *carried =
		definition_with(values, value_behind(values, node), ORIGIN_CARRIED);

	if (carried)
		choice = definition_of(values, spot_value(carried->home)->variable);
	return loaded_field(values, choice ? spot_value(choice->settings->spot) : node, "_size");
}

/* The indexer's test of its index goes the way of an array's. */
static bool drop_index_check(struct values *values, struct graph_block *block, unsigned arm)
{
	const struct syntax *call = next_effect(values, block->successors[arm]->statements->first);
	const struct syntax *test = value_behind(values, block->value);

	if (!syntax_calls(values->shop, call, "ThrowHelper", "ThrowArgumentOutOfRangeException") ||
	    call->first || access_to_method(values->shop, call->method) ||
	    !syntax_is_comparison(test) ||
	    (!is_size(values, test->first) && !is_size(values, test->first->next)))
		return false;
	graph_set_jump(values->graph, block, block->successors[!arm]);
	return true;
}

static void restore_item(struct values *values, struct syntax *load)
{
	struct workshop *shop = values->shop;

	while (load->kind == SYNTAX_FIELD && load->first)
		load = load->first;
	const struct syntax *items =
		load->kind == SYNTAX_ELEMENT ? loaded_field(values, load->first, "_items") : NULL;
	const struct managed_method *getter =
		items ? list_method(shop, items->field->owner, "get_Item") : NULL;

	if (!getter || getter->is_static || getter->parameter_count != 1 ||
	    getter->result != load->type)
		return;
	struct syntax *call = syntax_call(shop, getter, syntax_copy(shop, items->first),
	                                  syntax_copy(shop, load->first->next));

	call->flags = FLAG_PURE;
	values_replace(values, load, call);
}

bool lists_restore(struct values *values)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < values->graph->count; i++) {
		struct graph_block *block = values->graph->blocks[i];

		SYNTAX_EACH (statement, block->statements) {
			if (syntax_assigned(statement))
				restore_item(values, statement->first->next);
			else if (statement->kind == SYNTAX_ASSIGN &&
			         syntax_is_number(statement->first->next, 0) &&
			         is_list_field(values->shop, statement->first, "_size"))
				has_changed |= restore_clear(values, block, statement);
		}
		for (unsigned arm = 0; arm < 2 && block->exit == GRAPH_BRANCH; arm++)
			has_changed |= restore_add(values, block, arm) ||
			               drop_index_check(values, block, arm);
	}
	return has_changed;
}
