/* A state machine keeps the method's `this`, parameters and locals in fields. */
#include "code/decompile/machines/machine.h"

#include "metadata/parameters.h"

bool machine_is_type(const struct machine *machine, const struct managed_type *type)
{
	return managed_definition(type_has_code(type, TYPE_BYREF) ? type->element : type) ==
	       machine->row;
}

static struct variable *parameter_named(const struct machine *machine, struct span name)
{
	const struct metadata *metadata = machine->shop->game->metadata;
	struct parameters parameters = parameters_of(metadata, machine->outer.method->row);
	struct span own;

	workshop_spend(machine->shop, machine->outer.method->parameter_count);
	for (uint32_t i = 0; i < machine->outer.method->parameter_count; i++)
		if (parameters_name(metadata, &parameters, i, &own) && span_equal(own, name))
			return machine->outer.parameters[i];
	return NULL;
}

static struct variable *variable_for(struct machine *machine, const struct managed_field *field)
{
	struct workshop *shop = machine->shop;
	struct span name = name_of_field(shop, field);
	struct variable *variable = parameter_named(machine, name);

	if (field_holds_this(shop, field) && machine->outer.self)
		return machine->outer.self;
	if (variable)
		return variable;
	/* Any other field with a plain name would be a parameter that was not found. */
	if (!span_starts_with(name, "<") && span_find_byte(name, '$') == SIZE_MAX)
		workshop_give_up(shop);
	variable = variable_new(shop, field->type);
	variable->given_name = name_given(name);
	variable->is_reassigned = true;
	return variable;
}

static struct variable *hoisted(struct machine *machine, const struct managed_field *field)
{
	struct hoisted **link = &machine->hoisted;

	for (; *link && (*link)->row != field->row; link = &(*link)->next)
		workshop_spend(machine->shop, 1);
	if (!*link) {
		struct variable *variable = variable_for(machine, field);

		*link = workshop_new(machine->shop, struct hoisted, 1);
		**link = (struct hoisted){ field->row, variable, NULL };
	}
	return (*link)->variable;
}

static struct variable *own_field(struct machine *machine, const char *roslyn, const char *mcs)
{
	const struct managed_field *field =
		managed_field_named(machine->shop->game, machine->shop->method->owner,
	                            machine->is_from_mcs ? mcs : roslyn);

	return field ? hoisted(machine, field) : NULL;
}

void machine_open(struct machine *machine)
{
	struct workshop *shop = machine->shop;

	machine->is_from_mcs = managed_field_named(shop->game, shop->method->owner, "$PC") != NULL;
	machine->state = own_field(machine, "<>1__state", "$PC");
	machine->current = own_field(machine, "<>2__current", "$current");
	machine->builder = own_field(machine, "<>t__builder", "$builder");
	if (!machine->state || machine->state->type->code != TYPE_INT ||
	    machine->state->role != VARIABLE_LOCAL || !machine->current == !machine->builder)
		workshop_give_up(shop);
}

/* No method of a machine sees another of its type, unless it makes one, which then stays. */
static bool is_machine(const struct machine *machine, const struct syntax *node)
{
	for (;;) {
		if (syntax_is(node, SYNTAX_REFERENT) || syntax_is(node, SYNTAX_REFERENCE))
			node = node->first;
		else if (syntax_is(node, SYNTAX_CONDITIONAL) &&
		         syntax_is_number(syntax_last(node), 0))
			node = node->first->next; /* the compiler's choice of an address that is
			                             used */
		else
			break;
	}
	return syntax_is(node, SYNTAX_VARIABLE) && machine_is_type(machine, node->type);
}

static bool hoist(struct workshop *shop, struct syntax *node, void *context)
{
	struct machine *machine = context;

	for (struct syntax **link = &node->first; node->kind == SYNTAX_BLOCK && *link;)
		if (syntax_assigned(*link) && is_machine(machine, (*link)->first) &&
		    is_machine(machine, (*link)->first->next))
			*link = (*link)->next;
		else
			link = &(*link)->next;
	if (node->kind == SYNTAX_ASSIGN && node->first->kind == SYNTAX_FIELD &&
	    is_machine(machine, node->first->first))
		hoisted(machine, node->first->field)->is_reassigned |=
			!field_holds_this(shop, node->first->field);
	/* It was left in a register, for an argument that the callee ignores. */
	if (syntax_is_raw(node, "cast") && node->type->form != HELD_ADDRESS &&
	    syntax_is(node->first, SYNTAX_REFERENCE) && is_machine(machine, node->first))
		syntax_replace(node, syntax_constant(shop, node->type, 0));
	if (node->kind != SYNTAX_FIELD || !is_machine(machine, node->first))
		return true;
	/* It is only set when the iterator is disposed of, which ends the method. */
	if (span_is(name_of_field(shop, node->field), "$disposing"))
		syntax_replace(node, syntax_truth(shop, false));
	else
		syntax_replace(node, syntax_variable(shop, hoisted(machine, node->field)));
	return false;
}

void machine_hoist(struct machine *machine, struct graph *graph)
{
	visit_graph(graph, hoist, machine);
}

static bool is_copy_of_this(const struct syntax *value)
{
	return value->kind == SYNTAX_VARIABLE && (value->variable->mark || syntax_is_this(value));
}

static bool put_this(struct workshop *shop, struct syntax *node, void *self)
{
	for (struct syntax **link = &node->first; node->kind == SYNTAX_BLOCK && *link;)
		if (syntax_assigned(*link) && syntax_assigned(*link)->mark)
			*link = (*link)->next;
		else
			link = &(*link)->next;
	if (node->kind == SYNTAX_VARIABLE && node->variable->mark)
		syntax_replace(node, syntax_variable(shop, self));
	return true;
}

static bool unmark_changed(struct workshop *shop, struct syntax *node, void *has_changed)
{
	const struct syntax *place = syntax_changed_place(node);
	struct variable *variable = place ? syntax_root(place) : NULL;

	(void)shop;
	if (variable && variable->mark &&
	    !(syntax_assigned(node) && is_copy_of_this(node->first->next))) {
		variable->mark = false;
		*(bool *)has_changed = true;
	}
	return true;
}

void machine_unite_this(struct machine *machine)
{
	struct workshop *shop = machine->shop;
	struct variable *self = machine->outer.self;

	if (!self || self->type->form != HELD_OBJECT)
		return;
	graph_count(&machine->graph);
	for (size_t i = 0; i < shop->variables.count; i++) {
		struct variable *variable = shop->variables.items[i];

		variable->mark = variable->role == VARIABLE_LOCAL && variable->writes &&
		                 managed_definition(variable->type) == self->type->row &&
		                 !variable->given_name.size;
	}
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		visit_graph(&machine->graph, unmark_changed, &has_changed);
	}
	visit_graph(&machine->graph, put_this, self);
}

static bool expect_gone(struct workshop *shop, struct syntax *node, void *context)
{
	const struct machine *machine = context;

	if (machine_is_type(machine, node->type) || syntax_is_variable(node, machine->state) ||
	    syntax_is_variable(node, machine->builder) ||
	    (node->kind == SYNTAX_ASSIGN && node->first->kind == SYNTAX_CONSTANT))
		workshop_give_up(shop);
	return true;
}

void machine_expect_gone(struct machine *machine)
{
	visit_graph(&machine->graph, expect_gone, machine);
}
