/* Calls, `new`, boxing, `as` and `throw`. */
#include "code/decompile/handlers/handlers.h"
#include "code/decompile/translate/translator.h"

#include "code/decompile/lowered/lowered.h"
#include "code/functions/owners.h"
#include "code/runtime/throwers.h"
#include "game/types/definition.h"

static const struct call *call_of(const struct translator *t, ir_ref node)
{
	return &t->routine->calls.items[node_of(t, node)->c];
}

static void define(struct translator *t, ir_ref at, ir_ref node, struct syntax *value)
{
	struct variable *variable = rendition_add(t, node, 0, value->type);

	statement_add(t, at, syntax_assign(t->shop, syntax_variable(t->shop, variable), value));
}

struct syntax *pure_call(struct translator *t, const struct managed_type *owner, const char *name,
                         struct syntax *receiver, struct syntax *argument)
{
	const struct managed_method *method = managed_method_of(
		t->game, definition_find_method(t->game, owner->row, name), MANAGED_NO_SCOPE);

	if (!method || method->is_static || method->parameter_count != (argument != NULL))
		return NULL;
	struct syntax *call = syntax_new(t->shop, SYNTAX_CALL, method->result, receiver, argument);

	call->method = method;
	call->flags = FLAG_PURE;
	return call;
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
		arguments_add(t, call, made);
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
	    (!managed_method_is(t->game, call->method, "GetTypeFromHandle") &&
	     !managed_method_is(t->game, call->method, "internal_from_handle")))
		return NULL;
	struct syntax *named = syntax_new(t->shop, SYNTAX_TYPEOF, call->method->result, NULL, NULL);

	named->named = handle->fact.type;
	return named;
}

/* Whether the methods that share the body are one operator and its named twin. */
static bool has_one_meaning(struct translator *t, const struct call *call)
{
	const struct metadata *metadata = t->game->metadata;
	struct ir_list rows = routine_list(t->routine, call->candidates);

	return rows.count == 2 && managed_method_is(t->game, call->method, "op_Equality") &&
	       member_owner(metadata, MEMBER_METHOD, rows.items[0]) ==
	               member_owner(metadata, MEMBER_METHOD, rows.items[1]) &&
	       span_is(member_name(metadata, MEMBER_METHOD,
	                           rows.items[rows.items[0] == call->method->row]),
	               "Equals");
}

/* C# keeps the items of a new array of numbers as the data of a field. */
static bool fill_array(struct translator *t, const struct call *call)
{
	struct fact handle = node_of(t, argument_of(t, call, 1))->fact;

	if (handle.kind != FACT_FIELD_HANDLE ||
	    !managed_method_is(t->game, call->method, "InitializeArray"))
		return false;
	const struct syntax *creation =
		syntax_last(state_of(t, argument_of(t, call, 0))->statements);

	return syntax_assigned(creation) &&
	       array_fill_from_field(t->shop, creation->first->next, handle.number);
}

/* A string's constructors are compiled as calls of methods that ignore their `this`. */
static struct syntax *new_string(struct translator *t, const struct call *call)
{
	if (call->method->owner->code != TYPE_STRING ||
	    !managed_method_is(t->game, call->method, "CreateString"))
		return NULL;
	struct syntax *made = syntax_new(t->shop, SYNTAX_NEW, call->method->owner, NULL, NULL);

	made->method = call->method;
	arguments_add(t, call, made);
	return made;
}

static void call_method(struct translator *t, const struct call *call)
{
	const struct managed_method *method = call->method;
	struct syntax *made = type_of(t, call);

	if ((managed_method_is(t->game, method, ".ctor") && construct(t, call)) ||
	    fill_array(t, call))
		return;
	if (!made && !(made = new_string(t, call))) {
		made = syntax_new(t->shop, SYNTAX_CALL, method->result,
		                  method->is_static ? NULL : receiver_of(t, call), NULL);
		made->method = method;
		if (call->kind == CALL_DIRECT &&
		    metadata_cell(t->game->metadata, COL_METHOD_FLAGS, method->row) &
		            METHOD_VIRTUAL)
			made->flags = FLAG_EXACT;
		if (call->kind == CALL_SHARED && !has_one_meaning(t, call))
			made->flags |= FLAG_SHARED;
		arguments_add(t, call, made);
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
		arguments_add(t, call, raw);
	}
	for (uint32_t i = 0; !call->method && i < routine_list(t->routine, call->arguments).count;
	     i++)
		syntax_append(raw, value_as(t, argument_of(t, call, i), NULL));
	statement_add(t, call->node, raw);
}

