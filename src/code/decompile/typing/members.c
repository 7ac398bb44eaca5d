/* The casts without which C# would find another member of the same name. */
#include "code/decompile/typing/typing.h"

#include "base/limits.h"
#include "code/functions/body.h"
#include "game/types/definition.h"
#include "metadata/parameters.h"

enum {
	MEMBERS_PER_STEP = 8
};

static struct syntax *first_argument(const struct syntax *call)
{
	return syntax_child(call, call->kind == SYNTAX_CALL && !call->method->is_static);
}

/* It errs towards true, which at worst costs a needless cast. */
static bool may_take(const struct workshop *shop, const struct managed_type *parameter,
                     const struct syntax *argument)
{
	const struct managed_type *type = written_type(shop, argument);
	const struct syntax *bare = syntax_bare(argument);

	if (!type)
		return parameter->form == HELD_OBJECT || parameter->code == TYPE_POINTER;
	if (type->code == TYPE_BYREF || parameter->code == TYPE_BYREF)
		return type->code == parameter->code &&
		       (type == parameter || managed_is_parameter(parameter->element));
	if (parameter->code == TYPE_METHOD_PARAMETER ||
	    (parameter->rank && parameter->element->code == TYPE_METHOD_PARAMETER && type->rank))
		return true;
	if (bare->kind == SYNTAX_CONSTANT && type->code == TYPE_INT &&
	    parameter->form == HELD_INTEGER)
		return type_is_enum(parameter)
		               ? !bare->number
		               : parameter->code >= TYPE_SBYTE && parameter->code <= TYPE_ULONG;
	return syntax_converts_implicitly(shop, type, parameter);
}

static uint32_t generic_count(const struct game *game, uint32_t method)
{
	struct range parameters;

	generic_parameters_of(game, MEMBER_METHOD, method, &parameters);
	return parameters.count;
}

/* The method at this position of `owner`, if it is another that the call's text fits; else NULL. */
static const struct managed_method *rival_at(struct workshop *shop, const struct syntax *call,
                                             struct span name, const struct managed_type *owner,
                                             uint32_t position)
{
	const struct metadata *metadata = shop->game->metadata;
	const struct managed_method *method = call->method;
	uint32_t row = member_at(metadata, MEMBER_METHOD, owner->row, position);

	if (row == method->row || parameters_of(metadata, row).count != method->parameter_count ||
	    !span_equal(member_name(metadata, MEMBER_METHOD, row), name))
		return NULL;
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, row);
	const struct managed_method *rival = managed_method_of(
		shop->game, row, (struct managed_scope){ owner->arguments, method->arguments });
	const struct syntax *argument = first_argument(call);

	/* An override counts as the method that it overrides. */
	if (!rival || (flags & (METHOD_VIRTUAL | METHOD_NEW_SLOT)) == METHOD_VIRTUAL ||
	    (method->arguments && generic_count(shop->game, row) != method->arguments->count))
		return NULL;
	for (uint32_t i = 0; i < rival->parameter_count; i++, argument = argument->next)
		if (!argument || !may_take(shop, rival->parameters[i], argument))
			return NULL;
	return rival;
}

static uint32_t count_members(struct workshop *shop, enum member_kind kind,
                              const struct managed_type *owner)
{
	uint32_t count = member_count(shop->game->metadata, kind, managed_definition(owner));

	workshop_spend(shop, 1 + count / MEMBERS_PER_STEP);
	return count;
}

static bool is_exact(const struct workshop *shop, const struct syntax *argument)
{
	return written_type(shop, argument) == argument->type;
}

/* Of two parameters that fit, C# takes the one whose type converts to the other's. */
static void rule_out(struct workshop *shop, struct syntax *call, const struct managed_method *rival)
{
	struct syntax *argument = first_argument(call);

	for (uint32_t i = 0; i < rival->parameter_count; i++, argument = argument->next)
		if (managed_is_parameter(rival->parameters[i]) ||
		    written_type(shop, argument) == rival->parameters[i] ||
		    !syntax_converts_implicitly(shop, argument->type, rival->parameters[i]))
			write_as(shop, argument, argument->type);
}

void choose_overload(struct workshop *shop, struct syntax *call)
{
	const struct syntax *argument = call->method ? first_argument(call) : NULL;

	while (argument && is_exact(shop, argument))
		argument = argument->next;
	if (!argument)
		return;
	struct span name = member_name(shop->game->metadata, MEMBER_METHOD, call->method->row);
	uint32_t count = count_members(shop, MEMBER_METHOD, call->method->owner);

	for (uint32_t i = 0; i < count; i++) {
		const struct managed_method *rival =
			rival_at(shop, call, name, call->method->owner, i);

		if (rival)
			rule_out(shop, call, rival);
	}
}

