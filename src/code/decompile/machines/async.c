/*
 * An async method hands its result, or what it throws, to a builder. Once the method has waited,
 * the builder has a task or a promise, so code of the builder that was copied in is read for that
 * case.
 */
#include "code/decompile/machines/machine.h"

enum {
	HOP_LIMIT = 16
};

static bool calls_builder(struct workshop *shop, const struct taint *builder,
                          const struct syntax *statement)
{
	return statement_acts(shop, statement) && statement->kind != SYNTAX_RETURN &&
	       taint_reaches(builder, statement);
}

static void take_ways_with_task(struct graph *graph, struct taint *builder)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		SYNTAX_EACH (statement, block->statements)
			taint_spread(builder, statement);
		if (taint_way_if_set(builder, block))
			graph_set_jump(graph, block, taint_way_if_set(builder, block));
	}
	graph_order(graph);
}

/* The handler around all of MoveNext. A test of the exception's type comes first. */
static bool gives_exception(struct workshop *shop, const struct taint *builder,
                            const struct graph_block *block, unsigned hops)
{
	SYNTAX_EACH (statement, block->statements)
		if (statement_acts(shop, statement))
			return syntax_calls(shop, statement, NULL, "SetException") &&
			       taint_reaches(builder, statement);
	for (uint32_t i = block->exit == GRAPH_GUARD; hops && i < block->successor_count; i++)
		if (gives_exception(shop, builder, block->successors[i],
		                    block->successor_count > 1 ? hops / 2 : hops - 1))
			return true;
	return false;
}

static void drop_outer_handlers(struct graph *graph, const struct taint *builder)
{
	for (uint32_t i = 0; i < graph->count; i++)
		if (is_catch(statement_of(graph->blocks[i])) &&
		    gives_exception(graph->shop, builder, graph->blocks[i], HOP_LIMIT))
			handler_make_idle(graph, graph->blocks[i]);
	graph_order(graph);
	handlers_drop_idle(graph);
}

/* What is left of the builder's calls ends the method, which the state must confirm. */
static void restore_return(struct machine *machine, const struct taint *builder,
                           struct graph_block *block)
{
	struct workshop *shop = machine->shop;
	struct syntax *last = block->statements->first;
	struct syntax *value = NULL;

	while (last && last->kind != SYNTAX_RETURN && !calls_builder(shop, builder, last))
		last = last->next;
	if (!last)
		return;
	if (machine->result->form != HELD_VOID) {
		if (!syntax_calls(shop, last, NULL, "SetResult") || last->method->parameter_count != 1)
			workshop_give_up(shop);
		value = syntax_take(shop, syntax_last(last));
		machine->result = value->type;
	}
	if (syntax_calls(shop, last, NULL, "SetException"))
		workshop_give_up(shop);
	struct syntax *ended = syntax_operation(
		shop, OPERATOR_EQUAL, syntax_variable(shop, machine->state),
		syntax_constant(shop, machine->state->type, (uint32_t)(machine->is_from_mcs ? -1 : -2)));

	syntax_replace(last, expectation_new(shop, ended));
	last->next = syntax_new(shop, SYNTAX_RETURN, NULL, value, NULL);
	block_end_with(&machine->graph, block, last->next);
}

void async_restore(struct machine *machine)
{
	struct workshop *shop = machine->shop;
	struct graph *graph = &machine->graph;
	struct taint builder = taint_new(shop);
	const struct managed_list *results = machine->builder->type->arguments;

	if (results)
		machine->result = results->items[0];
	taint_add(&builder, machine->builder);
	take_ways_with_task(graph, &builder);
	drop_outer_handlers(graph, &builder);
	awaits_suspend(machine, &builder);

	for (uint32_t i = 0; i < graph->count; i++)
		restore_return(machine, &builder, graph->blocks[i]);
	machine_set_start(machine, machine->is_from_mcs ? 0 : -1);
	states_resolve(graph, machine->state);
	expectations_check(graph, true);
	awaits_resume(machine);
}