/* The runtime makes the exceptions of C#'s own checks, such as that for overflow. */
static bool make_exception(struct translator *t, const struct call *call)
{
	const struct node *target = node_of(t, node_of(t, call->node)->a);
	struct owners owners;

	if (call->key == NONE || call->sharers || target->code != IR_CONSTANT)
		return false;
	struct thrower thrower =
		thrower_of(t->game, owners_of_call(t->game, target->number, 0, &owners));
	const struct managed_type *type = thrower.exception;
	const struct call *last =
		block_last_call(t->routine, &t->routine->blocks.items[t->source_block]);

	if (!type || (!thrower.never_returns && (!last || last->helper != HELPER_THROW ||
	                                         argument_of(t, last, 0) != call->node)))
		return false;
	struct syntax *made = syntax_new(t->shop, SYNTAX_NEW, type, NULL, NULL);

	if (thrower.never_returns)
		statement_add(t, call->node, syntax_new(t->shop, SYNTAX_THROW, NULL, made, NULL));
	else
		define(t, call->node, call->node, made);
	return true;
}

static struct syntax *new_array(struct translator *t, const struct call *call,
                                const struct managed_type *type)
{
	struct syntax *made = syntax_new(t->shop, SYNTAX_NEW_ARRAY, type, NULL, NULL);

	for (uint32_t i = 0; i < type->rank; i++)
		syntax_append(
			made,
			value_as(t, slice_of(t, argument_of(t, call, 1), (uint64_t)i * t->word, 4),
		                 primitive(t, TYPE_INT)));
	return made;
}

static struct syntax *helper_value(struct translator *t, const struct call *call)
{
	struct workshop *shop = t->shop;
	const struct managed_type *class =
		class_of(t, call, call->helper == HELPER_AS || call->helper == HELPER_UNBOX);
	const struct managed_type *object = primitive(t, TYPE_OBJECT);
	struct syntax *value;

	switch (class ? call->helper : HELPER_NONE) {
	case HELPER_NEW_ARRAY:
		return class->rank == 1 ? new_array(t, call, class) : NULL;
	case HELPER_NEW_GRID:
		return class->rank > 1 ? new_array(t, call, class) : NULL;
	case HELPER_BOX:
		return syntax_convert(shop, value_as(t, argument_of(t, call, 1), class),
		                      class->form == HELD_OBJECT ? class : object);
	case HELPER_UNBOX:
		value = syntax_new(shop, SYNTAX_CAST, class,
		                   value_as(t, argument_of(t, call, 0), object), NULL);
		if (value->first->kind == SYNTAX_CAST) /* C# casts to T only from `object` */
			value->first->flags &= ~FLAG_IMPLICIT;
		value->flags = FLAG_CHECKED;
		return value;
	case HELPER_IS_NOT_NULL:
		return is_not_null(t, value_as(t, argument_of(t, call, 1), class));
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

	if (call->kind == CALL_UNKNOWN && make_exception(t, call))
		return;
	if (call->kind != CALL_HELPER) {
		(call->method && (call->kind != CALL_SHARED || call->candidates)
		         ? call_method
		         : call_raw)(t, call);
	} else if (call->helper == HELPER_THROW) {
		value = value_as(t, argument_of(t, call, 0),
		                 value_type(t, argument_of(t, call, 0))
		                         ? NULL
		                         : managed_system_type(t->game, "Exception"));
		statement_add(t, node, syntax_new(t->shop, SYNTAX_THROW, NULL, value, NULL));
	} else if (call->helper == HELPER_CATCH) {
		define(t, node, node,
		       raw_value(t, RAW_CAUGHT, managed_system_type(t->game, "Exception"), NULL,
		                 NULL));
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
	made = syntax_new(t->shop, SYNTAX_NEW, class, NULL, NULL);
	made->flags = FLAG_EXACT;
	return made;
}

struct syntax *call_result(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);
	struct variable *variable;

	if (node->code == NODE_RESULT) {
		variable = node_of(t, node->a)->code == IR_CALL && node->fact.kind
		                   ? argument_lent(t, node->a, node->number)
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
