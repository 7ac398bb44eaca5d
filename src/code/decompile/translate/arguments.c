/* The receiver and the arguments of a call. */
#include "code/decompile/translate/translator.h"

#include "game/types/definition.h"
#include "metadata/parameters.h"

ir_ref argument_of(struct translator *t, const struct call *call, uint32_t position)
{
	struct ir_list arguments = routine_list(t->routine, call->arguments);

	return position < arguments.count ? phi_resolve(t, arguments.items[position]) : 0;
}

/* The renditions of a call, apart from its result, are the variables that it was lent, by offset.
 */
static uint32_t lent_key(uint64_t offset)
{
	return (uint32_t)offset ^ INT32_MAX;
}

struct variable *argument_lent(struct translator *t, ir_ref call, uint64_t offset)
{
	return rendition_find(t, call, lent_key(offset), NULL);
}

static struct variable *lend(struct translator *t, const struct call *call, const struct node *lent,
                             bool is_read)
{
	const struct managed_type *type = node_type(lent)->element;
	struct variable *variable = rendition_find(t, call->node, lent_key(lent->number), type);

	if (variable)
		return variable;
	struct syntax *value = NULL;

	if (is_read)
		value = node_of(t, phi_resolve(t, lent->a))->code == NODE_UNDEFINED
		                ? syntax_constant(t->shop, type, 0)
		                : value_as(t, lent->a, type);
	variable = rendition_add(t, call->node, lent_key(lent->number), type);
	variable->is_reassigned = type->form != HELD_INTEGER && type->form != HELD_REAL;
	if (value)
		statement_add(t, call->node,
		              syntax_assign(t->shop, syntax_variable(t->shop, variable), value));
	return variable;
}

static bool is_out(const struct translator *t, const struct managed_method *method,
                   uint32_t position)
{
	struct parameters parameters = parameters_of(t->game->metadata, method->row);
	struct type type =
		type_at_index(t->game, parameters_type(t->game->metadata, &parameters, position));

	return (type.flags & (PARAMETER_IN | PARAMETER_OUT)) == PARAMETER_OUT;
}

static struct syntax *reference_to(struct translator *t, const struct call *call, ir_ref ref,
                                   const struct managed_type *type, bool is_written_only)
{
	struct workshop *shop = t->shop;
	const struct node *node = node_of(t, ref);
	struct syntax *value =
		node->code == NODE_LENT
			? syntax_new(shop, SYNTAX_REFERENCE, type,
	                             syntax_variable(shop, lend(t, call, node, !is_written_only)),
	                             NULL)
			: value_as(t, ref, type);

	if (value->kind != SYNTAX_REFERENCE)
		value = syntax_new(shop, SYNTAX_REFERENCE, type,
		                   syntax_new(shop, SYNTAX_REFERENT, type->element, value, NULL),
		                   NULL);
	value->flags |= is_written_only ? FLAG_OUT : 0;
	return value;
}

/* Whether C# would need a cast that the code does not make. */
static bool is_misfit(struct translator *t, ir_ref ref, const struct managed_type *wanted)
{
	const struct node *node = node_of(t, ref);
	const struct managed_type *own =
		value_type(t, node->code == IR_SLICE && !node->fact.kind ? node->a : ref);

	if (node->fact.kind >= FACT_CLASS || node->code == NODE_FRAME || node->code == NODE_ENTRY ||
	    (node->code == NODE_RESULT && !node->fact.kind))
		return true;
	if (wanted->form != HELD_OBJECT)
		return managed_has_form(own, HELD_OBJECT);
	if (!own)
		return !node_is_number(node, 0);
	return !syntax_converts_implicitly(t->shop, own, wanted) || own->form != HELD_OBJECT;
}

/* Whether no object can be of both classes. */
static bool is_unrelated(const struct translator *t, const struct managed_type *one,
                         const struct managed_type *other)
{
	if (one && one->rank && other->code == TYPE_CLASS && !managed_is_interface(t->game, other))
		return !managed_ancestor(t->game, one, other->row) &&
		       other != managed_system_type(t->game, "Array");
	return type_has_code(one, TYPE_CLASS) && other->code == TYPE_CLASS &&
	       !managed_is_interface(t->game, one) && !managed_is_interface(t->game, other) &&
	       !managed_ancestor(t->game, one, other->row) &&
	       !managed_ancestor(t->game, other, one->row);
}

