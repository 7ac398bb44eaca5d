/*
 * A handler sees the values that variables had at the throw. In the graph each guard sets them on
 * its way to the handler; C# must set them before the statement that may throw.
 */
#include "code/decompile/handlers/private.h"

/* Whether an assignment on the guard's edge may come before the guard's statement. */
static bool may_hoist(struct graph *graph, struct graph_block *guard,
                      const struct syntax *assignment)
{
	struct workshop *shop = graph->shop;
	const struct variable *variable = syntax_assigned(assignment);
	const struct syntax *thrower = statement_of(guard);
	bool is_result = statement_sets(thrower, variable);

	if (statement_reads(shop, thrower, variable))
		return false;
	if (syntax_assigned(thrower))
		thrower = thrower->first->next;
	if (thrower &&
	    !effects_commute(effects_of(shop, thrower), effects_of(shop, assignment->first->next)))
		return false;
	return is_result || !is_live_at(graph, guard->successors[TO_NEXT], variable);
}

/* The guard moves on to a new atom, and the old one takes the assignment. */
static void hoist_edge(struct graph *graph, struct graph_block *guard, bool *ret_is_hoisted)
{
	const struct graph_block *handler = guard_handler(graph, guard);

	while (handler && guard->successors[TO_HANDLER] != handler) {
		struct graph_block *edge = guard->successors[TO_HANDLER];
		const struct syntax *assignment = statement_of(edge);

		if (assignment && is_live_at(graph, next_of(edge), syntax_assigned(assignment))) {
			if (!may_hoist(graph, guard, assignment))
				return;
			struct graph_block *before = guard;

			guard = block_split(graph, before, &before->statements->first);
			before->statements->first = syntax_copy(graph->shop, assignment);
			*ret_is_hoisted = true;
		}
		guard->successors[TO_HANDLER] = next_of(edge);
	}
}

/* Whether every way to the atom has made its assignment already. */
static bool is_repeated(struct graph *graph, struct graph_block *atom)
{
	struct workshop *shop = graph->shop;
	const struct syntax *assignment = statement_of(atom);
	struct effects effects = effects_of(shop, assignment);
	struct graph_block **found = workshop_new(shop, struct graph_block *, graph->count + 1);
	bool *is_found = workshop_new(shop, bool, graph->count);
	uint32_t count = 0;

	if (effects.reads || effects.variables_read & effects.variables_written &
	                             effects_of(shop, assignment->first->next).variables_read)
		return false;
	found[count++] = atom;
	for (uint32_t i = 0; i < count; i++) {
		if (!found[i]->entry_count)
			return false;
		for (uint32_t n = 0; n < found[i]->entry_count; n++) {
			struct graph_block *source = found[i]->sources[n];
			const struct syntax *statement = statement_of(source);

			workshop_spend(shop, 1);
			if (is_found[source->order] || syntax_equal(shop, statement, assignment))
				continue;
			if (statement &&
			    effects_of(shop, statement).variables_written &
			            (effects.variables_read | effects.variables_written))
				return false;
			is_found[source->order] = true;
			found[count++] = source;
		}
	}
	return true;
}

void guards_hoist(struct graph *graph)
{
	uint32_t count = graph->count;
	struct graph_block **hoisted = workshop_new(graph->shop, struct graph_block *, count);

	for (uint32_t i = 0; i < count; i++) {
		bool is_hoisted = false;

		if (graph->blocks[i]->exit == GRAPH_GUARD)
			hoist_edge(graph, graph->blocks[i], &is_hoisted);
		hoisted[i] = is_hoisted ? graph->blocks[i] : NULL;
	}
	graph_order(graph);
	graph_list_sources(graph);
	for (uint32_t i = count; i--;)
		for (struct graph_block *atom = hoisted[i]; atom && atom->exit == GRAPH_JUMP;
		     atom = next_of(atom))
			if (is_repeated(graph, atom))
				atom->statements->first = NULL;
}
