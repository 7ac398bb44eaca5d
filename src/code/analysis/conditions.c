/* Truth values: comparisons, the tests of a CPU's flags, and selects. */
#include "code/analysis/builder.h"

enum {
	DEPTH_LIMIT = 8
};

static bool is_truth_at_depth(const struct analysis *an, ir_ref value, unsigned depth)
{
	const struct node *node = node_at(an, value);

	switch (depth < 4 ? node->code : IR_UNKNOWN) {
	case IR_COMPARE:
	case IR_REAL_COMPARE:
	case IR_THREW:
	case NODE_IS:
		return true;
	case IR_CONSTANT:
		return depth && node->number <= 1;
	case IR_EXTEND:
		return is_truth_at_depth(an, node->a, depth + 1);
	case IR_AND:
	case IR_OR:
	case IR_XOR:
	case IR_SELECT:
		return is_truth_at_depth(an, node->a, depth + 1) &&
		       is_truth_at_depth(an, node->b, depth + 1);
	case IR_SLICE:
		if (!node->number && is_truth_at_depth(an, node->a, depth + 1))
			return true;
		break;
	default:
		break;
	}
	return node_type(node) && node_type(node)->scalar == TYPE_BOOL;
}

bool analysis_is_truth(const struct analysis *an, ir_ref value)
{
	return is_truth_at_depth(an, value, 0);
}

static enum ir_condition mirrored(enum ir_condition condition)
{
	static const uint8_t mirrors[] = {
		[IR_EQUAL] = IR_EQUAL,  [IR_NOT_EQUAL] = IR_NOT_EQUAL,
		[IR_LESS] = IR_GREATER, [IR_GREATER_EQUAL] = IR_LESS_EQUAL,
		[IR_GREATER] = IR_LESS, [IR_LESS_EQUAL] = IR_GREATER_EQUAL,
		[IR_ABOVE] = IR_BELOW,  [IR_BELOW_EQUAL] = IR_ABOVE_EQUAL,
		[IR_BELOW] = IR_ABOVE,  [IR_ABOVE_EQUAL] = IR_BELOW_EQUAL,
	};

	return mirrors[condition];
}

static ir_ref compare_with_number(struct analysis *an, enum ir_condition condition, ir_ref a,
                                  uint64_t number)
{
	return make_compare(an, condition, a, make_constant(an, node_at(an, a)->size, number));
}

/* For `a` == 0, or with `is_not` for `a` != 0. */
static ir_ref simplify_zero_test(struct analysis *an, ir_ref a, bool is_not)
{
	const struct node *node = node_at(an, a);
	enum ir_condition condition = is_not ? IR_NOT_EQUAL : IR_EQUAL;

	switch (node->code) {
	case IR_COMPARE:
	case IR_REAL_COMPARE:
		if (is_not)
			return a;
		return make_operation(an, node->code,
		                      node->detail ^ (node->code == IR_COMPARE ? 1 : IR_ORDER_ANY),
		                      IR_TRUTH_SIZE, node->a, node->b);
	case IR_THREW:
	case NODE_IS:
		return is_not ? a : IR_NONE;
	case IR_SLICE:
		if (node->number || !analysis_is_truth(an, node->a))
			return IR_NONE;
		return compare_with_number(an, condition, node->a, 0);
	case IR_EXTEND:
		return compare_with_number(an, condition, node->a, 0);
	case IR_SUBTRACT:
	case IR_XOR:
		return make_compare(an, condition, node->a, node->b);
	case IR_ADD:
		if (node_at(an, node->b)->code != IR_CONSTANT)
			return IR_NONE;
		return compare_with_number(an, condition, node->a, -node_at(an, node->b)->number);
	case NODE_METADATA:
		/* A generic method fills its slots where it finds that it has no context yet. */
		if (node->fact.kind == FACT_METHOD_CONTEXT && !wants_body(an))
			return IR_NONE;
		return make_constant(an, IR_TRUTH_SIZE, is_not);
	case NODE_FRAME:
	case NODE_LITERAL:
		return make_constant(an, IR_TRUTH_SIZE, is_not);
	default:
		return IR_NONE;
	}
}

