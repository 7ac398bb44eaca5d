/*
 * Roslyn moves the `finally` around a `yield` into a method, and has the state tell which `try` the
 * iterator is in: -3 for the first, and so on. One handler around all of MoveNext then runs those
 * that are due. Here each `try` gets a handler of its own, as in any other method, and handlers/
 * does the rest.
 */
#include "code/decompile/machines/machine.h"

#include "game/types/definition.h"

enum {
	OUTSIDE = -1, /* the state while no `try` is open */
	FIRST_TRY = -3,
	TRY_LIMIT = 64,
	HOP_LIMIT = 16,
};

static const char state_note[] = "state";

/* NONE unless it is `<>m__Finally1` or the like. */
static uint32_t number_of(const struct machine *machine, uint32_t method)
{
	struct span name = member_name(machine->shop->game->metadata, MEMBER_METHOD, method);
	const char *prefix = machine->is_from_mcs ? "<>__Finally" : "<>m__Finally";
	uint64_t number;

	if (!span_starts_with(name, prefix))
		return NONE;
	if (!span_to_uint(span_from(name, strlen(prefix)), machine->is_from_mcs ? 16 : 10,
	                  &number) ||
	    number > TRY_LIMIT)
		workshop_give_up(machine->shop);
	return (uint32_t)number;
}

static bool calls_own(const struct machine *machine, const struct syntax *statement)
{
	return statement->kind == SYNTAX_CALL && statement->method->owner->row == machine->row;
}

/* The method's blocks join the graph, and go on to `next`. Gives the first. */
static struct graph_block *copy_in(struct machine *machine, uint32_t method,
                                   struct graph_block *next)
{
	struct workshop *shop = machine->shop;
	struct method_frame frame = frame_of(shop);
	int64_t steps_left = shop->steps_left;
	struct method_graph copy;

	if (!method_translate(shop, method, &copy))
		workshop_give_up(shop);
	graph_recover_tests(&copy.graph);
	machine_hoist(machine, &copy.graph);
	for (uint32_t i = 0; i < copy.graph.count; i++) {
		struct graph_block *block = copy.graph.blocks[i];
		struct syntax **link = &block->statements->first;

		while (*link && (*link)->kind != SYNTAX_RETURN)
			link = &(*link)->next;
		if (*link) {
			*link = NULL;
			graph_set_jump(&machine->graph, block, next);
		}
		block->order = UINT32_MAX; /* the graph has not seen it */
	}
	machine->graph.made += copy.graph.made;
	frame_restore(shop, frame);
	shop->steps_left = MAXIMUM(steps_left, shop->steps_left);
	return copy.graph.entry;
}

static void copy_in_calls(struct machine *machine)
{
	struct graph *graph = &machine->graph;

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		for (struct syntax **link = &block->statements->first; *link;) {
			const struct syntax *call = *link;

			if (!calls_own(machine, call) ||
			    number_of(machine, call->method->row) == NONE) {
				link = &(*link)->next;
				continue;
			}
			*link = call->next;
			struct graph_block *rest = block_split(graph, block, link);

			/* Without a guard for each of its calls, the copy would lie outside the
			 * `try`. */
			if (rest->exit == GRAPH_GUARD && !rest->statements->first)
				workshop_give_up(machine->shop);
			block->successors[0] = copy_in(machine, call->method->row, rest);
			block = rest;
			link = &block->statements->first;
		}
	}
	graph_order(graph);
}

/* That handler calls Dispose, which tests the state. */
static bool runs_all(const struct machine *machine, const struct graph_block *handler)
{
	struct taint state = taint_new(machine->shop);

	taint_add(&state, machine->state);
	for (unsigned hops = 0; hops < HOP_LIMIT; hops++, handler = handler->successors[0]) {
		SYNTAX_EACH (statement, handler->statements) {
			if (statement_acts(machine->shop, statement))
				return calls_own(machine, statement);
			if (syntax_assigned(statement) == machine->state)
				return true;
			taint_spread(&state, statement);
		}
		if (handler->exit != GRAPH_JUMP)
			return handler->value && taint_reaches(&state, handler->value);
	}
	return false;
}

