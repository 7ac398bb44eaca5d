#include "text/body/printer.h"

#include "base/escape.h"
#include "game/types/definition.h"

static const struct {
	const char *symbol;
	enum precedence precedence;
} operators[] = {
	[OPERATOR_EQUAL] = { "==", PRECEDENCE_EQUALITY },
	[OPERATOR_NOT_EQUAL] = { "!=", PRECEDENCE_EQUALITY },
	[OPERATOR_LESS] = { "<", PRECEDENCE_RELATION },
	[OPERATOR_GREATER_EQUAL] = { ">=", PRECEDENCE_RELATION },
	[OPERATOR_GREATER] = { ">", PRECEDENCE_RELATION },
	[OPERATOR_LESS_EQUAL] = { "<=", PRECEDENCE_RELATION },
	[OPERATOR_ADD] = { "+", PRECEDENCE_SUM },
	[OPERATOR_SUBTRACT] = { "-", PRECEDENCE_SUM },
	[OPERATOR_MULTIPLY] = { "*", PRECEDENCE_PRODUCT },
	[OPERATOR_DIVIDE] = { "/", PRECEDENCE_PRODUCT },
	[OPERATOR_REMAINDER] = { "%", PRECEDENCE_PRODUCT },
	[OPERATOR_AND] = { "&", PRECEDENCE_AND },
	[OPERATOR_OR] = { "|", PRECEDENCE_OR },
	[OPERATOR_XOR] = { "^", PRECEDENCE_XOR },
	[OPERATOR_SHIFT_LEFT] = { "<<", PRECEDENCE_SHIFT },
	[OPERATOR_SHIFT_RIGHT] = { ">>", PRECEDENCE_SHIFT },
	[OPERATOR_AND_ALSO] = { "&&", PRECEDENCE_AND_ALSO },
	[OPERATOR_OR_ELSE] = { "||", PRECEDENCE_OR_ELSE },
	[OPERATOR_COALESCE] = { "??", PRECEDENCE_COALESCE },
	[OPERATOR_NOT] = { "!", PRECEDENCE_UNARY },
	[OPERATOR_NEGATE] = { "-", PRECEDENCE_UNARY },
	[OPERATOR_COMPLEMENT] = { "~", PRECEDENCE_UNARY },
	[OPERATOR_NONE] = { "", PRECEDENCE_ASSIGNMENT },
};

enum precedence precedence_of_operator(enum syntax_operator op)
{
	return operators[op].precedence;
}

static enum precedence precedence_of(const struct printer *p, const struct syntax *node)
{
	switch (node->kind) {
	case SYNTAX_CONSTANT:
		return precedence_of_constant(p, node);
	case SYNTAX_UNARY:
	case SYNTAX_BINARY:
	case SYNTAX_ASSIGN:
		return node->kind == SYNTAX_ASSIGN ? PRECEDENCE_ASSIGNMENT
		                                   : operators[node->op].precedence;
	case SYNTAX_REFERENT:
		return node->first->type->code == TYPE_POINTER ? PRECEDENCE_UNARY
		                                               : PRECEDENCE_PRIMARY;
	case SYNTAX_REFERENCE:
	case SYNTAX_CAST:
	case SYNTAX_AWAIT:
		return PRECEDENCE_UNARY;
	case SYNTAX_CALL:
		return precedence_of_call(p, node);
	case SYNTAX_CONDITIONAL:
	case SYNTAX_LAMBDA:
		return PRECEDENCE_CONDITIONAL;
	case SYNTAX_AS:
	case SYNTAX_IS:
		return PRECEDENCE_RELATION;
	default:
		return PRECEDENCE_PRIMARY;
	}
}

void print_list(struct printer *p, const struct syntax *first)
{
	for (const struct syntax *node = first; node; node = node->next) {
		print_text(p, node == first ? "" : ", ");
		print_expression(p, node, PRECEDENCE_CONDITIONAL);
	}
}

static void print_between(struct printer *p, const char *open, const struct syntax *first,
                          const char *close)
{
	print_text(p, open);
	print_list(p, first);
	print_text(p, close);
}

/* An operand that C# would convert anyway loses its cast, if the other one still gives the type. */
static void print_operand(struct printer *p, const struct syntax *node, const struct syntax *other,
                          enum precedence least)
{
	const struct syntax *bare = syntax_bare(node);
	bool gives_type = other && syntax_bare(other) == other && other->type == node->type;

	if (bare == node || gives_type || node->type->code == TYPE_INT) {
		print_expression(p, bare, least);
		return;
	}
	print_text(p, "(");
	print_type(p, node->type);
	print_text(p, ")");
	print_expression(p, bare, PRECEDENCE_PRIMARY);
}

