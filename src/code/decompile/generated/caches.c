/*
 * `if (cache == null) cache = new Action(...)` is how a lambda that captures nothing new is made
 * only once. The test is taken to hold, and the field becomes a local that later passes fold.
 */
#include "code/decompile/generated/support.h"

#include "game/types/definition.h"

enum {
	TEST_DISTANCE_LIMIT = 24 /* in blocks, from a store back to its test */
};

struct cache {
	uint32_t row;
	struct variable *variable;
	bool stays; /* it is also set in another way */
	struct cache *next;
};

static bool is_cache(const struct workshop *shop, const struct syntax *node)
{
	static const char *const prefixes[] = { "<>9__", "<>f__am$cache", "<>f__mg$cache",
		                                "CS$<>9__CachedAnonymousMethodDelegate" };

	if (node->kind != SYNTAX_FIELD || node->type->form != HELD_OBJECT)
		return false;
	struct span name = name_of_field(shop, node->field);
	bool is_named = !node->first && span_starts_with(name_tail(name), "__") &&
	                span_starts_with(name_of_type(shop, node->field->owner), "<>O");

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		is_named |= span_starts_with(name, prefixes[i]);
	return is_named &&
	       definition_kind(shop->game, managed_definition(node->type)) == DEFINITION_DELEGATE;
}

static struct cache *find(struct workshop *shop, struct cache *cache, uint32_t row)
{
	for (; cache && cache->row != row; cache = cache->next)
		workshop_spend(shop, 1);
	return cache;
}

static bool holds(const struct graph_block *block, const struct syntax *value, uint32_t row)
{
	for (const struct syntax *statement = block ? block->statements->first : NULL;
	     statement && value->kind == SYNTAX_VARIABLE; statement = statement->next)
		if (syntax_assigned(statement) == value->variable)
			value = syntax_bare(statement->first->next);
	return value->kind == SYNTAX_FIELD && value->field->row == row;
}

/* Where the block goes if the cache is empty; NULL unless it tests that. */
static struct graph_block *way_if_empty(struct workshop *shop, const struct graph_block *block,
                                        uint32_t row)
{
	const struct syntax *test = block->value;
	const struct graph_block *reader = block;

	if (block->exit != GRAPH_BRANCH || !syntax_is_comparison(test) ||
	    test->op > OPERATOR_NOT_EQUAL || !syntax_is_number(syntax_bare(test->first->next), 0))
		return NULL;
	for (unsigned hops = 0; reader && hops < TEST_DISTANCE_LIMIT; hops++) {
		workshop_spend(shop, syntax_size(reader->statements, UINT16_MAX));
		if (holds(reader, syntax_bare(test->first), row))
			return block->successors[test->op == OPERATOR_NOT_EQUAL];
		reader = reader->dominator;
	}
	return NULL;
}

static bool cut_test(struct graph *graph, struct graph_block *store, uint32_t row)
{
	struct graph_block *test = store->dominator;

	for (unsigned hops = 0; test && hops < TEST_DISTANCE_LIMIT; hops++) {
		struct graph_block *way = way_if_empty(graph->shop, test, row);

		if (way && graph_dominates(way, store)) {
			graph_set_jump(graph, test, way);
			return true;
		}
		test = test->dominator;
	}
	return false;
}

static bool make_local(struct workshop *shop, struct syntax *node, void *caches)
{
	const struct cache *cache =
		node->kind == SYNTAX_FIELD ? find(shop, caches, node->field->row) : NULL;

	if (cache && !cache->stays && !effects_are_visible(effects_of(shop, node)))
		syntax_replace(node, syntax_variable(shop, cache->variable));
	return true;
}

void caches_remove(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct cache *caches = NULL;

	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (store, graph->blocks[i]->statements) {
			if (store->kind != SYNTAX_ASSIGN || !is_cache(shop, store->first))
				continue;
			uint32_t row = store->first->field->row;
			struct cache *cache = find(shop, caches, row);

			if (!cache) {
				cache = workshop_new(shop, struct cache, 1);
				*cache =
					(struct cache){ row, variable_new(shop, store->first->type),
					                .next = caches };
				cache->variable->is_reassigned = true;
				caches = cache;
			}
			cache->stays |= !cut_test(graph, graph->blocks[i], row);
		}
	if (!caches)
		return;
	graph_order(graph);
	visit_graph(graph, make_local, caches);
}
