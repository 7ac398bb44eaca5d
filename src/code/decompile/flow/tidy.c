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

	if (block->exit == GRAPH_SWITCH && syntax_is_variable(test, variable) &&
	    variable->type->form == HELD_INTEGER) {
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

bool graph_take_copies(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	bool has_copies = false;

	graph_count(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		has_copies |= copies_take(shop, graph->blocks[i]->statements);
	for (uint32_t i = 0; has_copies && i < graph->count; i++) {
		copies_put(shop, graph->blocks[i]->statements);
		if (graph->blocks[i]->value)
			copies_put(shop, graph->blocks[i]->value);
	}
	return has_copies;
}

bool graph_fold_temporaries(struct graph *graph)
{
	bool has_changed = graph_take_copies(graph);

	if (has_changed)
		graph_count(graph);
	for (uint32_t i = graph->count; i--;)
		has_changed |= temporaries_fold(graph->shop, graph->blocks[i]->statements,
		                                graph->blocks[i]->value);
	return has_changed;
}

/* A variable's `mark` says that something needs it. */
static void mark_needed(struct workshop *shop, const struct syntax *node)
{
	if (node->kind == SYNTAX_VARIABLE)
		node->variable->mark = true;
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		mark_needed(shop, child);
	workshop_leave(shop);
}

static bool is_idle(struct workshop *shop, const struct syntax *statement)
{
	const struct variable *variable = syntax_assigned(statement);

	return variable && !variable->mark && variable->role == VARIABLE_LOCAL &&
	       !effects_are_visible(effects_of(shop, statement->first->next));
}

/* A counter that only a bounds check read still reads itself. */
bool graph_drop_idle_variables(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct syntax **idle = NULL;
	size_t count = 0;

	for (size_t i = 0; i < shop->variables.count; i++)
		shop->variables.items[i]->mark = false;
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			count++;
	idle = workshop_new(shop, struct syntax *, count);
	count = 0;
	for (uint32_t i = 0; i < graph->count; i++) {
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (is_idle(shop, statement))
				idle[count++] = statement;
			else
				mark_needed(shop, statement);
		if (graph->blocks[i]->value)
			mark_needed(shop, graph->blocks[i]->value);
	}
	for (size_t before = SIZE_MAX; count < before;) {
		workshop_spend(shop, (int64_t)count / 4);
		before = count;
		for (size_t i = count; i--;)
			if (syntax_assigned(idle[i])->mark) {
				mark_needed(shop, idle[i]);
				idle[i] = idle[--count];
			}
	}
	for (uint32_t i = 0; count && i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;)
			if (syntax_assigned(*link) && !syntax_assigned(*link)->mark)
				*link = (*link)->next;
			else
				link = &(*link)->next;
	return count;
}