/* Against a number whose lower half is 0: whether the upper half is an int that decides alone. */
static bool compares_upper_half(const struct analysis *an, enum ir_condition condition,
                                const struct node *value)
{
	bool ignores_lower = condition == IR_LESS || condition == IR_GREATER_EQUAL ||
	                     condition == IR_BELOW || condition == IR_ABOVE_EQUAL;
	const struct node *whole = value->code == IR_SLICE ? node_at(an, value->a) : value;

	if (value->code == IR_SHIFT_LEFT)
		return node_is_number(node_at(an, value->b), 32);
	if (whole->code == IR_LOAD && !value->fact.kind)
		return ignores_lower && an->routine.places.items[whole->c].type;
	return ignores_lower &&
	       (value->code == IR_JOIN || (managed_has_form(node_type(whole), HELD_STRUCT) &&
	                                   !managed_has_form(node_type(value), HELD_INTEGER)));
}

static ir_ref simplify_against_number(struct analysis *an, enum ir_condition condition, ir_ref a,
                                      uint64_t number)
{
	const struct node *node = node_at(an, a);

	if (!number && (condition == IR_ABOVE || condition == IR_BELOW_EQUAL) &&
	    (node->code != IR_LOAD ||
	     managed_has_form(node_type(node), HELD_OBJECT))) /* not a length */
		return compare_with_number(an, condition == IR_ABOVE ? IR_NOT_EQUAL : IR_EQUAL, a,
		                           0);
	if (node->size == 8 && number == 1 && (condition | 1) == IR_GREATER_EQUAL &&
	    node->code == IR_SHIFT_LEFT)
		return compare_with_number(an, condition == IR_LESS ? IR_LESS_EQUAL : IR_GREATER, a,
		                           0);
	if (node->size == 8 && !(uint32_t)number && compares_upper_half(an, condition, node))
		return compare_with_number(an, condition, make_slice(an, a, 4, 4), number >> 32);
	if (condition > IR_NOT_EQUAL)
		return IR_NONE;
	if (number == 1 && analysis_is_truth(an, a))
		return compare_with_number(an, condition ^ 1, a, 0);
	if (number)
		return IR_NONE;
	/* Code compares a select of two constants to learn its condition again. */
	if (node->code == IR_SELECT && node_at(an, node->a)->code == IR_CONSTANT &&
	    node_at(an, node->b)->code == IR_CONSTANT)
		return make_select(an, node->c, compare_with_number(an, condition, node->a, 0),
		                   compare_with_number(an, condition, node->b, 0));
	return simplify_zero_test(an, a, condition == IR_NOT_EQUAL);
}

ir_ref make_compare(struct analysis *an, enum ir_condition condition, ir_ref a, ir_ref b)
{
	bool is_first_constant = node_at(an, a)->code == IR_CONSTANT;
	bool is_second_constant = node_at(an, b)->code == IR_CONSTANT;
	ir_ref simpler = IR_NONE;

	if (an->steps_left < 0 || an->slicing_depth > 4 * DEPTH_LIMIT)
		return make_operation(an, IR_COMPARE, condition, IR_TRUTH_SIZE, a, b);
	if (is_first_constant && !is_second_constant)
		return make_compare(an, mirrored(condition), b, a);
	if (an->routine.has_handlers &&
	    (simpler = unwinding_compare(an, condition, a, b)) != IR_NONE)
		return simpler;
	an->slicing_depth++;
	if (node_at(an, a)->fact.kind >= FACT_CLASS)
		simpler = metadata_compare(an, condition, a, b);
	if (simpler == IR_NONE && node_at(an, b)->fact.kind >= FACT_CLASS)
		simpler = metadata_compare(an, mirrored(condition), b, a);
	if (simpler == IR_NONE && is_second_constant && !is_first_constant)
		simpler = simplify_against_number(an, condition, a, node_at(an, b)->number);
	an->slicing_depth--;
	return simpler != IR_NONE ? simpler
	                          : make_operation(an, IR_COMPARE, condition, IR_TRUTH_SIZE, a, b);
}

ir_ref make_truth(struct analysis *an, ir_ref value)
{
	enum ir_code code = node_at(an, value)->code;

	if (code == IR_COMPARE || code == IR_REAL_COMPARE)
		return value;
	return compare_with_number(an, IR_NOT_EQUAL, value, 0);
}

ir_ref make_not(struct analysis *an, ir_ref value)
{
	return compare_with_number(an, IR_EQUAL, value, 0);
}

static struct fact select_fact(struct analysis *an, ir_ref condition, ir_ref then, ir_ref otherwise)
{
	struct fact first, second;
	bool has_first = fact_for_merge(
		an, then, knowledge_assume(an, an->knowledge, condition, true), &first);
	bool has_second = fact_for_merge(
		an, otherwise, knowledge_assume(an, an->knowledge, condition, false), &second);