static bool has_field(struct workshop *shop, const struct managed_type *type, struct span name)
{
	const struct metadata *metadata = shop->game->metadata;
	uint32_t count = count_members(shop, MEMBER_FIELD, type);

	for (uint32_t i = 0; i < count; i++)
		if (span_equal(member_name(metadata, MEMBER_FIELD,
		                           member_at(metadata, MEMBER_FIELD, type->row, i)),
		               name))
			return true;
	return false;
}

/* Whether this class, which derives from the member's own, has one that C# would take. */
static bool hides(struct workshop *shop, const struct managed_type *type, const struct syntax *node)
{
	const struct metadata *metadata = shop->game->metadata;

	if (node->kind == SYNTAX_FIELD)
		return has_field(shop, type, member_name(metadata, MEMBER_FIELD, node->field->row));
	struct span name = member_name(metadata, MEMBER_METHOD, node->method->row);
	uint32_t count = count_members(shop, MEMBER_METHOD, type);

	for (uint32_t i = 0; i < count; i++)
		if (rival_at(shop, node, name, type, i))
			return true;
	return (span_starts_with(name, "get_") || span_starts_with(name, "set_")) &&
	       has_field(shop, type, span_from(name, strlen("get_")));
}

static bool is_hidden(struct workshop *shop, const struct syntax *node,
                      const struct managed_type *type, const struct managed_type *owner)
{
	/* An interface that extends another often repeats a method with a narrower result. */
	if (managed_is_interface(shop->game, owner))
		return type->arguments && !owner->arguments && node->kind == SYNTAX_CALL &&
		       managed_method_is(shop->game, node->method, "GetEnumerator");
	for (unsigned depth = 0; type && type->row != owner->row && depth < LIMIT_TYPE_DEPTH;
	     depth++, type = managed_base(shop->game, type))
		if (hides(shop, type, node))
			return true;
	return false;
}

void reach_member(struct workshop *shop, struct syntax *node)
{
	struct syntax *receiver = node->first;

	if (node->kind == SYNTAX_NEW || (node->kind == SYNTAX_CALL && node->method->is_static))
		return;
	const struct managed_type *owner =
		node->kind == SYNTAX_FIELD ? node->field->owner : node->method->owner;
	const struct managed_type *type = written_type(shop, receiver);

	if (!type || receiver->type->form != HELD_OBJECT) {
		write_as(shop, receiver, receiver->type);
		return;
	}
	/* A call that skips the vtable is written with `base`, and a constructor's has no name. */
	if (node->kind == SYNTAX_CALL &&
	    (node->flags & FLAG_EXACT || managed_method_is(shop->game, node->method, ".ctor")))
		return;
	if (type == owner || !is_hidden(shop, node, type, owner))
		return;
	if (syntax_is_this(receiver) && node->kind == SYNTAX_CALL &&
	    !(metadata_cell(shop->game->metadata, COL_METHOD_FLAGS, node->method->row) &
	      METHOD_VIRTUAL))
		node->flags |= FLAG_EXACT;
	else
		write_as(shop, receiver, owner);
}

bool constructor_takes_arguments(const struct game *game, const struct managed_type *type)
{
	const struct metadata *metadata = game->metadata;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, type->row); i++) {
		uint32_t row = member_at(metadata, MEMBER_METHOD, type->row, i);

		if (parameters_of(metadata, row).count &&
		    span_is(member_name(metadata, MEMBER_METHOD, row), ".ctor"))
			return true;
	}
	return false;
}

static bool has_empty_constructor(const struct game *game, const struct managed_type *type)
{
	const struct metadata *metadata = game->metadata;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, type->row); i++) {
		uint32_t row = member_at(metadata, MEMBER_METHOD, type->row, i);

		if (!parameters_of(metadata, row).count &&
		    span_is(member_name(metadata, MEMBER_METHOD, row), ".ctor"))
			return function_of_method(game, row).key != NONE &&
			       body_is_empty(game, function_of_method(game, row));
	}
	return false;
}

/* The lines that follow are some constructor's, and `new T()` would name one that may not be it. */
void mark_bare_object(struct workshop *shop, struct syntax *made)
{
	count_members(shop, MEMBER_METHOD, made->type);
	if (!managed_is_parameter(made->type) &&
	    constructor_takes_arguments(shop->game, made->type) &&
	    !has_empty_constructor(shop->game, made->type))
		syntax_replace(made, syntax_named(shop, SYNTAX_RAW, "new", made->type, NULL, NULL));
}