static void note_states(const struct machine *machine, struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements)
		if (syntax_assigned(statement) == machine->state) {
			struct syntax *value = statement->first->next;
			struct syntax *note =
				note_new(machine->shop, state_note,
			                 syntax_copy(machine->shop, value->kind == SYNTAX_CONSTANT
			                                                    ? value
			                                                    : statement->first));

			note->next = statement->next;
			statement->next = note;
		}
}

static uint32_t finally_numbered(const struct machine *machine, uint32_t number)
{
	const struct metadata *metadata = machine->shop->game->metadata;
	uint32_t count = member_count(metadata, MEMBER_METHOD, machine->row);

	workshop_spend(machine->shop, count);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t method = member_at(metadata, MEMBER_METHOD, machine->row, i);

		if (number_of(machine, method) != NONE &&
		    (number == NONE || number_of(machine, method) == number))
			return method;
	}
	return NONE;
}

bool finally_prepare(struct machine *machine)
{
	struct graph *graph = &machine->graph;

	if (finally_numbered(machine, NONE) == NONE)
		return false;
	for (uint32_t i = 0; !machine->is_from_mcs && i < graph->count; i++)
		if (is_catch(statement_of(graph->blocks[i])) && runs_all(machine, graph->blocks[i]))
			handler_make_idle(graph, graph->blocks[i]);
	graph_order(graph);
	handlers_drop_idle(graph);
	copy_in_calls(machine);
	for (uint32_t i = 0; !machine->is_from_mcs && i < graph->count; i++)
		note_states(machine, graph->blocks[i]);
	return !machine->is_from_mcs;
}

struct guarder {
	struct machine *machine;
	struct graph *graph;
	struct workshop *shop;
	struct graph_block *handlers[TRY_LIMIT + 1];
	struct visit {
		struct graph_block *block;
		struct visit *next;
	} * pending;
};

/* A block's `mark` is the state that it is entered in, or 0 before it has been come to. */
static void enter(struct guarder *g, struct graph_block *block, int32_t state)
{
	if (!block->mark) {
		struct visit *visit = workshop_new(g->shop, struct visit, 1);

		*visit = (struct visit){ block, g->pending };
		g->pending = visit;
		block->mark = (uint32_t)state;
	}
	/* Ways from different states may meet only to end the method, or to set the state. */
	for (unsigned hops = 0; block && block->mark != (uint32_t)state && hops < HOP_LIMIT;
	     hops++) {
		SYNTAX_EACH (statement, block->statements) {
			if (syntax_is_raw(statement, state_note) ||
			    statement->kind == SYNTAX_RETURN || is_unreached(statement))
				return;
			if (statement_acts(g->shop, statement))
				workshop_give_up(g->shop);
		}
		if (!block_sequel(block))
			workshop_give_up(g->shop);
		block = block_sequel(block);
	}
}

static struct graph_block *handler_for(struct guarder *g, int32_t state)
{
	struct workshop *shop = g->shop;
	uint32_t number = (uint32_t)(FIRST_TRY + 1 - state);
	uint32_t method = finally_numbered(g->machine, number);
	const struct managed_type *type = managed_system_type(shop->game, "Exception");

	if (method == NONE || !type)
		workshop_give_up(shop);
	if (g->handlers[number])
		return g->handlers[number];
	struct variable *caught = variable_new(shop, type);
	struct syntax *rethrow =
		syntax_new(shop, SYNTAX_THROW, NULL, syntax_variable(shop, caught), NULL);
	struct syntax *catch =
		syntax_assign(shop, syntax_variable(shop, caught),
	                      syntax_named(shop, SYNTAX_RAW, RAW_CAUGHT, type, NULL, NULL));

	g->handlers[number] = atom_new(
		g->graph, catch, copy_in(g->machine, method, atom_new(g->graph, rethrow, NULL)));
	enter(g, g->handlers[number], OUTSIDE);
	return g->handlers[number];
}

