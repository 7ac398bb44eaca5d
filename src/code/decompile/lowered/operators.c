/* Operators that are calls in IL: of strings, of delegates, and those that a type declares. */
#include "code/decompile/lowered/lowered.h"

#include "code/ir/operation.h"
#include "game/types/definition.h"

enum {
	METHOD_LIMIT = 1024
};

static bool is_string(const struct syntax *node)
{
	return node->type->code == TYPE_STRING && node->kind != SYNTAX_CONSTANT;
}

/* C# calls ToString on a number by itself. */
static struct syntax *piece_of(struct workshop *shop, struct syntax *argument, bool may_be_number)
{
	while (argument != syntax_bare(argument) && argument->type->form == HELD_OBJECT)
		argument = argument->first;
	if (may_be_number && syntax_calls(shop, argument, NULL, "ToString") &&
	    !argument->method->is_static && !argument->first->next &&
	    argument->first->type->code >= TYPE_BOOL &&
	    argument->first->type->code <= TYPE_DOUBLE &&
	    argument->first->type == argument->method->owner)
		argument = argument->first;
	return syntax_take(shop, argument);
}

bool rule_join_strings(struct workshop *shop, struct syntax *node)
{
	if (!syntax_calls(shop, node, "String", "Concat") || node->method->arguments ||
	    node->type->code != TYPE_STRING)
		return false;
	struct syntax *first = node->first;

	if (!first->next)
		first = syntax_is(syntax_bare(first), SYNTAX_NEW_ARRAY)
		                ? syntax_bare(first)->first->next
		                : NULL;
	if (!first || !first->next ||
	    (!is_string(syntax_bare(first)) && !is_string(syntax_bare(first->next))))
		return false;
	for (const struct syntax *piece = first; piece; piece = piece->next)
		if (piece->type->form != HELD_OBJECT) /* spans */
			return false;
	struct syntax *second = piece_of(shop, first->next, true);
	struct syntax *sum = piece_of(shop, first, is_string(second));

	if (!is_string(sum) && !is_string(second))
		second = piece_of(shop, first->next, false);
	for (struct syntax *piece = first->next; piece; piece = piece->next) {
		sum = syntax_operation(shop, OPERATOR_ADD, sum,
		                       piece == first->next ? second : piece_of(shop, piece, true));
		sum->type = node->type;
	}
	syntax_replace(node, sum);
	return true;
}

/* Of the class library and the engine it is known that `!=` is the opposite of `==`. */
static bool is_trusted(const struct workshop *shop, const struct managed_type *type)
{
	struct span space = metadata_text(shop->game->metadata, COL_TYPE_NAMESPACE, type->row);

	return span_is(space, "System") || span_is(space, "System.Reflection") ||
	       span_is(space, "UnityEngine");
}

static const struct managed_method *
opposite_of(struct workshop *shop, const struct managed_method *method, const char *name)
{
	const struct metadata *metadata = shop->game->metadata;
	uint32_t owner = method->owner->row;
	uint32_t count = MINIMUM(member_count(metadata, MEMBER_METHOD, owner), METHOD_LIMIT);

	workshop_spend(shop, count / 4);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t row = member_at(metadata, MEMBER_METHOD, owner, i);
		const struct managed_method *other =
			span_is(member_name(metadata, MEMBER_METHOD, row), name)
				? managed_method_of(shop->game, row, managed_method_scope(method))
				: NULL;

		if (other && other->is_static && other->parameter_count == 2 &&
		    other->result == method->result &&
		    other->parameters[0] == method->parameters[0] &&
		    other->parameters[1] == method->parameters[1])
			return other;
	}
	return NULL;
}

bool rule_negate_operator(struct workshop *shop, struct syntax *node)
{
	struct syntax *call = node->first;
	enum syntax_operator op = node->op == OPERATOR_NOT && call->kind == SYNTAX_CALL
	                                  ? method_operator(shop, call->method)
	                                  : OPERATOR_NONE;
	const struct managed_method *opposite =
		op <= OPERATOR_NOT_EQUAL && is_trusted(shop, call->method->owner)
			? opposite_of(shop, call->method,
	                              op == OPERATOR_EQUAL ? "op_Inequality" : "op_Equality")
			: NULL;

	if (!opposite)
		return false;
	call->method = opposite;
	syntax_replace(node, call);
	return true;
}

/* A constant, and a number that is converted first, could lead C# to another operator. */
static bool is_plain_conversion(const struct workshop *shop, const struct syntax *node)
{
	const struct syntax *operand = node->first;

	return syntax_calls(shop, node, NULL, "op_Implicit") && node->method->is_static &&
	       operand && !operand->next &&
	       (operand->type->form == HELD_OBJECT
	                ? operand->kind != SYNTAX_CONSTANT
	                : syntax_bare(operand) == operand && (operand->kind != SYNTAX_CONSTANT ||
	                                                      operand->type->code >= TYPE_INT));
}

static bool is_overloaded(struct workshop *shop, const struct managed_method *method)
{
	const struct metadata *metadata = shop->game->metadata;
	struct span name = member_name(metadata, MEMBER_METHOD, method->row);
	uint32_t count = member_count(metadata, MEMBER_METHOD, method->owner->row);

	workshop_spend(shop, MINIMUM(count, METHOD_LIMIT) / 4);
	for (uint32_t i = 0; i < count && count <= METHOD_LIMIT; i++) {
		uint32_t row = member_at(metadata, MEMBER_METHOD, method->owner->row, i);

		if (row != method->row &&
		    span_equal(member_name(metadata, MEMBER_METHOD, row), name) &&
		    metadata_cell(metadata, COL_METHOD_PARAMETER_COUNT, row) >=
		            method->parameter_count)
			return true;
	}
	return count > METHOD_LIMIT;
}