	if (has_first && has_second)
		return fact_common(an, first, second);
	if (has_first)
		return first;
	return has_second ? second : NO_FACT;
}

static bool is_null_as_number(struct analysis *an, ir_ref value, ir_ref other, ir_ref condition,
                              bool holds)
{
	const struct node *test = node_at(an, condition);
	const struct node *node = node_at(an, value);

	return test->code == IR_COMPARE && test->detail == (holds ? IR_EQUAL : IR_NOT_EQUAL) &&
	       node_is_number(node_at(an, test->b), 0) &&
	       test->a == (node->code == IR_SLICE ? node->a : value) &&
	       managed_has_form(node_type(node_at(an, test->a)), HELD_OBJECT) &&
	       !managed_has_form(node_type(node_at(an, other)), HELD_OBJECT);
}

/* A select's value where this condition is known; any other value as it is. */
static ir_ref decided_by(struct analysis *an, ir_ref value, ir_ref condition, bool holds)
{
	const struct node *select = node_at(an, value);

	if (select->code != IR_SELECT)
		return value;
	const struct node *known = node_at(an, condition);
	const struct node *test = node_at(an, select->c);

	if (known->code != IR_COMPARE || test->code != IR_COMPARE ||
	    (known->detail ^ test->detail) > 1 || !analysis_is_same(an, known->a, test->a) ||
	    !analysis_is_same(an, known->b, test->b))
		return value;
	return holds == (known->detail == test->detail) ? select->a : select->b;
}

ir_ref make_select(struct analysis *an, ir_ref condition, ir_ref then, ir_ref otherwise)
{
	condition = make_truth(an, condition);
	if (node_at(an, condition)->code == IR_CONSTANT)
		return node_at(an, condition)->number ? then : otherwise;
	/* ARM sets a register on a condition, and then on the opposite one. */
	const struct node *a = node_at(an, then = decided_by(an, then, condition, true));
	const struct node *b = node_at(an, otherwise = decided_by(an, otherwise, condition, false));

	/* A register that holds null serves as the number 0 too. */
	if (is_null_as_number(an, then, otherwise, condition, true))
		a = node_at(an, then = make_constant(an, a->size, 0));
	else if (is_null_as_number(an, otherwise, then, condition, false))
		b = node_at(an, otherwise = make_constant(an, b->size, 0));
	if (analysis_is_same(an, then, otherwise) || b->code == NODE_UNDEFINED ||
	    (a->code == IR_CONSTANT && node_is_number(b, a->number)))
		return then;
	if (a->code == NODE_UNDEFINED)
		return otherwise;
	if (node_is_number(a, 1) && node_is_number(b, 0))
		return make_extend(an, condition, a->size, false);
	if (node_is_number(a, 0) && node_is_number(b, 1))
		return make_extend(an, make_not(an, condition), a->size, false);
	struct fact fact = select_fact(an, condition, then, otherwise);
	ir_ref select =
		node_with_fact(an, node_new(an, IR_SELECT, a->size, then, otherwise, 0), fact);

	if (select != UNDEFINED)
		node_at(an, select)->c = condition;
	return select;
}

static ir_ref unknown_truth(struct analysis *an)
{
	return node_new(an, IR_UNKNOWN, IR_TRUTH_SIZE, IR_NONE, IR_NONE, 0);
}

static ir_ref make_either(struct analysis *an, enum ir_code code, ir_ref a, ir_ref b)
{
	return make_operation(an, code, 0, node_at(an, a)->size, a, b);
}

/* The sign of the result differs from that of `a`, although `b` could not turn it that way. */
static ir_ref test_overflow(struct analysis *an, const struct node *flags, ir_ref result,
                            bool is_sum)
{
	ir_ref turned = make_either(an, IR_XOR, flags->a, result);
	ir_ref other = make_either(an, IR_XOR, flags->b, is_sum ? result : flags->a);

	return compare_with_number(an, IR_LESS, make_either(an, IR_AND, turned, other), 0);
}

static ir_ref test_carry(struct analysis *an, const struct node *flags, ir_ref result)
{
	if (flags->detail != IR_FLAGS_BORROWED)
		return make_compare(an, flags->detail == IR_FLAGS_SUM ? IR_BELOW : IR_ABOVE_EQUAL,
		                    result, flags->a);
	return make_select(an, make_compare(an, IR_EQUAL, flags->a, flags->b), flags->c,
	                   make_compare(an, IR_BELOW, flags->a, flags->b));
}

