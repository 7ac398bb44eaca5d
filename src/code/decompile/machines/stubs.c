/*
 * The code of an iterator or an async method only fills in its state machine and starts it. A tool
 * that rewrites IL may have added more, which must then be shown.
 */
#include "code/decompile/machines/launch.h"

#include "game/types/definition.h"

/* The builders, tasks and threads that such code needs, also where their methods were copied in. */
static bool is_plumbing(const struct workshop *shop, const struct managed_type *type)
{
	struct nesting nesting;

	if (managed_definition(type) == NONE ||
	    !definition_nesting(shop->game, type->row, &nesting))
		return false;
	struct span namespace =
		metadata_text(shop->game->metadata, COL_TYPE_NAMESPACE, nesting.chain[0]);

	return span_starts_with(namespace, "System.Threading") ||
	       span_is(namespace, "System.Runtime.CompilerServices") ||
	       span_starts_with(namespace, "Cysharp.Threading.Tasks") ||
	       span_starts_with(namespace, "UniRx.Async") || type_is_builder(shop, type) ||
	       span_ends_with(name_of_type(shop, type), "Awaitable");
}

static bool is_own_call(const struct machine *machine, const struct managed_method *method)
{
	const struct workshop *shop = machine->shop;

	return !method || machine_is_type(machine, method->owner) ||
	       method->owner->code == TYPE_OBJECT || is_plumbing(shop, method->owner) ||
	       managed_method_is(shop->game, method, "get_CurrentManagedThreadId");
}

static bool is_own_place(const struct machine *machine, const struct syntax *place)
{
	if (syntax_root(place))
		return syntax_root(place)->role == VARIABLE_LOCAL;
	for (; syntax_is(place, SYNTAX_FIELD); place = place->first)
		if (machine_is_type(machine, place->field->owner) ||
		    is_plumbing(machine->shop, place->field->owner))
			return true;
	return false;
}

struct check {
	const struct machine *machine;
	bool has_more;
};

static bool check_node(struct workshop *shop, struct syntax *node, void *context)
{
	struct check *check = context;

	(void)shop;
	if (node->kind == SYNTAX_CALL || node->kind == SYNTAX_NEW)
		check->has_more |=
			!(node->flags & FLAG_PURE) && !is_own_call(check->machine, node->method);
	else if (node->kind == SYNTAX_ASSIGN)
		check->has_more |= !is_own_place(check->machine, node->first);
	else if (node->kind == SYNTAX_RAW)
		check->has_more |= effects_of_node(node).acts && strcmp(node->text, "cast") != 0 &&
		                   strcmp(node->text, "function") != 0;
	return true;
}

static bool decides_by_arguments(struct workshop *shop, struct syntax *node, void *context)
{
	(void)shop;
	((struct check *)context)->has_more |=
		node->kind == SYNTAX_VARIABLE && node->variable->role != VARIABLE_LOCAL;
	return true;
}

static bool only_starts(const struct machine *machine, struct graph *stub)
{
	struct check check = { machine, false };

	visit_graph(stub, check_node, &check);
	for (uint32_t i = 0; i < stub->count; i++)
		if (stub->blocks[i]->value)
			visit_tree(stub->shop, stub->blocks[i]->value, decides_by_arguments,
			           &check);
	return !check.has_more;
}

/* Whether the value is the variable, whole or put together from its fields. */
static bool is_made_of(struct values *values, const struct syntax *value,
                       const struct variable *variable)
{
	value = value_behind(values, value);
	const struct definition *load = definition_with(values, value, ORIGIN_LOAD);
	bool is_so = value->kind == SYNTAX_COMPOSE || value->kind == SYNTAX_MEMBER ||
	             value->kind == SYNTAX_CAST || value->kind == SYNTAX_RAW ||
	             value->kind == SYNTAX_REFERENT || value->kind == SYNTAX_REFERENCE ||
	             (value->kind == SYNTAX_FIELD && value->field->owner->form != HELD_OBJECT);

	workshop_enter(values->shop);
	if (load)
		is_so = is_made_of(values, spot_value(load->home), variable);
	is_so &= load || value->first;
	SYNTAX_EACH (part, value)
		is_so = is_so && (is_made_of(values, part, variable) ||
		                  (value->kind == SYNTAX_RAW && part->kind == SYNTAX_CONSTANT));
	workshop_leave(values->shop);
	return is_so || syntax_is_variable(value, variable);
}

static bool passes_own_arguments(const struct launch *launch)
{
	struct workshop *shop = launch->values->shop;
	uint32_t kept = 0;
	uint32_t wanted = 0;

	for (uint32_t i = 0; i < shop->method->parameter_count; i++) {
		const struct syntax *value = launch_argument(launch, shop->method->row, i);

		if (value && !is_made_of(launch->values, value, shop->parameters[i]))
			return false;
		kept += value != NULL;
	}
	for (const struct filling *each = launch->fillings; each; each = each->next) {
		struct span name = name_of_field(shop, each->field);

		wanted += !field_holds_this(shop, each->field) &&
		          (span_starts_with(name, "<>3__") || span_equal(name_given(name), name));
	}
	return kept >= wanted;
}

static bool has_overloads(struct workshop *shop)
{
	const struct metadata *metadata = shop->game->metadata;
	uint32_t owner = shop->method->owner->row;
	unsigned count = 0;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, owner); i++)
		count += span_equal(member_name(metadata, MEMBER_METHOD,
		                                member_at(metadata, MEMBER_METHOD, owner, i)),
		                    name_of_method(shop, shop->method));
	return count > 1;
}

/* The code of an overload that calls the method may have been copied from it, with other values. */
bool stub_is_own(const struct machine *machine, struct graph *stub)
{
	struct values values;
	struct launch launch;

	if (!only_starts(machine, stub))
		return false;
	graph_take_copies(stub);
	values_survey(&values, stub);
	for (uint32_t i = 0; i < stub->count; i++)
		SYNTAX_EACH (statement, stub->blocks[i]->statements)
			if (launch_read(&values, (struct spot){ stub->blocks[i], statement },
			                &launch) &&
			    launch.type->row == machine->row)
				return passes_own_arguments(&launch);
	return !has_overloads(stub->shop);
}