/* The same for a value on any one of the paths that it may come by. */
static bool may_be_unrelated(struct translator *t, ir_ref ref, const struct managed_type *wanted)
{
	const struct node *phi = node_of(t, phi_resolve(t, ref));
	struct ir_list values = routine_list(t->routine, phi->code == NODE_PHI ? phi->b : 0);

	for (uint32_t i = 0; i < values.count; i++)
		if (values.items[i] != IR_NONE &&
		    managed_has_form(node_type(node_of(t, values.items[i])), HELD_OBJECT) &&
		    is_unrelated(t, node_type(node_of(t, values.items[i])), wanted))
			return true;
	return is_unrelated(t, value_type(t, ref), wanted);
}

/* A compiler passes any leftover for an argument that it knows the callee to ignore. */
static bool is_leftover(struct translator *t, const struct call *call, uint32_t position,
                        const struct managed_type *wanted)
{
	ir_ref ref = argument_of(t, call, position);

	if (node_of(t, ref)->code == NODE_UNDEFINED)
		return true;
	/* A receiver has been checked for null, or is known not to be. */
	if (!position && !call->method->is_static && wanted->form == HELD_OBJECT &&
	    (node_is_number(node_of(t, ref), 0) || may_be_unrelated(t, ref, wanted)))
		return call->kind == CALL_DIRECT || call->kind == CALL_SHARED;
	return call->kind == CALL_DIRECT && is_misfit(t, ref, wanted) &&
	       analysis_ignores_argument(t->game, call->row, position);
}

/* The object that the block before has checked for null, or else `this`, if the call suits it. */
static struct syntax *ignored_receiver(struct translator *t, const struct managed_type *owner)
{
	const struct managed_type *checked = value_type(t, t->checked);
	struct variable *self = t->shop->self;

	if (managed_ancestor(t->game, checked, owner->row) && t->checked_until == t->source_block)
		return syntax_bare(value_as(t, t->checked, checked));
	if (self && managed_ancestor(t->game, self->type, owner->row))
		return syntax_variable(t->shop, self);
	return owner->form == HELD_OBJECT ? syntax_unused(t->shop, owner) : NULL;
}

struct syntax *receiver_of(struct translator *t, const struct call *call)
{
	const struct managed_type *owner = call->method->owner;
	ir_ref ref = argument_of(t, call, 0);
	const struct managed_type *own = value_type(t, ref);

	struct syntax *receiver =
		is_leftover(t, call, 0, owner) ? ignored_receiver(t, owner) : NULL;

	if (receiver)
		return receiver;
	if (managed_has_form(own, HELD_VARIABLE)) /* a constraint gives it the method */
		return value_as(t, ref, own);
	if (owner->form != HELD_OBJECT)
		return reference_to(t, call, ref, managed_byref(t->game, owner),
		                    managed_method_is(t->game, call->method, ".ctor"))
		        ->first;
	if (own && managed_ancestor(t->game, own, owner->row))
		return syntax_bare(value_as(t, ref, own));
	receiver = value_as(t, ref, owner);

	/* A class may implement an interface's method under another name. */
	if (managed_is_interface(t->game, owner) &&
	    !managed_is_interface(t->game, syntax_bare(receiver)->type) &&
	    receiver->kind == SYNTAX_CAST)
		receiver->flags &= ~FLAG_IMPLICIT;
	return syntax_bare(receiver);
}

static struct syntax *stand_in(struct translator *t, const struct call *call,
                               const struct managed_type *type, bool is_written_only)
{
	struct workshop *shop = t->shop;

	if (type->code != TYPE_BYREF)
		return syntax_unused(shop, type);
	struct variable *unused = variable_new(shop, type->element);
	struct syntax *reference =
		syntax_new(shop, SYNTAX_REFERENCE, type, syntax_variable(shop, unused), NULL);

	unused->is_reassigned = true;
	reference->flags = is_written_only ? FLAG_OUT : 0;
	if (!is_written_only)
		statement_add(t, call->node,
		              syntax_assign(shop, syntax_variable(shop, unused),
		                            syntax_constant(shop, type->element, 0)));
	return reference;
}

void arguments_add(struct translator *t, const struct call *call, struct syntax *to)
{
	const struct managed_method *method = call->method;

	for (uint32_t i = 0; i < method->parameter_count; i++) {
		const struct managed_type *type = method->parameters[i];
		ir_ref ref = argument_of(t, call, i + !method->is_static);
		struct syntax *argument;

		if (is_leftover(t, call, i + !method->is_static, type))
			argument = stand_in(t, call, type, is_out(t, method, i));
		else if (type->code == TYPE_BYREF)
			argument = reference_to(t, call, ref, type, is_out(t, method, i));
		else
			argument = value_as(t, ref, type);
		syntax_append(to, argument);
	}
}