/* `condition` is the first of its pair. */
static ir_ref test_result(struct analysis *an, const struct node *flags,
                          enum ir_condition condition)
{
	bool is_sum = flags->detail == IR_FLAGS_SUM || flags->detail == IR_FLAGS_ARM_SUM;
	bool is_borrowed = flags->detail == IR_FLAGS_BORROWED;
	ir_ref result = make_either(an, is_sum ? IR_ADD : IR_SUBTRACT, flags->a, flags->b);

	if (is_borrowed)
		result = make_either(an, IR_SUBTRACT, result,
		                     make_extend(an, flags->c, node_at(an, result)->size, false));
	switch (condition) {
	case IR_EQUAL:
		return compare_with_number(an, IR_EQUAL, result, 0);
	case IR_NEGATIVE:
		return compare_with_number(an, IR_LESS, result, 0);
	case IR_OVERFLOW:
		return test_overflow(an, flags, result, is_sum);
	case IR_BELOW:
		return test_carry(an, flags, result);
	case IR_ABOVE:
		return make_not(an, make_either(an, IR_OR, test_carry(an, flags, result),
		                                compare_with_number(an, IR_EQUAL, result, 0)));
	case IR_LESS:
		if (is_borrowed)
			return make_select(an, make_compare(an, IR_EQUAL, flags->a, flags->b),
			                   flags->c, make_compare(an, IR_LESS, flags->a, flags->b));
		/* fall through */
	case IR_GREATER:
		if (!is_sum || node_at(an, flags->b)->code != IR_CONSTANT)
			return unknown_truth(an);
		return compare_with_number(an, condition, flags->a, -node_at(an, flags->b)->number);
	default:
		return unknown_truth(an);
	}
}

static ir_ref test_at_depth(struct analysis *an, ir_ref value, enum ir_condition condition,
                            unsigned orders, unsigned depth);

/* Each path compared its own values, and the compiler has merged the branches. */
static ir_ref test_phi(struct analysis *an, const struct node *phi, enum ir_condition condition,
                       unsigned orders, unsigned depth)
{
	uint32_t count = routine_list(&an->routine, phi->b).count;
	ir_ref tests[DEPTH_LIMIT];

	if (count > DEPTH_LIMIT || an->routine.blocks.items[phi->block].closes_loop)
		return unknown_truth(an);
	for (uint32_t i = 0; i < count; i++) {
		ir_ref flags = routine_list(&an->routine, phi->b).items[i];

		tests[i] = flags == IR_NONE ? flags
		                            : test_at_depth(an, flags, condition, orders, depth);
	}
	return make_phi_like(an, phi, tests, IR_TRUTH_SIZE);
}

static ir_ref test_at_depth(struct analysis *an, ir_ref value, enum ir_condition condition,
                            unsigned orders, unsigned depth)
{
	const struct node *flags = node_at(an, value);

	if (depth == DEPTH_LIMIT || !spend(an, 1))
		return unknown_truth(an);
	if (flags->code == IR_SELECT)
		return make_select(an, flags->c,
		                   test_at_depth(an, flags->a, condition, orders, depth + 1),
		                   test_at_depth(an, flags->b, condition, orders, depth + 1));
	if (flags->code == NODE_PHI)
		return test_phi(an, flags, condition, orders, depth + 1);
	if (flags->code != IR_FLAGS)
		return unknown_truth(an);
	if (flags->detail == IR_FLAGS_FIXED)
		return make_constant(an, IR_TRUTH_SIZE, flags->number >> condition & 1);
	if (flags->detail == IR_FLAGS_REAL)
		return make_operation(an, IR_REAL_COMPARE, orders, IR_TRUTH_SIZE, flags->a,
		                      flags->b);
	if (flags->detail == IR_FLAGS_DIFFERENCE && condition <= IR_ABOVE_EQUAL)
		return make_compare(an, condition, flags->a, flags->b);
	ir_ref truth = test_result(an, flags, condition & ~1U);

	return condition & 1 ? make_not(an, truth) : truth;
}

ir_ref make_test(struct analysis *an, ir_ref flags, enum ir_condition condition, unsigned orders)
{
	return test_at_depth(an, flags, condition, orders, 0);
}
