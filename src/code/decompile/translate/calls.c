/* Calls, `new`, boxing, `as` and `throw`. */
#include "code/decompile/translate/translator.h"

#include "game/types/definition.h"
#include "metadata/parameters.h"

static const struct call *call_of(const struct translator *t, ir_ref node)
{
	return &t->routine->calls.items[node_of(t, node)->c];
}

static ir_ref argument_of(struct translator *t, const struct call *call, uint32_t position)
{
	struct ir_list arguments = routine_list(t->routine, call->arguments);

	return position < arguments.count ? phi_resolve(t, arguments.items[position]) : 0;
}

static void define(struct translator *t, ir_ref at, ir_ref node, struct syntax *value)
{
	struct variable *variable = rendition_add(t, node, 0, value->type);

	statement_add(t, at, syntax_assign(t->shop, syntax_variable(t->shop, variable), value));
}

/* The renditions of a call, apart from its result, are the variables that it was lent, by offset.
 */
static uint32_t lent_key(uint64_t offset)
{
	return (uint32_t)offset ^ INT32_MAX;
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

static struct syntax *receiver_of(struct translator *t, const struct call *call)
{
	const struct managed_type *owner = call->method->owner;
	ir_ref ref = argument_of(t, call, 0);
	const struct managed_type *own = value_type(t, ref);

	if (owner->form != HELD_OBJECT)
		return reference_to(t, call, ref, managed_byref(t->game, owner),
		                    managed_method_is(t->game, call->method, ".ctor"))
		        ->first;
	if (own && managed_ancestor(t->game, own, owner->row))
		return syntax_bare(value_as(t, ref, own));
	struct syntax *receiver = value_as(t, ref, owner);

	/* A class may implement an interface's method under another name. */
	if (managed_is_interface(t->game, owner) &&
	    !managed_is_interface(t->game, syntax_bare(receiver)->type) &&
	    receiver->kind == SYNTAX_CAST)
		receiver->flags &= ~FLAG_IMPLICIT;
	return syntax_bare(receiver);
}

static void add_arguments(struct translator *t, const struct call *call, struct syntax *to)
{
	const struct managed_method *method = call->method;

	for (uint32_t i = 0; i < method->parameter_count; i++) {
		const struct managed_type *type = method->parameters[i];
		ir_ref ref = argument_of(t, call, i + !method->is_static);
		struct syntax *argument;

		if (type->code == TYPE_BYREF)
			argument = reference_to(t, call, ref, type, is_out(t, method, i));
		else if (node_of(t, ref)->code == NODE_UNDEFINED) /* the callee ignores it */
			argument = syntax_constant(t->shop, type, 0);
		else
			argument = value_as(t, ref, type);
		syntax_append(to, argument);
	}
}

static const struct managed_type *class_of(struct translator *t, const struct call *call,
                                           uint32_t position)
{
	struct fact fact = node_of(t, argument_of(t, call, position))->fact;

	return fact.kind == FACT_CLASS ? fact.type : NULL;
}

static bool is_new_object(struct translator *t, ir_ref ref)
{
	return node_of(t, ref)->code == IR_CALL && call_of(t, ref)->kind == CALL_HELPER &&
	       call_of(t, ref)->helper == HELPER_NEW_OBJECT;
}

/* False if the constructor does not make a new object or struct. */
static bool construct(struct translator *t, const struct call *call)
{
	ir_ref object = argument_of(t, call, 0);
	const struct managed_type *type = call->method->owner;

	if (type->form == HELD_OBJECT) {
		if (!is_new_object(t, object) || rendition_find(t, object, 0, NULL) ||
		    managed_definition(class_of(t, call_of(t, object), 0)) != type->row)
			return false;
		type = class_of(t, call_of(t, object), 0);
	}
	struct syntax *group =
		delegate_method_group(t, type, argument_of(t, call, 1), argument_of(t, call, 2));
	struct syntax *made = syntax_new(t->shop, SYNTAX_NEW, type, group, NULL);

	made->method = call->method;
	if (!made->first)
		add_arguments(t, call, made);
	if (type->form == HELD_OBJECT)
		define(t, call->node, object, made);
	else
		statement_add(t, call->node, syntax_assign(t->shop, receiver_of(t, call), made));
	return true;
}

static struct syntax *type_of(struct translator *t, const struct call *call)
{
	const struct node *handle = node_of(t, argument_of(t, call, 0));

	if (handle->fact.kind != FACT_TYPE_HANDLE ||
	    !managed_method_is(t->game, call->method, "GetTypeFromHandle"))
		return NULL;
	struct syntax *named = syntax_new(t->shop, SYNTAX_TYPEOF, call->method->result, NULL, NULL);

	named->named = handle->fact.type;
	return named;
}

static void call_method(struct translator *t, const struct call *call)
{
	const struct managed_method *method = call->method;
	struct syntax *made = type_of(t, call);

	if (managed_method_is(t->game, method, ".ctor") && construct(t, call))
		return;
	if (!made) {
		made = syntax_new(t->shop, SYNTAX_CALL, method->result,
		                  method->is_static ? NULL : receiver_of(t, call), NULL);
		made->method = method;
		if (call->kind == CALL_DIRECT &&
		    metadata_cell(t->game->metadata, COL_METHOD_FLAGS, method->row) &
		            METHOD_VIRTUAL)
			made->flags = FLAG_EXACT;
		add_arguments(t, call, made);
	}
	if (method->result->form == HELD_VOID)
		statement_add(t, call->node, made);
	else
		define(t, call->node, call->node, made);
}

static void call_raw(struct translator *t, const struct call *call)
{
	const struct node *node = node_of(t, call->node);
	struct syntax *target = call->key == NONE ? value_as(t, node->a, NULL)
	                                          : syntax_named(t->shop, SYNTAX_RAW, "function",
	                                                         primitive(t, TYPE_VOID),
	                                                         raw_number(t, call->key), NULL);
	struct syntax *raw = raw_value(t, "call", NULL, target, NULL);

	if (call->method) { /* one of several that share a body */
		if (!call->method->is_static)
			syntax_append(raw, receiver_of(t, call));
		add_arguments(t, call, raw);
	}
	for (uint32_t i = 0; !call->method && i < routine_list(t->routine, call->arguments).count;
	     i++)
		syntax_append(raw, value_as(t, argument_of(t, call, i), NULL));
	statement_add(t, call->node, raw);
}

static struct syntax *helper_value(struct translator *t, const struct call *call)
{
	struct workshop *shop = t->shop;
	const struct managed_type *class = class_of(t, call, call->helper == HELPER_AS);
	const struct managed_type *object = primitive(t, TYPE_OBJECT);
	struct syntax *value;

	switch (class ? call->helper : HELPER_NONE) {
	case HELPER_NEW_ARRAY:
		return class->rank != 1
		               ? NULL
		               : syntax_new(shop, SYNTAX_NEW_ARRAY, class,
		                            value_as(t, slice_of(t, argument_of(t, call, 1), 0, 4),
		                                     primitive(t, TYPE_INT)),
		                            NULL);
	case HELPER_BOX:
		return syntax_convert(shop, value_as(t, argument_of(t, call, 1), class),
		                      class->form == HELD_OBJECT ? class : object);
	case HELPER_AS:
		value = value_as(t, argument_of(t, call, 0),
		                 value_type(t, argument_of(t, call, 0)) ? NULL : object);
		if (class->form != HELD_OBJECT) {
			struct syntax *test = syntax_new(shop, SYNTAX_IS, primitive(t, TYPE_BOOL),
			                                 syntax_copy(shop, value), NULL);

			test->named = class;
			return syntax_conditional(shop, test, syntax_convert(shop, value, object),
			                          syntax_constant(shop, object, 0));
		}
		value = syntax_new(shop, state_of(t, call->node)->is_cast ? SYNTAX_CAST : SYNTAX_AS,
		                   class, value, NULL);
		value->flags = value->kind == SYNTAX_CAST ? FLAG_CHECKED : 0;
		return value;
	default:
		return NULL;
	}
}

void call_translate(struct translator *t, ir_ref node)
{
	const struct call *call = call_of(t, node);
	struct syntax *value;

	if (call->kind != CALL_HELPER) {
		(call->method && call->kind != CALL_SHARED ? call_method : call_raw)(t, call);
	} else if (call->helper == HELPER_THROW) {
		value = value_as(t, argument_of(t, call, 0),
		                 value_type(t, argument_of(t, call, 0))
		                         ? NULL
		                         : managed_system_type(t->game, "Exception"));
		statement_add(t, node, syntax_new(t->shop, SYNTAX_THROW, NULL, value, NULL));
	} else if ((value = helper_value(t, call))) {
		define(t, node, node, value);
	} else if (call->helper != HELPER_NEW_OBJECT &&
	           call->helper != HELPER_AS) { /* those have no effect */
		call_raw(t, call);
	}
}

/* An object that is used before any constructor of its own class: that was copied in, or is empty.
 */
static struct syntax *bare_object(struct translator *t, const struct call *call,
                                  const struct managed_type *type)
{
	const struct managed_type *class = class_of(t, call, 0);
	struct syntax *made;

	if (call->helper != HELPER_NEW_OBJECT || !class) {
		made = raw_value(t, call->helper == HELPER_AS ? "as" : "new", type,
		                 value_as(t, argument_of(t, call, 0), NULL), NULL);
		made->flags = FLAG_PURE;
		return made;
	}
	return syntax_new(t->shop, SYNTAX_NEW, class, NULL, NULL);
}

struct syntax *call_result(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);
	struct variable *variable;

	if (node->code == NODE_RESULT) {
		variable = node_of(t, node->a)->code == IR_CALL && node->fact.kind
		                   ? rendition_find(t, node->a, lent_key(node->number), NULL)
		                   : NULL;
		if (variable)
			return syntax_variable(t->shop, variable);
		if (!(variable = rendition_find(t, ref, 0, type))) {
			define(t, node->a, ref,
			       raw_value(t, "result", type, raw_number(t, node->number), NULL));
			variable = rendition_find(t, ref, 0, type);
		}
		return syntax_variable(t->shop, variable);
	}
	if (node->code != IR_CALL)
		return NULL;
	if (!(variable = rendition_find(t, ref, 0, NULL))) {
		struct syntax *raw = syntax_last(state_of(t, ref)->statements);

		variable = rendition_add(t, ref, 0, node_type(node) ? node_type(node) : type);
		if (!syntax_is(raw, SYNTAX_RAW) || strcmp(raw->text, "call") != 0) {
			raw = bare_object(t, call_of(t, ref), variable->type);
			statement_add(
				t, ref,
				syntax_assign(t->shop, syntax_variable(t->shop, variable), raw));
		} else {
			raw->type = variable->type;
			syntax_replace(raw,
			               syntax_assign(t->shop, syntax_variable(t->shop, variable),
			                             syntax_take(t->shop, raw)));
		}
	}
	return syntax_variable(t->shop, variable);
}
