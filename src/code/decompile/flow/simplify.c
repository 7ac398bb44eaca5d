/* The order of the passes over a graph. */
#include "code/decompile/flow/liveness.h"
#include "code/decompile/rules/rules.h"

enum {
	ROUND_LIMIT = 40
};

static bool simplify_expressions(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		has_changed |=
			rules_apply_to_expressions(graph->shop, graph->blocks[i]->statements);
		if (graph->blocks[i]->value)
			has_changed |=
				rules_apply_to_expressions(graph->shop, graph->blocks[i]->value);
	}
	return has_changed;
}

/* Each of these may hide something from those before it, so it waits until they are done. */
static bool undo_optimisation(struct graph *graph)
{
	struct liveness liveness = liveness_of_reassigned(graph);

	liveness_solve(&liveness);
	if (graph_shorten_lives(&liveness) || graph_undo_reloads(&liveness))
		return true;
	if (graph->count == 1)
		return false;
	graph_list_sources(graph);
	return graph_merge_heads(graph) || graph_merge_starts(graph) || graph_merge_tails(graph) ||
	       graph_unrotate_loops(&liveness) || graph_split_tails(&liveness) ||
	       graph_preset_results(&liveness);
}

void graph_recover_tests(struct graph *graph)
{
	graph_take_copies(graph);
	graph_tidy(graph);
	if (graph->count > 1 && graph_drop_idle_variables(graph))
		graph_tidy(graph);
	graph_merge_starts(graph);
	graph_find_counters(graph);
	graph_find_switches(graph);
	graph->stage = GRAPH_FOLDED;
}

void graph_simplify(struct graph *graph)
{
	bool has_changed = true;

	if (graph->stage == GRAPH_TRANSLATED)
		graph_recover_tests(graph);
	for (unsigned round = 0; has_changed && round < ROUND_LIMIT; round++) {
		has_changed = graph_tidy(graph);
		has_changed |= graph_fold_temporaries(graph);
		has_changed |= graph_merge_conditions(graph);
		if (!has_changed)
			has_changed = simplify_expressions(graph) ||
			              (graph->stage == GRAPH_COALESCED && undo_optimisation(graph));
	}
}
