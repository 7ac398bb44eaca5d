/*
 * An async method hands its result, or what it throws, to a builder. Once the method has waited,
 * the builder has a task or a promise, so code of the builder that was copied in is read for that
 * case.
 */
#include "code/decompile/machines/machine.h"

enum {
	HOP_LIMIT = 32 /* each branch halves what is left */
};

/* A note with the state at a `return` that has not called the builder. */
static const char bare_return[] = "return";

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

/* Whether the next thing that is done is to hand an exception to the builder. */
static bool gives_exception(struct workshop *shop, const struct taint *builder,
                            const struct graph_block *block, bool is_in_builder, unsigned hops)
{
	SYNTAX_EACH (statement, block->statements) {
		if (!statement_acts(shop, statement))
			continue;
		is_in_builder |= taint_reaches(builder, statement);
		if (!is_in_builder)
			return false;
		if (syntax_calls(shop, statement, NULL, "SetException") ||
		    syntax_calls(shop, statement, NULL, "PublishUnobservedTaskException"))
			return true;
	}
	for (uint32_t i = block->exit == GRAPH_GUARD;
	     hops && block->exit != GRAPH_SWITCH && i < block->successor_count; i++)
		if (gives_exception(shop, builder, block->successors[i], is_in_builder,
		                    block->exit == GRAPH_BRANCH ? hops / 2 : hops - 1))
			return true;
	return false;
}

static void drop_outer_handlers(struct graph *graph, const struct taint *builder)
{
	for (uint32_t i = 0; i < graph->count; i++)
		if (is_catch(statement_of(graph->blocks[i])) &&
		    gives_exception(graph->shop, builder, graph->blocks[i], false, HOP_LIMIT))
			handler_make_idle(graph, graph->blocks[i]);
	graph_order(graph);
	handlers_drop_idle(graph);
}

static uint32_t final_state(const struct machine *machine)
{
	return (uint32_t)(machine->is_from_mcs ? -1 : -2);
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
	struct graph_block rest = *block;
	bool has_value = machine->result->form != HELD_VOID;
	struct syntax *ended =
		syntax_operation(shop, OPERATOR_EQUAL, syntax_variable(shop, machine->state),
	                         syntax_constant(shop, machine->state->type, final_state(machine)));

	rest.statements = &(struct syntax){ .kind = SYNTAX_BLOCK, .first = last };
	if (last->kind == SYNTAX_RETURN) {
		syntax_insert_before(
			shop, last,
			note_new(shop, bare_return, syntax_variable(shop, machine->state)));
		return;
	}
	if (has_value && syntax_calls(shop, last, NULL, "SetResult") &&
	    last->method->parameter_count == 1)
		value = syntax_take(shop, syntax_last(last));
	else if (has_value || gives_exception(shop, builder, &rest, false, HOP_LIMIT))
		ended = syntax_truth(shop, false); /* so no way may be left that leads here */
	syntax_replace(last, expectation_new(shop, ended));
	last->next = syntax_new(shop, SYNTAX_RETURN, NULL, value, NULL);
	block_end_with(&machine->graph, block, last->next);
}

/* Whether it returns while the method is still running. Takes the note out. */
static bool returns_too_early(const struct machine *machine, struct graph_block *block)
{
	struct syntax **link = &block->statements->first;

	while (*link && !syntax_is_raw(*link, bare_return))
		link = &(*link)->next;
	if (!*link)
		return false;
	const struct syntax *state = (*link)->first;

	*link = (*link)->next;
	if (state->kind != SYNTAX_CONSTANT ||
	    (state->number == final_state(machine) && machine->result->form != HELD_VOID))
		workshop_give_up(machine->shop);
	return state->number != final_state(machine);
}

/*
 * The code after a `finally` asks where it was going, and one answer was a suspension's return. No
 * way gives that answer any more. A block's `mark` says that it leads only there.
 */
static void drop_early_returns(struct machine *machine)
{
	struct graph *graph = &machine->graph;

	for (uint32_t i = 0; i < graph->count; i++)
		graph->blocks[i]->mark = returns_too_early(machine, graph->blocks[i]);
	for (uint32_t i = graph->count; i--;) {
		struct graph_block *block = graph->blocks[i];
		struct graph_block *other = NULL;

		for (uint32_t n = block->exit == GRAPH_GUARD; n < block->successor_count; n++)
			other = block->successors[n]->mark ? other : block->successors[n];
		block->mark |= block->successor_count && !other;
		for (uint32_t n = 0; other && n < block->successor_count; n++)
			if (block->successors[n]->mark)
				block->successors[n] = other;
		SYNTAX_EACH (statement, block->statements)
			if (block->mark && statement->kind != SYNTAX_RETURN &&
			    statement_acts(machine->shop, statement))
				workshop_give_up(machine->shop);
	}
	if (graph->entry->mark)
		workshop_give_up(machine->shop);
	graph_order(graph);
}

/* Those of the awaiters' calls that are gone. */
static void drop_loose_guards(struct graph *graph)
{
	graph_tidy(graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		bool is_loose = block->entry_count == 1 && syntax_is_raw(block->value, RAW_THREW);

		SYNTAX_EACH (statement, block->statements)
			is_loose = is_loose && !statement_acts(graph->shop, statement);
		if (is_loose && block->exit == GRAPH_GUARD)
			graph_set_jump(graph, block, block->successors[TO_NEXT]);
	}
	graph_order(graph);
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
	drop_early_returns(machine);
	awaits_resume(machine);
	drop_loose_guards(graph);
}
