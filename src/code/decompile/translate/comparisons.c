/* Conditions. */
#include "code/decompile/translate/translator.h"

#include "base/reader.h"

/* One operand of a comparison, without an extension that changes nothing of the answer. */
static ir_ref unextended(struct translator *t, ir_ref ref, const struct node *other,
                         bool *ret_is_narrow)
{
	const struct node *node = node_of(t, ref);
	const struct managed_type *type = node->code == IR_EXTEND ? value_type(t, node->a) : NULL;

	if (!managed_has_form(type, HELD_INTEGER) ||
	    type_is_unsigned(type) == (node->detail == IR_SIGNED))
		return ref;
	uint32_t size = node_of(t, node->a)->size;
	uint64_t kept =
		node->detail ? (uint64_t)sign_extend(other->number, 8 * size) & ir_mask(node->size)
			     : other->number & ir_mask(size);

	*ret_is_narrow = other->code == IR_CONSTANT
	                         ? kept == other->number
	                         : other->code == IR_EXTEND && other->detail == node->detail &&
	                                   value_type(t, other->a) == type;
	return *ret_is_narrow ? node->a : ref;
}

static const struct managed_type *compared_type(struct translator *t, ir_ref a, ir_ref b,
                                                enum ir_condition condition)
{
	const struct managed_type *first = value_type(t, a);
	const struct managed_type *second = value_type(t, b);
	const struct managed_type *type =
		first && !(type_is_enum(second) && first->code == second->scalar) ? first : second;
	uint32_t size = node_of(t, a)->size;
	bool is_signed = condition < IR_ABOVE;

	if (condition <= IR_NOT_EQUAL && type) {
		if (type->form == HELD_OBJECT && (node_is_number(node_of(t, b), 0) || !second))
			return type;
		/* Two strings, or two of Unity's objects, have an operator of their own. */
		if (type->form == HELD_OBJECT)
			return primitive(t, TYPE_OBJECT);
		if (type->code == TYPE_BOOL &&
		    (type == second ||
		     (node_of(t, b)->code == IR_CONSTANT && node_of(t, b)->number <= 1)))
			return type;
		if ((type->form == HELD_INTEGER && type->code != TYPE_BOOL) ||
		    type->code == TYPE_POINTER)
			return type;
	}
	if (type_has_code(type, TYPE_POINTER) && !is_signed)
		return type;
	if (managed_has_form(type, HELD_INTEGER) && type->code != TYPE_BOOL &&
	    type->scalar <= TYPE_ULONG && type_is_unsigned(type) != is_signed)
		return type;
	return integer_type(t, size, is_signed);
}

static struct syntax *compare_integers(struct translator *t, const struct node *node)
{
	static const uint8_t operators[] = {
		OPERATOR_EQUAL,   OPERATOR_NOT_EQUAL,     OPERATOR_LESS,    OPERATOR_GREATER_EQUAL,
		OPERATOR_GREATER, OPERATOR_LESS_EQUAL,    OPERATOR_GREATER, OPERATOR_LESS_EQUAL,
		OPERATOR_LESS,    OPERATOR_GREATER_EQUAL,
	};
	ir_ref a = phi_resolve(t, node->a);
	ir_ref b = phi_resolve(t, node->b);
	enum ir_condition condition = node->detail;
	bool is_narrow = false;

	if (condition <= IR_NOT_EQUAL && node_is_number(node_of(t, b), 0)) {
		const struct managed_type *type = value_type(t, a);

		if (type_has_code(type, TYPE_BOOL) ||
		    (node_of(t, a)->code == IR_SELECT && analysis_is_truth(t->analysis, a))) {
			struct syntax *truth = value_as(t, a, primitive(t, TYPE_BOOL));

			return condition == IR_EQUAL ? syntax_not(t->shop, truth) : truth;
		}
	}
	/* A signed value that was extended compares as it is, unless the comparison is unsigned. */
	if (condition < IR_ABOVE || !node_of(t, a)->detail)
		a = unextended(t, a, node_of(t, b), &is_narrow);
	const struct managed_type *type =
		is_narrow ? value_type(t, a) : compared_type(t, a, b, condition);

	if (is_narrow)
		b = slice_of(t, b, 0, node_of(t, a)->size);
	if (!type || (type->code == TYPE_BOOL && condition > IR_NOT_EQUAL))
		type = primitive(t, TYPE_LONG);
	struct syntax *left = value_as(t, a, type);