void print_operation(struct printer *p, enum syntax_operator op, const struct syntax *a,
                     const struct syntax *b)
{
	enum precedence own = operators[op].precedence;
	/* Few readers know how the bitwise operators rank, or `&&` against `||`. */
	bool is_obscure =
		(own >= PRECEDENCE_OR && own <= PRECEDENCE_AND) || own == PRECEDENCE_SHIFT;
	enum precedence least = is_obscure                  ? PRECEDENCE_UNARY
	                        : own == PRECEDENCE_OR_ELSE ? PRECEDENCE_OR
	                                                    : own + 1;
	bool compares_objects = op <= OPERATOR_NOT_EQUAL && a->type->form == HELD_OBJECT;

	if (!b) {
		print_text(p, operators[op].symbol);
		print_operand(p, a, NULL, op == OPERATOR_NEGATE ? PRECEDENCE_PRIMARY : own);
		return;
	}
	print_operand(p, a, compares_objects ? NULL : b,
	              precedence_of(p, syntax_bare(a)) == own && own != PRECEDENCE_EQUALITY
	                      ? own
	                      : least);
	print_text(p, " ");
	print_text(p, operators[op].symbol);
	print_text(p, " ");
	print_operand(p, b,
	              own == PRECEDENCE_SHIFT || compares_objects ? b
	              : syntax_bare(a) == a                       ? a
	                                    : &(struct syntax){ .type = b->type },
	              syntax_is_operator(b, op) && own <= PRECEDENCE_AND_ALSO ? own : least);
}

/* A class's own `==`, as Unity's objects have, is not what compares two references. */
static bool has_own_equality(const struct printer *p, const struct managed_type *type)
{
	for (unsigned depth = 0; type && depth < LIMIT_TYPE_DEPTH;
	     depth++, type = managed_base(p->game, type))
		if (definition_is(p->game, managed_definition(type), "UnityEngine", "Object"))
			return true;
	return false;
}

static void print_binary(struct printer *p, const struct syntax *node)
{
	const struct syntax *a = node->first;

	if (node->op <= OPERATOR_NOT_EQUAL && a->type->form == HELD_OBJECT &&
	    a->kind != SYNTAX_CAST && has_own_equality(p, a->type)) {
		print_text(p, "(object)");
		print_expression(p, a, PRECEDENCE_UNARY);
		print_text(p, node->op == OPERATOR_EQUAL ? " == " : " != ");
		print_expression(p, a->next, PRECEDENCE_RELATION);
	} else {
		print_operation(p, node->op, a, a->next);
	}
}

void print_variable(struct printer *p, const struct variable *variable)
{
	if (variable->role == VARIABLE_THIS) {
		print_text(p, "this");
	} else if (variable->name.size) {
		print_name(p, variable->name);
	} else {
		print_text(p, "_");
		if (variable->role == VARIABLE_PARAMETER)
			buffer_uint(p->out, variable->position);
	}
}

static void print_assignment(struct printer *p, const struct syntax *node)
{
	const struct syntax *value = node->first->next;

	print_expression(p, node->first, PRECEDENCE_UNARY);
	if ((node->op == OPERATOR_ADD || node->op == OPERATOR_SUBTRACT) &&
	    syntax_is_number(value, 1) && value->type->form == HELD_INTEGER &&
	    node->type->form != HELD_OBJECT && node->type->form != HELD_STRUCT) {
		print_text(p, node->op == OPERATOR_ADD ? "++" : "--");
		return;
	}
	print_text(p, " ");
	print_text(p, operators[node->op].symbol);
	print_text(p, "= ");
	if (node->first->type->code == TYPE_BYREF && value->kind != SYNTAX_REFERENCE)
		print_text(p, "ref ");
	print_expression(p, value, PRECEDENCE_CONDITIONAL);
}

static void print_literal(struct printer *p, const struct syntax *node)
{
	struct span text;

	if (metadata_literal(p->view->metadata, (uint32_t)node->number, &text))
		escape_json(p->out, text);
	else
		print_text(p, "__raw_string()");
}

static void print_conditional(struct printer *p, const struct syntax *node)
{
	print_expression(p, node->first, PRECEDENCE_COALESCE);
	print_text(p, " ? ");
	print_operand(p, syntax_child(node, 1), syntax_child(node, 2), PRECEDENCE_COALESCE);
	print_text(p, " : ");
	print_expression(p, syntax_child(node, 2), PRECEDENCE_CONDITIONAL);
}

static void print_with_type(struct printer *p, const char *before, const struct managed_type *type,
                            const char *after)
{
	print_text(p, before);
	print_type(p, type);
	print_text(p, after);
}

static void print_referent(struct printer *p, const struct syntax *node)
{
	print_text(p, node->first->type->code == TYPE_POINTER ? "*" : "");
	print_expression(p,
	                 node->first->kind == SYNTAX_REFERENCE &&
	                                 node->first->type->code == TYPE_BYREF
	                         ? node->first->first
	                         : node->first,
	                 precedence_of(p, node));
}

