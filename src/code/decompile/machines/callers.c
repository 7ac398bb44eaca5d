/*
 * The code that fills in a state machine and starts it is small, so compilers copy it into its
 * callers. There it becomes a call of the method again.
 */
#include "code/decompile/machines/launch.h"

#include "code/xref/references.h"
#include "game/types/definition.h"

enum {
	OVERLOAD_LIMIT = 8,
	CHAIN_LIMIT = 16, /* of fields and copies */
};

struct candidate {
	uint32_t method;
	uint32_t machine;
};

static void expect_stub(struct workshop *shop, void *context)
{
	const struct candidate *candidate = context;
	struct machine machine = { shop, .row = candidate->machine };
	struct method_graph stub;

	if (!method_translate_as_compiled(shop, candidate->method, 0, &stub) ||
	    member_owner(shop->game->metadata, MEMBER_METHOD, stub.move_next) != machine.row ||
	    !stub_is_own(&machine, &stub.graph))
		workshop_give_up(shop);
}

/* The method that the machine was made from; NULL if that is not certain. */
static const struct managed_method *origin_of(struct workshop *shop,
                                              const struct managed_type *machine)
{
	const struct game *game = shop->game;
	uint32_t outer = definition_outer(game, machine->row);
	struct method_frame frame = frame_of(shop);
	uint32_t found = NONE;
	unsigned tried = 0;

	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_METHOD, outer); i++) {
		struct candidate candidate = { member_at(game->metadata, MEMBER_METHOD, outer, i),
			                       machine->row };

		workshop_spend(shop, 1);
		if (candidate.method == frame.method->row ||
		    !state_machine_is_named_after(
			    name_of_type(shop, machine),
			    member_name(game->metadata, MEMBER_METHOD, candidate.method)))
			continue;
		if (tried++ == OVERLOAD_LIMIT)
			return NULL;
		bool is_stub = workshop_attempt(shop, expect_stub, &candidate);

		frame_restore(shop, frame);
		if (is_stub && found != NONE)
			return NULL;
		found = is_stub ? candidate.method : found;
	}
	bool is_generic = metadata_cell(game->metadata, COL_METHOD_CONTAINER, found) != NONE;

	/* The machine has the arguments of the type and of the method in one list. */
	if (found == NONE || (is_generic && definition_is_generic(game, outer)))
		return NULL;
	return managed_method_of(game, found,
	                         (struct managed_scope){ is_generic ? NULL : machine->arguments,
	                                                 is_generic ? machine->arguments : NULL });
}

static struct syntax *call_of(const struct launch *launch, const struct managed_method *method)
{
	struct workshop *shop = launch->values->shop;
	struct syntax *call = syntax_new(shop, SYNTAX_CALL, method->result, NULL, NULL);
	const struct syntax *receiver = launch_argument(launch, method->row, NONE);

	call->method = method;
	if (metadata_cell(shop->game->metadata, COL_METHOD_FLAGS, method->row) & METHOD_VIRTUAL)
		call->flags = FLAG_EXACT;
	/* A method that does not use `this` does the same for any. */
	if (!receiver && shop->self &&
	    managed_ancestor(shop->game, shop->self->type, method->owner->row))
		receiver = syntax_variable(shop, shop->self);
	if (!receiver && !method->is_static)
		return NULL;
	if (!method->is_static)
		syntax_append(call, syntax_copy(shop, syntax_bare(receiver)));
	for (uint32_t i = 0; i < method->parameter_count; i++) {
		const struct syntax *value = launch_argument(launch, method->row, i);

		syntax_append(call, value ? syntax_copy(shop, value)
		                          : syntax_constant(shop, method->parameters[i], 0));
	}
	return call;
}

/* What is done with the machine after its start. */
struct afterwards {
	const struct launch *launch;
	struct variable *result;
};

/* The builder, or the promise or task in it, which is there once the method has had to wait. */
static bool is_in_builder(const struct afterwards *after, const struct syntax *node)
{
	struct values *values = after->launch->values;

	for (unsigned steps = 0; node && steps < CHAIN_LIMIT; steps++) {
		const struct setting *only =
			node->kind == SYNTAX_VARIABLE
				? definition_of(values, node->variable)->settings
				: NULL;

		if (node->kind == SYNTAX_FIELD &&
		    syntax_is_variable(node->first, after->launch->variable))
			return span_ends_with(name_of_field(values->shop, node->field), "builder");
		if (only && !only->next)
			node = spot_value(only->spot);
		else
			node = node->kind == SYNTAX_FIELD || node->kind == SYNTAX_CAST ? node->first
			                                                               : NULL;
	}
	return false;
}