static bool leaves_no_choice(struct workshop *shop, const struct syntax *parent,
                             const struct syntax *child)
{
	switch (parent->kind) {
	case SYNTAX_ASSIGN:
		return parent->op == OPERATOR_NONE && child != parent->first;
	case SYNTAX_CALL:
		return (child != parent->first || parent->method->is_static) &&
		       !method_is_accessor(shop, parent->method, "op_") &&
		       !is_overloaded(shop, parent->method);
	case SYNTAX_BINARY:
	case SYNTAX_UNARY:
		return child->type->code == TYPE_BOOL && parent->op >= OPERATOR_AND_ALSO;
	case SYNTAX_CONDITIONAL:
		return child == parent->first;
	case SYNTAX_IF ... SYNTAX_FOR:
	case SYNTAX_MEMBER:
	case SYNTAX_RETURN:
		return true;
	default:
		return false;
	}
}

/* `new int?(x)` is a conversion, and `+= new Action(F)` is `+= F`. */
static void hide_creation(struct workshop *shop, const struct syntax *parent, struct syntax *made)
{
	struct syntax *value = made->first;

	if (definition_is(shop->game, managed_definition(made->type), "System", "Nullable`1")) {
		bool is_exact = syntax_bare(value) == value &&
		                (value->kind != SYNTAX_CONSTANT || value->type->code == TYPE_BOOL ||
		                 value->type->code >= TYPE_INT);

		made->kind = SYNTAX_CAST;
		made->number = 0;
		made->flags = is_exact && leaves_no_choice(shop, parent, made) ? FLAG_IMPLICIT : 0;
	} else if (value->kind == SYNTAX_METHOD_GROUP && !value->method->arguments && !made->next &&
	           (parent->kind == SYNTAX_ASSIGN
	                    ? parent->type == made->type && !syntax_assigned(parent)
	                    : parent->kind == SYNTAX_CALL && parent->method->parameter_count &&
	                              parent->method->parameters[parent->method->parameter_count -
	                                                         1] == made->type &&
	                              leaves_no_choice(shop, parent, made))) {
		made->flags |= FLAG_IMPLICIT;
	}
}

void conversions_hide(struct workshop *shop, struct syntax *node)
{
	workshop_enter(shop);
	SYNTAX_EACH (child, node) {
		if (is_plain_conversion(shop, child) && leaves_no_choice(shop, node, child))
			child->flags |= FLAG_IMPLICIT;
		if (child->kind == SYNTAX_NEW && child->first && !child->first->next)
			hide_creation(shop, node, child);
		if (child->first)
			conversions_hide(shop, child);
	}
	workshop_leave(shop);
}

static const struct syntax *enum_behind(const struct syntax *node)
{
	while (node->kind == SYNTAX_CAST && node->type->form == HELD_INTEGER &&
	       !type_is_enum(node->type))
		node = node->first;
	return type_is_enum(node->type) ? node : NULL;
}

/* The compiler tests only the byte that holds the flags: `((byte)flags & 4) != 0`. */
bool rule_test_flags(struct workshop *shop, struct syntax *node)
{
	if (node->op > OPERATOR_NOT_EQUAL || node->first->next->kind != SYNTAX_CONSTANT)
		return false;
	const struct syntax *masked = node->first;

	while (masked->kind == SYNTAX_CAST && masked->type->form == HELD_INTEGER)
		masked = masked->first;
	if (!syntax_is_operator(masked, OPERATOR_AND) || type_is_enum(masked->type) ||
	    masked->first->next->kind != SYNTAX_CONSTANT || !enum_behind(masked->first))
		return false;
	const struct syntax *flags = enum_behind(masked->first);
	uint64_t mask = masked->first->next->number;
	uint64_t wanted = node->first->next->number;

	/* No cast on the way may change a bit of the mask. */
	for (const struct syntax *cast = node->first;; cast = cast->first) {
		if (mask > ir_mask(managed_size(shop->game, cast->type)) >>
		    !type_is_unsigned(cast->type))
			return false;
		if (cast == flags)
			break;
	}
	if (wanted & ~mask)
		return false;
	struct syntax *kept = syntax_operation(shop, OPERATOR_AND, syntax_take(shop, flags),
	                                       syntax_constant(shop, flags->type, mask));

	syntax_replace(node, syntax_operation(shop, node->op, kept,
	                                      syntax_constant(shop, flags->type, wanted)));
	return true;
}

/* `a + b * -2f` is what compilers make of `a - b * 2f`. */
bool rule_subtract_product(struct workshop *shop, struct syntax *node)
{
	struct syntax *product = node->first->next;

	if (node->op != OPERATOR_ADD || node->type->form != HELD_REAL ||
	    (!syntax_is_operator(product, OPERATOR_MULTIPLY) &&
	     !syntax_is_operator(product, OPERATOR_DIVIDE)))
		return false;
	struct syntax *factor = product->first->next;
	uint64_t sign = ir_mask(managed_size(shop->game, node->type)) / 2 + 1;

	if (factor->kind != SYNTAX_CONSTANT || !(factor->number & sign))
		return false;
	factor->number ^= sign;
	node->op = OPERATOR_SUBTRACT;
	return true;
}
