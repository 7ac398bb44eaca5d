/*
 * An iterator is its MoveNext in a loop: where that returns in a state above 0, the method yields
 * the current value and starts again, and elsewhere it ends. states.c then finds where each of
 * those ways leads, so it does not matter how the compilers arranged the tests of the state.
 */
#include "code/decompile/machines/machine.h"

#include "code/decompile/syntax/numbers.h"

static const char expectation[] = "expect";

/* It stays until the constants are known, and then shows that MoveNext returned what was assumed.
 */
static struct syntax *expect(struct workshop *shop, struct syntax *condition)
{
	struct syntax *mark = syntax_named(shop, SYNTAX_RAW, expectation,
	                                   shop->primitives[TYPE_VOID], condition, NULL);

	mark->flags = FLAG_PURE;
	return mark;
}

static void check_expectations(struct graph *graph)
{
	struct probe probe = { .shop = graph->shop };
	struct course course;

	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;) {
			if ((*link)->kind != SYNTAX_RAW || (*link)->text != expectation)
				link = &(*link)->next;
			else if (syntax_evaluate(&probe, (*link)->first, &course) && !course.value)
				workshop_give_up(graph->shop);
			else
				*link = (*link)->next;
		}
}

static void close_loop(struct machine *machine)
{
	struct workshop *shop = machine->shop;
	struct graph *graph = &machine->graph;
	struct variable *result = variable_new(shop, shop->primitives[TYPE_BOOL]);
	struct graph_block *start = graph_add_block(graph);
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
	syntax_append(start->statements, syntax_assign(shop, syntax_variable(shop, machine->state),
	                                               syntax_copy(shop, zero)));
	graph_set_jump(graph, start, graph->entry);
	graph_set_exit(graph, test, GRAPH_BRANCH, 2);
	test->value = syntax_operation(shop, OPERATOR_GREATER,
	                               syntax_variable(shop, machine->state), zero);
	test->successors[0] = yield;
	test->successors[1] = end;
	syntax_append(yield->statements, expect(shop, syntax_variable(shop, result)));
	syntax_append(yield->statements, syntax_new(shop, SYNTAX_YIELD, shop->primitives[TYPE_VOID],
	                                            syntax_variable(shop, machine->current), NULL));
	graph_set_jump(graph, yield, graph->entry);
	syntax_append(end->statements,
	              expect(shop, syntax_not(shop, syntax_variable(shop, result))));
	syntax_append(end->statements, syntax_new(shop, SYNTAX_RETURN, NULL, NULL, NULL));
	graph->entry = start;
	graph_order(graph);
}

static bool has_finally(const struct machine *machine)
{
	const struct metadata *metadata = machine->shop->game->metadata;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, machine->row); i++)
		if (span_find(member_name(metadata, MEMBER_METHOD,
		                          member_at(metadata, MEMBER_METHOD, machine->row, i)),
		              span_of("__Finally")) != SIZE_MAX)
			return true;
	return false;
}

void iterator_restore(struct machine *machine)
{
	struct graph *graph = &machine->graph;

	if (has_finally(machine))
		workshop_give_up(machine->shop);
	close_loop(machine);
	graph_take_copies(graph);
	states_resolve(graph, machine->state);
	check_expectations(graph);
	graph_drop_idle_variables(graph);
}
