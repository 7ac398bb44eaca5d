#include "code/decompile/flow/liveness.h"

enum {
	VARIABLE_LIMIT = 2048
};

struct liveness liveness_new(struct graph *graph)
{
	struct workshop *shop = graph->shop;

	for (size_t i = 0; i < shop->variables.count; i++)
		shop->variables.items[i]->mark = 0;
	return (struct liveness){ .graph = graph };
}

void liveness_follow(struct liveness *liveness, struct variable *variable)
{
	struct workshop *shop = liveness->graph->shop;

	if (variable->mark || liveness->count == VARIABLE_LIMIT)
		return;
	if (!liveness->variables)
		liveness->variables = workshop_new(shop, struct variable *,
		                                   MINIMUM(shop->variables.count, VARIABLE_LIMIT));
	liveness->variables[liveness->count++] = variable;
	variable->mark = liveness->count;
}

static void note_references(struct workshop *shop, const struct syntax *node, bool *is_exposed)
{
	if (node->kind == SYNTAX_REFERENCE && syntax_root(node->first))
		is_exposed[syntax_root(node->first)->number] = true;
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->first)
			note_references(shop, child, is_exposed);
	workshop_leave(shop);
}

static bool *find_exposed(struct graph *graph)
{
	bool *is_exposed = workshop_new(graph->shop, bool, graph->shop->variables.count);

	for (uint32_t i = 0; i < graph->count; i++) {
		note_references(graph->shop, graph->blocks[i]->statements, is_exposed);
		if (graph->blocks[i]->value)
			note_references(graph->shop, graph->blocks[i]->value, is_exposed);
	}
	return is_exposed;
}

struct liveness liveness_of_reassigned(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct liveness liveness = liveness_new(graph);
	bool *is_exposed = NULL;

	graph_count(graph);
	for (size_t i = 0; i < shop->variables.count; i++) {
		struct variable *variable = shop->variables.items[i];

		if (variable->role == VARIABLE_THIS ||
		    variable->writes <= (variable->role == VARIABLE_LOCAL))
			continue;
		if (!is_exposed)
			is_exposed = find_exposed(graph);
		if (!is_exposed[i])
			liveness_follow(&liveness, variable);
	}
	return liveness;
}

void liveness_unite(const struct liveness *liveness, uint64_t *set, const uint64_t *other)
{
	for (uint32_t i = 0; i < liveness->words; i++)
		set[i] |= other[i];
}

void liveness_start_after(struct liveness *liveness, const struct graph_block *block)
{
	workshop_spend(liveness->graph->shop,
	               (int64_t)(1 + block->successor_count) * (1 + liveness->words / 4));
	memset(liveness->live, 0, liveness->words * sizeof(*liveness->live));
	for (uint32_t i = 0; i < block->successor_count; i++)
		liveness_unite(liveness, liveness->live,
		               liveness->at_start +
		                       (size_t)block->successors[i]->order * liveness->words);
}

static bool is_written_whole(const struct syntax *node)
{
	return syntax_assigned(node) || (node->kind == SYNTAX_REFERENCE && node->flags & FLAG_OUT &&
	                                 node->first->kind == SYNTAX_VARIABLE);
}

static void note_reads(struct liveness *liveness, const struct syntax *node)
{
	if (node->kind == SYNTAX_VARIABLE)
		liveness_put(liveness->live, node->variable, true);
	workshop_enter(liveness->graph->shop);
	SYNTAX_EACH (child, node)
		if (child != node->first || !is_written_whole(node))
			note_reads(liveness, child);
	workshop_leave(liveness->graph->shop);
}

void liveness_step_back(struct liveness *liveness, const struct syntax *statement)
{
	if (syntax_assigned(statement))
		liveness_put(liveness->live, syntax_assigned(statement), false);
	note_reads(liveness, statement);
}

/* Finds what a block reads before it sets it, and what it sets. */
static void summarise(struct liveness *liveness, const struct graph_block *block, uint64_t *read,
                      uint64_t *set)
{
	uint32_t count;
	struct syntax **statements =
		syntax_children(liveness->graph->shop, block->statements, &count);

	liveness->live = read;
	if (block->value)
		liveness_step_back(liveness, block->value);
	while (count--) {
		liveness_step_back(liveness, statements[count]);
		if (syntax_assigned(statements[count]))
			liveness_put(set, syntax_assigned(statements[count]), true);
	}
}

bool liveness_solve(struct liveness *liveness)
{
	struct graph *graph = liveness->graph;
	size_t words = liveness->words = (liveness->count + 63) / 64;

	if (!words)
		return false;
	uint64_t *set = workshop_new(graph->shop, uint64_t, graph->count * words);

	liveness->at_start = workshop_new(graph->shop, uint64_t, graph->count * words);
	for (uint32_t i = 0; i < graph->count; i++)
		summarise(liveness, graph->blocks[i], liveness->at_start + i * words,
		          set + i * words);
	liveness->live = workshop_new(graph->shop, uint64_t, words);
	for (bool must_repeat = true; must_repeat;) {
		must_repeat = false;
		for (uint32_t i = graph->count; i--;) {
			uint64_t *at_start = liveness->at_start + i * words;

			liveness_start_after(liveness, graph->blocks[i]);
			for (size_t n = 0; n < words; n++) {
				uint64_t more =
					liveness->live[n] & ~set[i * words + n] & ~at_start[n];

				must_repeat |= more && graph->blocks[i]->is_loop_head;
				at_start[n] |= more;
			}
		}
	}
	return true;
}