/* Ends the block at `*link`, and gives the rest. */
static struct graph_block *guard(struct guarder *g, struct graph_block *block, struct syntax **link,
                                 int32_t state, const char *reason)
{
	struct graph_block *rest = block_split(g->graph, block, link);

	if (rest->exit == GRAPH_END && !rest->statements->first)
		rest->statements->first =
			syntax_new(g->shop, SYNTAX_THROW, NULL, marker_new(g->shop, "trap"), NULL);
	graph_set_exit(g->graph, block, GRAPH_GUARD, 2);
	block->value = syntax_named(g->shop, SYNTAX_RAW, reason, g->shop->primitives[TYPE_BOOL],
	                            NULL, NULL);
	block->successors[TO_HANDLER] = atom_new(g->graph, NULL, handler_for(g, state));
	block->successors[TO_NEXT] = rest;
	return rest;
}

/* A store of the state that a `yield` would overwrite may be gone, but it is made again after that.
 */
static int32_t state_after(const struct graph_block *block, const struct syntax *yield,
                           int32_t state)
{
	const struct syntax *next = yield->next;

	for (unsigned hops = 0; block && hops < HOP_LIMIT; hops++) {
		for (; next; next = next->next)
			if (syntax_is_raw(next, state_note))
				return MINIMUM(state, (int32_t)next->first->number);
		block = block_sequel(block);
		next = block ? block->statements->first : NULL;
	}
	return state;
}

static bool has_guard(const struct guarder *g, const struct graph_block *block,
                      const struct syntax *statement)
{
	for (statement = statement->next; statement; statement = statement->next)
		if (statement_acts(g->shop, statement))
			return false;
	return block->exit == GRAPH_GUARD && syntax_is_raw(block->value, RAW_THREW);
}

/* The number that a statement gives the state, unless that is a `yield`'s; else 0. */
static int32_t state_set_by(const struct guarder *g, const struct syntax *statement)
{
	const struct syntax *value = syntax_is_raw(statement, state_note) ? statement->first : NULL;

	if (syntax_assigned(statement) ==
	    g->machine->state) /* in a handler's copy of a `finally` */
		value = statement->first->next;
	if (value && value->kind != SYNTAX_CONSTANT)
		workshop_give_up(g->shop);
	return value ? MINIMUM((int32_t)value->number, 0) : 0;
}

static void guard_block(struct guarder *g, struct graph_block *block)
{
	int32_t state = (int32_t)block->mark;

	for (struct syntax **link = &block->statements->first; *link;) {
		struct syntax *statement = *link;
		int32_t before = state;
		const char *reason = NULL;

		if (state_set_by(g, statement))
			state = state_set_by(g, statement);
		else if (statement->kind == SYNTAX_YIELD)
			state = state_after(block, statement, state);
		if (state > FIRST_TRY) {
			link = &statement->next;
			continue;
		}
		if (syntax_is_raw(statement, RAW_CHECKED))
			*link = statement->next;
		else
			link = &statement->next;
		if (statement_acts(g->shop, statement) && !is_unreached(statement) &&
		    !has_guard(g, block, statement))
			reason = RAW_THREW;
		else if (state < before || syntax_is_raw(statement, RAW_CHECKED))
			reason = RAW_FAILED;
		if (statement->kind == SYNTAX_RETURN)
			workshop_give_up(g->shop);
		if (reason) {
			block = guard(g, block, link, state, reason);
			link = &block->statements->first;
		}
	}
	for (uint32_t i = 0; i < block->successor_count; i++)
		enter(g, block->successors[i], state);
}

void finally_restore(struct machine *machine)
{
	struct graph *graph = &machine->graph;
	struct guarder g = { machine, graph, machine->shop, .pending = NULL };

	for (uint32_t i = 0; i < graph->count; i++)
		graph->blocks[i]->mark = 0;
	enter(&g, graph->entry, OUTSIDE);
	while (g.pending) {
		struct graph_block *block = g.pending->block;

		g.pending = g.pending->next;
		guard_block(&g, block);
	}
	for (uint32_t number = 1; number <= TRY_LIMIT; number++)
		if (!g.handlers[number] && finally_numbered(machine, number) != NONE)
			workshop_give_up(g.shop);
	graph_order(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;)
			if (syntax_is_raw(*link, state_note))
				*link = (*link)->next;
			else
				link = &(*link)->next;
}
