/* Takes needless blocks and edges out of a graph. */
#include "code/decompile/flow/graph.h"
#include "code/decompile/rules/rules.h"

static bool is_empty_jump(const struct graph_block *block)
{
	return block->exit == GRAPH_JUMP && !block->statements->first;
}

/* A loop of nothing but empty blocks keeps its head. */
static struct graph_block *destination(struct graph *graph, struct graph_block *block)
{
	struct graph_block *goal = block;

	for (uint32_t hops = 0; is_empty_jump(goal); hops++) {
		if (hops == graph->count)
			return block;
		workshop_spend(graph->shop, 1);
		goal = goal->successors[0];
	}
	while (block != goal) {
		struct graph_block *next = block->successors[0];

		block->successors[0] = goal;
		block = next;
	}
	return goal;
}

/* The successor that is taken if `variable` is `known`; NULL if that does not decide it. */
static struct graph_block *successor_for(const struct graph_block *block,
                                         const struct variable *variable,
                                         const struct syntax *known)
{
	const struct syntax *test = block->value;
	bool is_negated = syntax_is_operator(test, OPERATOR_NOT);

	if (block->exit == GRAPH_SWITCH && syntax_is_variable(test, variable)) {
		uint32_t i = 0;

		while (i + 1 < block->successor_count && block->cases[i]->number != known->number)
			i++;
		return block->successors[i];
	}
	if (block->exit != GRAPH_BRANCH)
		return NULL;
	if (syntax_is_variable(is_negated ? test->first : test, variable))
		return block->successors[!known->number != is_negated];
	if (!syntax_is_comparison(test) || test->op > OPERATOR_NOT_EQUAL ||
	    !syntax_is_variable(test->first, variable) ||
	    test->first->next->kind != SYNTAX_CONSTANT || variable->type->form == HELD_REAL)
		return NULL;
	return block->successors[(test->first->next->number == known->number) !=
	                         (test->op == OPERATOR_EQUAL)];
}

/* A block that sets a variable, and goes to a test of it, knows where that leads. */
static bool thread_jump(struct graph_block *block)
{
	struct graph_block *test = block->exit == GRAPH_JUMP ? block->successors[0] : NULL;
	struct graph_block *goal = NULL;

	if (!test || test->statements->first || !test->value || test->is_loop_head)
		return false;
	SYNTAX_EACH (statement, block->statements) {
		const struct variable *variable = syntax_assigned(statement);
		struct graph_block *next =
			variable && statement->first->next->kind == SYNTAX_CONSTANT
				? successor_for(test, variable, statement->first->next)
				: NULL;

		if (next || !variable ||
		    (goal && successor_for(test, variable, &(struct syntax){ 0 })))
			goal = next;
	}
	if (goal)
		block->successors[0] = goal;
	return goal;
}

static bool simplify_exit(struct graph *graph, struct graph_block *block)
{
	bool has_changed = false;
	bool is_one_way = true;

	for (uint32_t i = 0; i < block->successor_count; i++) {
		struct graph_block *goal = destination(graph, block->successors[i]);

		has_changed |= goal != block->successors[i];
		block->successors[i] = goal;
		is_one_way &= goal == block->successors[0];
	}
	if (block->exit == GRAPH_BRANCH && block->value->kind == SYNTAX_CONSTANT) {
		graph_set_jump(graph, block, block->successors[!block->value->number]);
		return true;
	}
	if (!block->value || !is_one_way)
		return thread_jump(block) || has_changed;
	struct syntax *unused =
		syntax_variable(graph->shop, variable_new(graph->shop, block->value->type));

	syntax_append(block->statements, syntax_assign(graph->shop, unused, block->value));
	graph_set_jump(graph, block, block->successors[0]);
	return true;
}

static bool join_runs(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		struct syntax **end = &block->statements->first;

		while (block->exit == GRAPH_JUMP && block->successors[0]->entry_count == 1) {
			struct graph_block *next = block->successors[0];

			while (*end)
				end = &(*end)->next;
			*end = next->statements->first;
			block->exit = next->exit;
			block->value = next->value;
			block->successors = next->successors;
			block->successor_count = next->successor_count;
			block->cases = next->cases;
			next->exit = GRAPH_END;
			has_changed = true;
		}
	}
	return has_changed;
}

bool graph_tidy(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = graph->count; i--;)
		has_changed |= simplify_exit(graph, graph->blocks[i]);
	if (has_changed)
		graph_order(graph);
	if (!join_runs(graph))
		return has_changed;
	graph_order(graph);
	return true;
}

bool graph_fold_temporaries(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	bool has_copies = false;
	bool has_changed = false;

	graph_count(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		has_copies |= copies_take(shop, graph->blocks[i]->statements);
	for (uint32_t i = 0; has_copies && i < graph->count; i++) {
		copies_put(shop, graph->blocks[i]->statements);
		if (graph->blocks[i]->value)
			copies_put(shop, graph->blocks[i]->value);
	}
	if (has_copies)
		graph_count(graph);
	for (uint32_t i = graph->count; i--;)
		has_changed |= temporaries_fold(shop, graph->blocks[i]->statements,
		                                graph->blocks[i]->value);
	return has_changed || has_copies;
}

/* `result = x; goto end; end: return result;` was `return x;`. */
bool graph_copy_endings(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		struct syntax *ending = block->exit == GRAPH_JUMP
		                                ? syntax_only(block->successors[0]->statements)
		                                : NULL;
		struct syntax *last = syntax_last(block->statements);

		if (!syntax_is(ending, SYNTAX_RETURN) || !ending->first || !syntax_assigned(last) ||
		    !syntax_is_variable(ending->first, syntax_assigned(last)))
			continue;
		syntax_replace(last, syntax_new(graph->shop, SYNTAX_RETURN, NULL, last->first->next,
		                                NULL));
		block->exit = GRAPH_END;
		block->successor_count = 0;
		has_changed = true;
	}
	if (has_changed)
		graph_order(graph);
	return has_changed;
}