	return syntax_operation(t->shop, operators[condition], left, value_as(t, b, type));
}

/* `a < b || a > b`, and whether either is no number, take two comparisons. */
static struct syntax *compare_twice(struct translator *t, const struct node *node,
                                    const struct managed_type *type, unsigned orders)
{
	bool is_ordered = orders == (IR_ORDER_LESS | IR_ORDER_GREATER);
	struct syntax *a = value_as(t, node->a, type);
	struct syntax *first =
		syntax_operation(t->shop, is_ordered ? OPERATOR_LESS : OPERATOR_EQUAL, a,
	                         value_as(t, is_ordered ? node->b : node->a, type));

	if (!is_ordered && (node->a == node->b || node_of(t, node->b)->code == IR_CONSTANT))
		return first;
	a = value_as(t, is_ordered ? node->a : node->b, type);
	return syntax_operation(t->shop, is_ordered ? OPERATOR_OR_ELSE : OPERATOR_AND_ALSO, first,
	                        syntax_operation(t->shop,
	                                         is_ordered ? OPERATOR_GREATER : OPERATOR_EQUAL, a,
	                                         value_as(t, node->b, type)));
}

static struct syntax *compare_reals(struct translator *t, const struct node *node)
{
	static const uint8_t operators[] = {
		[IR_ORDER_LESS] = OPERATOR_LESS,
		[IR_ORDER_EQUAL] = OPERATOR_EQUAL,
		[IR_ORDER_LESS | IR_ORDER_EQUAL] = OPERATOR_LESS_EQUAL,
		[IR_ORDER_GREATER] = OPERATOR_GREATER,
		[IR_ORDER_GREATER | IR_ORDER_EQUAL] = OPERATOR_GREATER_EQUAL,
	};
	const struct managed_type *type =
		primitive(t, node_of(t, node->a)->size == 4 ? TYPE_FLOAT : TYPE_DOUBLE);
	bool is_negated = node->detail & IR_ORDER_NAN;
	unsigned orders = is_negated ? node->detail ^ IR_ORDER_ANY : node->detail;
	struct syntax *truth;

	if (!orders) {
		truth = syntax_truth(t->shop, false);
	} else if (orders & IR_ORDER_LESS && orders & IR_ORDER_GREATER) {
		truth = compare_twice(t, node, type, orders);
	} else {
		truth = value_as(t, node->a, type);
		truth = syntax_operation(t->shop, operators[orders], truth,
		                         value_as(t, node->b, type));
	}
	return is_negated ? syntax_not(t->shop, truth) : truth;
}

struct syntax *is_not_null(struct translator *t, struct syntax *value)
{
	const struct managed_type *object = primitive(t, TYPE_OBJECT);

	return syntax_operation(t->shop, OPERATOR_NOT_EQUAL, syntax_convert(t->shop, value, object),
	                        syntax_constant(t->shop, object, 0));
}

static struct syntax *type_test(struct translator *t, const struct node *node)
{
	struct syntax *test = syntax_new(
		t->shop, SYNTAX_IS, primitive(t, TYPE_BOOL),
		value_as(t, node->a, value_type(t, node->a) ? NULL : primitive(t, TYPE_OBJECT)),
		NULL);

	test->named = node->fact.type;
	return test;
}

struct syntax *condition_of(struct translator *t, ir_ref ref)
{
	const struct node *node = node_of(t, ref = phi_resolve(t, ref));
	const struct managed_type *truth = primitive(t, TYPE_BOOL);
	struct syntax *first;

	switch (node->code) {
	case IR_COMPARE:
		return compare_integers(t, node);
	case IR_REAL_COMPARE:
		return compare_reals(t, node);
	case NODE_IS:
		return type_test(t, node);
	case IR_THREW:
		return raw_value(t, "threw", truth, NULL, NULL);
	case IR_AND:
	case IR_OR:
	case IR_XOR:
		if (!analysis_is_truth(t->analysis, ref))
			break;
		/* Neither side has an effect, so nothing is lost if the second is not evaluated. */
		first = value_as(t, node->a, truth);
		return syntax_operation(t->shop,
		                        node->code == IR_XOR   ? OPERATOR_NOT_EQUAL
		                        : node->code == IR_AND ? OPERATOR_AND_ALSO
		                                               : OPERATOR_OR_ELSE,
		                        first, value_as(t, node->b, truth));
	default:
		break;
	}
	return syntax_convert(t->shop, value_as(t, ref, NULL), truth);
}
