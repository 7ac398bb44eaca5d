#include "code/decompile/machines/launch.h"

#include "metadata/parameters.h"

enum {
	DISTANCE_LIMIT = 256 /* statements and blocks, from a machine's `new` to its last store */
};

bool type_is_machine(const struct workshop *shop, const struct managed_type *type)
{
	struct span tail = name_tail(name_of_type(shop, type));

	return span_is(tail, "d") || span_starts_with(tail, "d__") ||
	       span_starts_with(tail, "d`") || span_starts_with(tail, "c__Iterator") ||
	       span_starts_with(tail, "c__async");
}

static void add_filling(struct launch *launch, const struct managed_field *field,
                        const struct syntax *value, struct syntax *statement)
{
	struct filling *filling = workshop_new(launch->values->shop, struct filling, 1);

	*filling = (struct filling){ field, value, statement, launch->fillings };
	launch->fillings = filling;
}

/* The variable of `builder.Start(ref machine)` and of `machine.MoveNext()`; else NULL. */
static struct variable *started_by(const struct workshop *shop, const struct syntax *statement)
{
	const struct syntax *machine = NULL;

	if (syntax_calls(shop, statement, NULL, "MoveNext") && !statement->method->is_static)
		machine = statement->first;
	else if (syntax_calls(shop, statement, NULL, "Start") &&
	         syntax_is(syntax_last(statement), SYNTAX_REFERENCE))
		machine = syntax_last(statement)->first;
	return syntax_is(machine, SYNTAX_VARIABLE) && machine->type->form == HELD_STRUCT &&
	                       type_is_machine(shop, machine->type)
	               ? machine->variable
	               : NULL;
}

static bool read_struct(struct launch *launch, struct syntax *start)
{
	const struct setting *setting = definition_of(launch->values, launch->variable)->settings;
	const struct syntax *value = NULL;

	/* It must be set whole, and then started at once. */
	while (setting && setting->spot.statement != start)
		setting = setting->next;
	setting = setting ? setting->next : NULL;
	if (setting && !setting->next &&
	    syntax_assigned(setting->spot.statement) == launch->variable)
		value = value_behind(launch->values, spot_value(setting->spot));
	if (!syntax_is(value, SYNTAX_COMPOSE))
		return false;
	SYNTAX_EACH (member, value)
		add_filling(launch, member->field, member->first, NULL);
	launch->start = start;
	return true;
}

static bool read_object(struct launch *launch, struct spot spot)
{
	struct workshop *shop = launch->values->shop;
	unsigned stores = 0;

	launch->start = launch->creation = spot.statement;
	for (unsigned steps = 0; steps < DISTANCE_LIMIT; steps++) {
		struct syntax *statement = (spot = spot_after(spot)).statement;

		if (!statement) {
			spot.block = block_sequel(spot.block);
			if (!spot.block || spot.block->entry_count > 1)
				break;
			spot.statement = spot.block->statements;
		} else if (statement->kind == SYNTAX_ASSIGN &&
		           statement->first->kind == SYNTAX_FIELD &&
		           syntax_is_variable(statement->first->first, launch->variable)) {
			add_filling(launch, statement->first->field, statement->first->next,
			            statement);
			launch->start = statement;
			stores++;
		} else if (syntax_mentions(shop, statement, launch->variable)) {
			break;
		}
	}
	return stores < launch->variable->reads;
}

bool launch_read(struct values *values, struct spot spot, struct launch *ret)
{
	struct variable *started = started_by(values->shop, spot.statement);
	struct variable *made = syntax_assigned(spot.statement);

	*ret = (struct launch){ values, .variable = started ? started : made };
	if (!ret->variable)
		return false;
	ret->type = ret->variable->type;
	if (started)
		return read_struct(ret, spot.statement);
	return spot_value(spot)->kind == SYNTAX_NEW && ret->type->form == HELD_OBJECT &&
	       type_is_machine(values->shop, ret->type) && made->writes == 1 &&
	       !managed_field_named(values->shop->game, ret->type, "<>t__builder") &&
	       read_object(ret, spot);
}

/* An enumerable keeps a second copy of each parameter, for each enumerator to start from. */
static bool fills_parameter(struct span field, struct span parameter)
{
	struct span prefix = span_first(field, field.size - parameter.size);

	return parameter.size && field.size >= parameter.size &&
	       span_equal(span_from(field, prefix.size), parameter) &&
	       (!prefix.size || span_is(prefix, "<>3__") || span_is(prefix, "<$>"));
}

const struct syntax *launch_argument(const struct launch *launch, uint32_t method,
                                     uint32_t position)
{
	struct workshop *shop = launch->values->shop;
	struct parameters parameters = parameters_of(shop->game->metadata, method);
	const struct syntax *found = NULL;
	struct span name = SPAN_EMPTY;

	if (position != NONE &&
	    !parameters_name(shop->game->metadata, &parameters, position, &name))
		return NULL;
	for (const struct filling *each = launch->fillings; each; each = each->next) {
		workshop_spend(shop, 1);
		if ((position == NONE ? field_holds_this(shop, each->field)
		                      : fills_parameter(name_of_field(shop, each->field), name)) &&
		    (!found || syntax_is_number(found, 0)))
			found = each->value;
	}
	return found;
}

bool launch_may_be(const struct workshop *shop, const struct syntax *statement)
{
	return started_by(shop, statement) ||
	       (syntax_assigned(statement) && statement->first->next->kind == SYNTAX_NEW &&
	        type_is_machine(shop, statement->first->type));
}
