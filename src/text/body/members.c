/* Fields and calls. What is stored as a call of an accessor or an operator is written as its
 * syntax. */
#include "text/body/printer.h"

#include "code/decompile/generated/members.h"
#include "game/types/definition.h"
#include "text/csharp/source_names.h"

enum call_form {
	CALL_FORM_METHOD,
	CALL_FORM_GET,
	CALL_FORM_SET,
	CALL_FORM_ADD,
	CALL_FORM_REMOVE,
	CALL_FORM_OPERATOR,
	CALL_FORM_CONVERSION,
};

/* C# reaches an explicit implementation by a cast. A struct would be copied by that. */
static bool needs_interface(const struct printer *p, const struct managed_method *method)
{
	return !method->is_static && method->owner->form == HELD_OBJECT &&
	       source_names_is_explicit(p->view->metadata, method->row);
}

static struct span name_of(const struct printer *p, const struct managed_method *method)
{
	struct span name = member_name(p->view->metadata, MEMBER_METHOD, method->row);

	return needs_interface(p, method) ? span_from(name, span_find_last_byte(name, '.') + 1)
	                                  : name;
}

static void print_as_interface(struct printer *p, const struct managed_method *method,
                               const struct syntax *object)
{
	BUFFER_LOCAL(interface, 128);

	source_names_write_interface(&interface, p->view,
	                             member_name(p->view->metadata, MEMBER_METHOD, method->row));
	p->out->failed |= interface.failed;
	print_text(p, "((");
	buffer_span(p->out,
	            span_first(buffer_since(&interface, 0), interface.size - 1)); /* no dot */
	print_text(p, ")");
	print_expression(p, object, PRECEDENCE_PRIMARY);
	print_text(p, ")");
}

static enum call_form form_of(const struct printer *p, const struct managed_method *method)
{
	struct span name = name_of(p, method);
	uint32_t count = method->parameter_count;

	/* The engine's bindings keep an accessor's flag on the method that they add behind it. */
	if (!(metadata_cell(p->view->metadata, COL_METHOD_FLAGS, method->row) &
	      METHOD_SPECIAL_NAME) ||
	    span_ends_with(name, "_Injected"))
		return CALL_FORM_METHOD;
	if (span_starts_with(name, "get_") && (!count || !method->is_static))
		return CALL_FORM_GET;
	if (span_starts_with(name, "set_") && count && (count == 1 || !method->is_static))
		return CALL_FORM_SET;
	if (count == 1 && (span_starts_with(name, "add_") || span_starts_with(name, "remove_")))
		return name.data[0] == 'a' ? CALL_FORM_ADD : CALL_FORM_REMOVE;
	if (!method->is_static)
		return CALL_FORM_METHOD;
	if (count == 1 && (span_is(name, "op_Implicit") || span_is(name, "op_Explicit")))
		return CALL_FORM_CONVERSION;
	return method_operator(p->shop, method) == OPERATOR_NONE ? CALL_FORM_METHOD
	                                                         : CALL_FORM_OPERATOR;
}

/* Whether a parameter or a local has the name, so that the member needs `this`. */
static bool is_hidden(const struct printer *p, struct span name)
{
	for (size_t i = 0; i < p->shop->variables.count; i++)
		if (span_equal(p->shop->variables.items[i]->name, name))
			return true;
	return false;
}

static bool is_inside(const struct printer *p, const struct managed_type *owner)
{
	return managed_ancestor(p->game, p->shop->method->owner, owner->row) == owner;
}

/* Whether a call of the base class's method would not reach it without `base`. */
static bool needs_base(const struct printer *p, const struct syntax *call)
{
	return call->flags & FLAG_EXACT && syntax_is_this(call->first) &&
	       call->method->owner != p->shop->method->owner &&
	       !(metadata_cell(p->view->metadata, COL_METHOD_FLAGS, call->method->row) &
	         METHOD_FINAL);
}

/* What comes before a member's name. `object` is NULL for a static one. */
static void print_qualifier(struct printer *p, const struct syntax *object,
                            const struct managed_type *owner, struct span name)
{
	if ((object ? syntax_is_this(object) : is_inside(p, owner)) && !is_hidden(p, name))
		return;
	if (syntax_is(object, SYNTAX_REFERENT) && object->first->type->code == TYPE_POINTER) {
		print_expression(p, object->first, PRECEDENCE_PRIMARY);
		print_text(p, "->");
		return;
	}
	if (object)
		print_expression(p, object, PRECEDENCE_PRIMARY);
	else
		print_type_in_expression(p, owner);
	print_text(p, ".");
}

/* The field behind a property that has no code of its own goes by the property's name. */
struct span shown_field_name(const struct printer *p, const struct managed_field *field)
{
	struct span stored = member_name(p->view->metadata, MEMBER_FIELD, field->row);
	struct span name = property_of_field(stored);

	if (!name.size)
		return stored;
	/* In its own accessors that would be a recursion, and C# has a keyword for it. */
	if (field->owner->row == p->shop->method->owner->row &&
	    form_of(p, p->shop->method) <= CALL_FORM_SET && form_of(p, p->shop->method) &&
	    span_equal(span_from(name_of(p, p->shop->method), strlen("get_")), name))
		return span_of("field");
	return name;
}

void print_field(struct printer *p, const struct syntax *node)
{
	struct span name = shown_field_name(p, node->field);

	print_qualifier(p, node->first, node->field->owner, name);
	print_name(p, name);
}

