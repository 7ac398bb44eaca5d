/* Branches that were one expression: `&&`, `||` and `?:`. */
#include "code/decompile/flow/graph.h"

enum {
	/* Nodes in a condition, and in the two values of a `?:`, that still read well on a line. */
	CONDITION_SIZE_LIMIT = 200,
	CHOICE_SIZE_LIMIT = 16,
};

static bool is_mere_test(const struct graph_block *block)
{
	return block->exit == GRAPH_BRANCH && block->entry_count == 1 && !block->statements->first;
}

static bool fit_together(const struct syntax *one, const struct syntax *other)
{
	return syntax_size(one, CONDITION_SIZE_LIMIT) + syntax_size(other, CONDITION_SIZE_LIMIT) <
	       CONDITION_SIZE_LIMIT;
}

/* Each arm has a test of its own that chooses between the same two places. */
static bool merge_tests(struct graph *graph, struct graph_block *block)
{
	struct graph_block *then = block->successors[0];
	struct graph_block *otherwise = block->successors[1];

	if (!is_mere_test(then) || !is_mere_test(otherwise) ||
	    !fit_together(then->value, otherwise->value))
		return false;
	bool is_turned = then->successors[0] != otherwise->successors[0];

	if (then->successors[0] != otherwise->successors[is_turned] ||
	    then->successors[1] != otherwise->successors[!is_turned])
		return false;
	block->value = syntax_conditional(graph->shop, block->value, then->value,
	                                  is_turned ? syntax_not(graph->shop, otherwise->value)
	                                            : otherwise->value);
	for (unsigned side = 0; side <= 1; side++)
		(block->successors[side] = then->successors[side])->entry_count--;
	then->exit = otherwise->exit = GRAPH_END;
	return true;
}

static bool merge_branches(struct graph *graph, struct graph_block *block, unsigned side)
{
	struct workshop *shop = graph->shop;
	struct graph_block *inner = block->successors[side];
	struct graph_block *shared = block->successors[!side];

	if (!is_mere_test(inner) || !fit_together(block->value, inner->value))
		return false;
	bool is_turned = !graph_are_alike(graph, inner->successors[!side], shared);
	struct graph_block *twin = inner->successors[!side ^ is_turned];

	if (is_turned && !graph_are_alike(graph, twin, shared))
		return false;
	/* Of two that are alike, the one that others lead to as well stays. */
	if (twin->entry_count > shared->entry_count) {
		block->successors[!side] = twin;
		twin = shared;
	}
	struct syntax *second = is_turned ? syntax_not(shop, inner->value) : inner->value;

	block->value = syntax_operation(shop, side ? OPERATOR_OR_ELSE : OPERATOR_AND_ALSO,
	                                block->value, second);
	block->successors[side] = inner->successors[side ^ is_turned];
	twin->entry_count--;
	inner->exit = GRAPH_END;
	return true;
}

static struct syntax *only_assignment(const struct graph_block *block)
{
	struct syntax *statement = syntax_only(block->statements);

	return block->exit == GRAPH_JUMP && block->entry_count == 1 && syntax_assigned(statement)
	               ? statement
	               : NULL;
}

static bool reads_well(const struct syntax *one, const struct syntax *other)
{
	if (one->type->code == TYPE_BOOL &&
	    (one->kind == SYNTAX_CONSTANT || other->kind == SYNTAX_CONSTANT))
		return fit_together(one, other);
	return one->type->code != TYPE_BYREF &&
	       syntax_size(one, CHOICE_SIZE_LIMIT) + syntax_size(other, CHOICE_SIZE_LIMIT) <=
	               CHOICE_SIZE_LIMIT;
}

static bool merge_choice(struct graph *graph, struct graph_block *block)
{
	struct syntax *then = only_assignment(block->successors[0]);
	struct syntax *otherwise = only_assignment(block->successors[1]);

	if (!then || !otherwise || syntax_assigned(then) != syntax_assigned(otherwise) ||
	    block->successors[0]->successors[0] != block->successors[1]->successors[0] ||
	    !reads_well(then->first->next, otherwise->first->next))
		return false;
	struct graph_block *end = block->successors[0]->successors[0];
	struct syntax *choice = syntax_conditional(graph->shop, block->value, then->first->next,
	                                           otherwise->first->next);

	syntax_append(block->statements, syntax_assign(graph->shop, then->first, choice));
	graph_set_jump(graph, block, end);
	end->entry_count--;
	return true;
}

bool graph_merge_conditions(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = graph->count; i--;) {
		struct graph_block *block = graph->blocks[i];

		while (block->exit == GRAPH_BRANCH &&
		       block->successors[0] != block->successors[1] &&
		       (merge_branches(graph, block, 0) || merge_branches(graph, block, 1) ||
		        merge_choice(graph, block) || merge_tests(graph, block)))
			has_changed = true;
	}
	if (has_changed)
		graph_order(graph);
	return has_changed;
}
