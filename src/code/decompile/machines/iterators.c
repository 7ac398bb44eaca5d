/*
 * An iterator is its MoveNext in a loop: where that returns in a state above 0, the method yields
 * the current value and starts again, and elsewhere it ends. states.c then finds where each of
 * those ways leads, so it does not matter how the compilers arranged the tests of the state.
 */
#include "code/decompile/machines/machine.h"

static void close_loop(struct machine *machine)
{
	struct workshop *shop = machine->shop;
	struct graph *graph = &machine->graph;
	struct variable *result = variable_new(shop, shop->primitives[TYPE_BOOL]);
	struct graph_block *test = graph_add_block(graph);
	struct graph_block *yield = graph_add_block(graph);
	struct graph_block *end = graph_add_block(graph);
	struct syntax *zero = syntax_constant(shop, machine->state->type, 0);

	result->is_reassigned = true;
	for (uint32_t i = 0; i < graph->count; i++) {
		struct syntax *last = syntax_last(graph->blocks[i]->statements);

		if (!syntax_is(last, SYNTAX_RETURN))
			continue;
		if (!last->first || last->first->type != result->type)
			workshop_give_up(shop);
		syntax_replace(last,
		               syntax_assign(shop, syntax_variable(shop, result), last->first));
		graph_set_jump(graph, graph->blocks[i], test);
	}
	graph_set_exit(graph, test, GRAPH_BRANCH, 2);
	test->value = syntax_operation(shop, OPERATOR_GREATER,
	                               syntax_variable(shop, machine->state), zero);
	test->successors[0] = yield;
	test->successors[1] = end;
	syntax_append(yield->statements, expectation_new(shop, syntax_variable(shop, result)));
	syntax_append(yield->statements, syntax_new(shop, SYNTAX_YIELD, shop->primitives[TYPE_VOID],
	                                            syntax_variable(shop, machine->current), NULL));
	graph_set_jump(graph, yield, graph->entry);
	syntax_append(end->statements,
	              expectation_new(shop, syntax_not(shop, syntax_variable(shop, result))));
	syntax_append(end->statements, syntax_new(shop, SYNTAX_RETURN, NULL, NULL, NULL));
	machine_set_start(machine, 0);
}

void iterator_restore(struct machine *machine)
{
	struct graph *graph = &machine->graph;
	bool has_finally = finally_prepare(machine);

	close_loop(machine);
	graph_take_copies(graph);
	states_resolve(graph, machine->state);
	expectations_check(graph, false);
	if (has_finally)
		finally_restore(machine);
	graph_drop_idle_variables(graph);
}
