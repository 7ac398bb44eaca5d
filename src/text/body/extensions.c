/* `Enumerable.Where<int>(list, test)` is written `list.Where(test)`, where C# reads that the same.
 */
#include "text/body/printer.h"

#include "game/types/definition.h"
#include "text/csharp/modifiers.h"

enum {
	ARGUMENT_LIMIT = 32 /* generic ones, which have a bit each */
};

static bool declares(const struct game *game, uint32_t definition, struct span name)
{
	const struct metadata *metadata = game->metadata;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, definition); i++)
		if (span_equal(member_name(metadata, MEMBER_METHOD,
		                           member_at(metadata, MEMBER_METHOD, definition, i)),
		               name))
			return true;
	return false;
}

/* C# would prefer that to an extension. */
static bool has_method(const struct game *game, const struct managed_type *type, struct span name)
{
	struct range rows = { 0 };

	if (managed_is_interface(game, type))
		definition_interfaces(game, type->row, &rows);
	for (uint32_t i = 0; i < MINIMUM(rows.count, LIMIT_TYPE_DEPTH); i++)
		if (declares(game,
		             type_definition(game,
		                             type_at_index(game, metadata_cell(game->metadata,
		                                                               COL_INTERFACE_TYPE,
		                                                               rows.first + i))),
		             name))
			return true;
	for (unsigned depth = 0; type && depth < LIMIT_TYPE_DEPTH;
	     depth++, type = managed_base(game, type))
		if (declares(game, managed_definition(type), name))
			return true;
	return false;
}

bool call_is_extension(const struct printer *p, const struct syntax *call)
{
	const struct managed_method *method = call->method;
	const struct syntax *receiver = call->first ? syntax_bare(call->first) : NULL;

	if (!method->is_static || !method->parameter_count || !receiver ||
	    !modifiers_marked(p->game, attributes_of_member(p->game, MEMBER_METHOD, method->row),
	                      MARKER_THIS))
		return false;
	/* Of the conversions, a receiver only gets those to a reference. */
	if (receiver->type != call->first->type && call->first->type->form != HELD_OBJECT)
		return false;
	return receiver->kind != SYNTAX_CONSTANT && receiver->kind != SYNTAX_LAMBDA &&
	       receiver->kind != SYNTAX_METHOD_GROUP && receiver->kind != SYNTAX_REFERENCE &&
	       !has_method(p->game, receiver->type,
	                   member_name(p->view->metadata, MEMBER_METHOD, method->row));
}

/* A bit for each generic parameter of the method that a type names. */
static uint64_t parameters_in(const struct managed_type *type, struct range parameters)
{
	uint64_t bits = 0;

	if (managed_is_parameter(type))
		return type->row - parameters.first < parameters.count
		               ? (uint64_t)1 << (type->row - parameters.first)
		               : 0;
	for (uint32_t i = 0; type->arguments && i < type->arguments->count; i++)
		bits |= parameters_in(type->arguments->items[i], parameters);
	return bits | (type->element ? parameters_in(type->element, parameters) : 0);
}

static const struct managed_type *last_argument(const struct managed_type *type)
{
	return type->arguments ? type->arguments->items[type->arguments->count - 1] : NULL;
}

/* As `List<int>` and `int[]` show the `int` of `IEnumerable<int>`. */
static bool shows_type(const struct syntax *value, const struct managed_type *type)
{
	value = syntax_bare(value);
	const struct managed_type *own = value->type;

	if (!own)
		return false;
	if (value->kind == SYNTAX_CONSTANT)
		return own == type && (own->code == TYPE_INT || own->code == TYPE_BOOL ||
		                       own->form == HELD_REAL || type_is_enum(own));
	if (own == type)
		return value->kind != SYNTAX_METHOD_GROUP;
	return type->arguments && type->arguments->count == 1 &&
	       (own->arguments == type->arguments ||
	        (own->rank && own->element == last_argument(type)));
}

/* A lambda tells only what it returns, and only a single expression surely tells that. */
static bool shows_result(const struct syntax *lambda)
{
	const struct syntax *only = syntax_only(syntax_last(lambda));

	return !(lambda->flags & FLAG_ASYNC) && syntax_is(only, SYNTAX_RETURN) && only->first &&
	       syntax_bare(only->first)->type == last_argument(lambda->type) &&
	       shows_type(only->first, last_argument(lambda->type));
}

bool call_implies_type_arguments(const struct printer *p, const struct syntax *call)
{
	const struct managed_method *open =
		managed_method_of(p->game, call->method->row, MANAGED_NO_SCOPE);
	const struct syntax *argument = call->first;
	struct range parameters;
	uint64_t known = 0;

	if (!open || !generic_parameters_of(p->game, MEMBER_METHOD, open->row, &parameters) ||
	    parameters.count > ARGUMENT_LIMIT)
		return false;
	for (uint32_t i = 0; i < open->parameter_count && argument;
	     i++, argument = argument->next) {
		const struct managed_type *type = open->parameters[i];
		uint64_t named = parameters_in(type, parameters);

		if (!named || argument->kind == SYNTAX_METHOD_GROUP)
			continue;
		if (argument->kind != SYNTAX_LAMBDA && !shows_type(argument, argument->type))
			return false;
		if (argument->kind != SYNTAX_LAMBDA)
			known |= named;
		else if (last_argument(type) && shows_result(argument) &&
		         span_starts_with(member_name(p->view->metadata, MEMBER_TYPE, type->row),
		                          "Func`"))
			known |= parameters_in(last_argument(type), parameters);
	}
	return known == ((uint64_t)1 << parameters.count) - 1;
}