enum precedence precedence_of_call(const struct printer *p, const struct syntax *call)
{
	switch (form_of(p, call->method)) {
	case CALL_FORM_METHOD:
	case CALL_FORM_GET:
		return PRECEDENCE_PRIMARY;
	case CALL_FORM_OPERATOR:
		return precedence_of_operator(method_operator(p->shop, call->method));
	case CALL_FORM_CONVERSION:
		return PRECEDENCE_UNARY;
	default:
		return PRECEDENCE_ASSIGNMENT;
	}
}

static void print_member(struct printer *p, const struct syntax *call, struct span name)
{
	if (needs_interface(p, call->method)) {
		print_as_interface(p, call->method, call->first);
		print_text(p, ".");
	} else if (!call->method->is_static && needs_base(p, call)) {
		print_text(p, "base.");
	} else {
		print_qualifier(p, call->method->is_static ? NULL : call->first,
		                call->method->owner, name);
	}
	print_name(p, name);
}

static void print_accessor(struct printer *p, const struct syntax *call, enum call_form form)
{
	static const char *const assignments[] = {
		[CALL_FORM_SET] = " = ", [CALL_FORM_ADD] = " += ", [CALL_FORM_REMOVE] = " -= "
	};
	struct span name = name_of(p, call->method);
	const struct syntax *argument = syntax_child(call, !call->method->is_static);
	uint32_t indices = call->method->parameter_count - (form != CALL_FORM_GET);

	if (!indices)
		print_member(p, call, span_from(name, span_find_byte(name, '_') + 1));
	else if (needs_interface(p, call->method))
		print_as_interface(p, call->method, call->first);
	else if (needs_base(p, call))
		print_text(p, "base");
	else
		print_expression(p, call->first, PRECEDENCE_PRIMARY);
	for (uint32_t i = 0; i < indices; i++, argument = argument->next) {
		print_text(p, i ? ", " : "[");
		print_expression(p, argument, PRECEDENCE_CONDITIONAL);
	}
	print_text(p, indices ? "]" : "");
	if (form == CALL_FORM_GET)
		return;
	print_text(p, assignments[form]);
	print_expression(p, argument, PRECEDENCE_CONDITIONAL);
}

static void print_method_call(struct printer *p, const struct syntax *call)
{
	const struct managed_method *method = call->method;
	struct span name = name_of(p, method);
	const struct syntax *first = syntax_child(call, !method->is_static);

	if (span_is(name, ".ctor")) { /* of an object that is there already */
		print_text(p, "__raw_construct<");
		print_type(p, method->owner);
		print_text(p, ">");
		first = call->first;
	} else if (span_is(name, "Invoke") && call->first && !syntax_is_this(call->first) &&
	           call->first->kind != SYNTAX_UNLESS_NULL &&
	           definition_kind(p->game, method->owner->row) == DEFINITION_DELEGATE) {
		print_expression(p, call->first, PRECEDENCE_PRIMARY);
	} else if (call->flags & FLAG_LOCAL) {
		print_local_name(p, call);
	} else if (call_is_extension(p, call)) {
		print_expression(p, first, PRECEDENCE_PRIMARY);
		print_text(p, ".");
		print_name(p, name);
		if (method->arguments && !call_implies_type_arguments(p, call))
			print_type_arguments(p, method->arguments, 0, UINT32_MAX);
		first = first->next;
	} else {
		print_member(p, call, name);
		print_type_arguments(p, method->arguments, 0, UINT32_MAX);
	}
	print_text(p, "(");
	print_list(p, first);
	print_text(p, ")");
}

/* `(Vector3)(Vector2)x` needs no more parentheses, but `(Vector3)(-x)` does. */
static enum precedence precedence_of_cast_operand(const struct printer *p,
                                                  const struct syntax *node)
{
	return node->kind == SYNTAX_CALL && form_of(p, node->method) == CALL_FORM_CONVERSION
	               ? PRECEDENCE_UNARY
	               : PRECEDENCE_PRIMARY;
}

void print_call(struct printer *p, const struct syntax *call)
{
	enum call_form form = form_of(p, call->method);
	struct syntax left, right;

	if (form == CALL_FORM_METHOD) {
		print_method_call(p, call);
	} else if (form == CALL_FORM_CONVERSION) {
		print_text(p, "(");
		print_type(p, call->type);
		print_text(p, ")");
		print_expression(p, call->first, precedence_of_cast_operand(p, call->first));
	} else if (form == CALL_FORM_OPERATOR) {
		/* The operands' own types lead C# to this operator. */
		left = *syntax_bare(call->first);
		right = *syntax_bare(call->first->next ? call->first->next : call->first);
		print_operation(p, method_operator(p->shop, call->method), &left,
		                call->first->next ? &right : NULL);
	} else {
		print_accessor(p, call, form);
	}
}

void print_method_group(struct printer *p, const struct syntax *node)
{
	struct span name = name_of(p, node->method);

	if (node->flags & FLAG_LOCAL) {
		print_local_name(p, node);
		return;
	}
	if (node->first && needs_interface(p, node->method)) {
		print_as_interface(p, node->method, node->first);
		print_text(p, ".");
	} else {
		print_qualifier(p, node->first, node->method->owner, name);
	}
	print_name(p, name);
	print_type_arguments(p, node->method->arguments, 0, UINT32_MAX);
}