static bool take_task(struct workshop *shop, struct syntax *node, void *context)
{
	struct afterwards *after = context;
	const struct syntax *content = NULL;

	if (syntax_calls(shop, node, NULL, "get_Task") && node->type == after->result->type &&
	    is_in_builder(after, node->first))
		content = syntax_variable(shop, after->result);
	else if (syntax_is_comparison(node) && node->op <= OPERATOR_NOT_EQUAL &&
	         node->first->type->form == HELD_OBJECT && syntax_is_number(node->first->next, 0) &&
	         is_in_builder(after, node->first))
		content = syntax_truth(shop, node->op == OPERATOR_NOT_EQUAL);
	else if (node->kind == SYNTAX_FIELD && node->type->form == HELD_OBJECT &&
	         span_is(name_of_field(shop, node->field), "m_task") && is_in_builder(after, node))
		content = syntax_convert(shop, syntax_variable(shop, after->result), node->type);
	if (content)
		syntax_replace(node, content);
	return !content;
}

static bool use_result(struct workshop *shop, struct syntax *node, void *context)
{
	const struct afterwards *after = context;

	if (!syntax_is_variable(syntax_bare(node), after->launch->variable))
		return true;
	syntax_replace(
		node, syntax_convert(shop, syntax_variable(shop, after->result),
	                             node->kind == SYNTAX_CAST ? node->type : after->result->type));
	return false;
}

static bool restore_call(struct graph *graph, const struct launch *launch)
{
	struct workshop *shop = graph->shop;
	const struct managed_method *method = origin_of(shop, launch->type);
	struct syntax *call = method ? call_of(launch, method) : NULL;

	if (!call)
		return false;
	struct afterwards after = { launch, variable_new(shop, method->result) };

	for (const struct filling *each = launch->fillings; each; each = each->next)
		if (each->statement)
			values_erase(launch->values, each->statement);
	if (launch->creation)
		values_erase(launch->values, launch->creation);
	syntax_replace(launch->start,
	               method->result->form == HELD_VOID
	                       ? call
	                       : syntax_assign(shop, syntax_variable(shop, after.result), call));
	visit_graph(graph, launch->creation ? use_result : take_task, &after);
	return true;
}

/* What they gave went into a machine, so they can go with it. */
static bool loosen_helpers(struct workshop *shop, struct syntax *node, void *context)
{
	(void)context;
	if (syntax_calls(shop, node, "Environment", "get_CurrentManagedThreadId") ||
	    (syntax_calls(shop, node, NULL, "Create") && type_is_builder(shop, node->type)))
		node->flags |= FLAG_PURE;
	return true;
}

bool launches_restore(struct method_graph *method)
{
	struct graph *graph = &method->graph;
	struct workshop *shop = graph->shop;
	struct values values;
	struct syntax *gone = syntax_block(shop, NULL);
	bool has_any = false;
	struct launch launch;

	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			has_any |= launch_may_be(shop, statement);
	/* An enumerable makes copies of itself. */
	if (!has_any || (type_is_machine(shop, shop->method->owner) &&
	                 !managed_method_is(shop->game, shop->method, "MoveNext")))
		return true;
	graph_take_copies(graph);
	values_survey(&values, graph);
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements) {
			if (!launch_read(&values, (struct spot){ graph->blocks[i], statement },
			                 &launch) ||
			    !restore_call(graph, &launch))
				continue;
			syntax_append(gone, syntax_variable(shop, launch.variable));
			if (member_owner(shop->game->metadata, MEMBER_METHOD, method->move_next) ==
			    launch.type->row)
				method->move_next = NONE;
		}
	if (!gone->first)
		return true;
	values_sweep(&values);
	visit_graph(graph, loosen_helpers, NULL);
	graph_tidy(graph);
	graph_drop_idle_variables(graph);
	graph_count(graph);
	SYNTAX_EACH (machine, gone)
		if (machine->variable->reads)
			return false;
	return true;
}