static void print_constant_or_blank(struct printer *p, const struct syntax *node)
{
	if (print_hides_constant(p, node))
		print_text(p, "_");
	else
		print_constant(p, node);
}

static void print_reference(struct printer *p, const struct syntax *node)
{
	const char *word = node->flags & FLAG_OUT ? "out " : "ref ";

	print_text(p, node->type->code == TYPE_POINTER ? "&" : word);
	print_expression(p, node->first, PRECEDENCE_UNARY);
}

static void print_cast(struct printer *p, const struct syntax *node)
{
	bool is_prefix = node->kind == SYNTAX_CAST;

	if (is_prefix)
		print_with_type(p, "(", node->type, ")");
	print_expression(p, node->first,
	                 is_prefix && !syntax_is(node->first, SYNTAX_CAST) ? PRECEDENCE_PRIMARY
	                                                                   : PRECEDENCE_UNARY);
	if (node->kind == SYNTAX_AS)
		print_with_type(p, " as ", node->type, "");
	else if (node->kind == SYNTAX_IS)
		print_with_type(p, " is ", node->named, "");
}

static void print_plain(struct printer *p, const struct syntax *node)
{
	switch (node->kind) {
	case SYNTAX_CONSTANT:
		print_constant_or_blank(p, node);
		break;
	case SYNTAX_LITERAL:
		print_literal(p, node);
		break;
	case SYNTAX_VARIABLE:
		print_variable(p, node->variable);
		break;
	case SYNTAX_FIELD:
		print_field(p, node);
		break;
	case SYNTAX_ELEMENT:
		print_expression(p, node->first, PRECEDENCE_PRIMARY);
		print_between(p, "[", node->first->next, "]");
		break;
	case SYNTAX_LENGTH:
		print_expression(p, node->first, PRECEDENCE_PRIMARY);
		print_text(p, ".Length");
		break;
	case SYNTAX_REFERENT:
		print_referent(p, node);
		break;
	case SYNTAX_REFERENCE:
		print_reference(p, node);
		break;
	case SYNTAX_CALL:
		print_call(p, node);
		break;
	case SYNTAX_NEW:
		print_with_type(p, "new ", node->type, "(");
		print_list(p, node->first);
		print_text(p, ")");
		break;
	case SYNTAX_NEW_ARRAY:
		print_new_array(p, node);
		break;
	case SYNTAX_COMPOSE:
	case SYNTAX_FILLED:
		print_initialised(p, node);
		break;
	case SYNTAX_UNARY:
		print_operation(p, node->op, node->first, NULL);
		break;
	case SYNTAX_BINARY:
		print_binary(p, node);
		break;
	case SYNTAX_CONDITIONAL:
		print_conditional(p, node);
		break;
	case SYNTAX_CAST:
	case SYNTAX_AS:
	case SYNTAX_IS:
		print_cast(p, node);
		break;
	case SYNTAX_DECLARE: /* after `out` */
		print_type(p, node->type);
		print_text(p, " ");
		print_variable(p, node->variable);
		break;
	case SYNTAX_UNLESS_NULL:
		print_expression(p, node->first, PRECEDENCE_PRIMARY);
		print_text(p, "?");
		break;
	case SYNTAX_TYPEOF:
		print_with_type(p, "typeof(", node->named, ")");
		break;
	case SYNTAX_METHOD_GROUP:
		print_method_group(p, node);
		break;
	case SYNTAX_FUNCTION:
		print_text(p, node->text);
		print_between(p, "(", node->first, ")");
		break;
	case SYNTAX_AWAIT:
	case SYNTAX_YIELD:
		print_suspension(p, node);
		break;
	case SYNTAX_LAMBDA:
		print_lambda(p, node);
		break;
	case SYNTAX_ASSIGN:
		print_assignment(p, node);
		break;
	default:
		print_raw(p, node);
	}
}

void print_expression(struct printer *p, const struct syntax *node, enum precedence least)
{
	node = syntax_bare(node);
	if ((node->kind == SYNTAX_CALL || node->kind == SYNTAX_NEW) && node->flags & FLAG_IMPLICIT)
		node = syntax_bare(node->first);
	bool is_enclosed = precedence_of(p, node) < least;
	bool was_in_raw = p->is_in_raw;

	p->is_in_raw &= node->kind == SYNTAX_CONSTANT || node->kind == SYNTAX_BINARY ||
	                node->kind == SYNTAX_CAST || node->kind == SYNTAX_CONDITIONAL;
	print_text(p, is_enclosed ? "(" : "");
	print_plain(p, node);
	p->is_in_raw = was_in_raw;
	p->calls_shared_body |= node->kind == SYNTAX_CALL && node->flags & FLAG_SHARED;
	print_text(p, is_enclosed ? ")" : "");
}
