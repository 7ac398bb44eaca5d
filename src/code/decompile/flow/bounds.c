#include "code/decompile/flow/counters.h"
#include "code/decompile/flow/rotation.h"

/* `sum >= 0` if it is ordered; else `sum == 0` or `sum != 0`. */
struct relation {
	struct sum sum;
	enum syntax_operator op;
	const struct managed_type *type;
};

static struct sum scaled(struct workshop *shop, const struct sum *sum, int64_t factor,
                         const struct variable *left_out)
{
	struct sum made = { sum->width, .is_too_long = sum->is_too_long };

	sum_add_constant(&made, sum->constant, factor);
	for (unsigned i = 0; i < sum->count; i++)
		if (!syntax_is_variable(sum->terms[i].node, left_out))
			sum_add(shop, &made, sum->terms[i].node,
			        (int64_t)((uint64_t)sum->terms[i].factor * (uint64_t)factor));
	return made;
}

static bool relation_of(struct workshop *shop, const struct syntax *test, struct relation *ret)
{
	if (!syntax_is_comparison(test) || !counter_width(shop, test->first->type))
		return false;
	int64_t sign = test->op == OPERATOR_LESS || test->op == OPERATOR_LESS_EQUAL ? -1 : 1;

	*ret = (struct relation){ { .width = counter_width(shop, test->first->type) },
		                  test->op <= OPERATOR_NOT_EQUAL ? test->op
		                                                 : OPERATOR_GREATER_EQUAL,
		                  test->first->type };
	sum_add(shop, &ret->sum, test->first, sign);
	sum_add(shop, &ret->sum, test->first->next, -sign);
	sum_add_constant(&ret->sum, test->op == OPERATOR_LESS || test->op == OPERATOR_GREATER, -1);
	return !ret->sum.is_too_long;
}

/* For a length or an unsigned number, `n != 0` is `n > 0`. */
static void order_if_positive(struct workshop *shop, struct relation *relation)
{
	const struct term *term = relation->sum.terms;

	if (relation->op != OPERATOR_NOT_EQUAL || relation->sum.count != 1 ||
	    relation->sum.constant || (term->factor != 1 && term->factor != -1) ||
	    (term->node->kind != SYNTAX_LENGTH && !type_is_unsigned(term->node->type)))
		return;
	relation->type = term->node->type;
	relation->sum = scaled(shop, &relation->sum, term->factor, NULL);
	relation->sum.constant = -1;
	relation->op = OPERATOR_GREATER_EQUAL;
}

/* A counter that nears its bound step by step differs from it as long as it falls short of it. */
static void order_by_counter(struct workshop *shop, struct relation *relation, bool rises)
{
	relation->sum = scaled(shop, &relation->sum, rises ? -1 : 1, NULL);
	sum_add_constant(&relation->sum, -1, 1);
	relation->op = OPERATOR_GREATER_EQUAL;
}

/* With the counter alone on the left, and the smallest constant on the right. */
static struct syntax *test_of(struct workshop *shop, const struct relation *relation,
                              struct variable *counter)
{
	int64_t factor = sum_factor(&relation->sum, counter);
	struct sum rest = scaled(shop, &relation->sum, -factor, counter);
	enum syntax_operator op = relation->op;

	if (op == OPERATOR_GREATER_EQUAL && factor < 0)
		op = rest.constant < 0 || !rest.count ? OPERATOR_LESS : OPERATOR_LESS_EQUAL;
	else if (op == OPERATOR_GREATER_EQUAL && rest.constant > 0)
		op = OPERATOR_GREATER;
	if (op == OPERATOR_LESS || op == OPERATOR_GREATER)
		sum_add_constant(&rest, factor, -1);
	/* Taking from an unsigned bound may wrap it round. */
	if (rest.is_too_long || (op > OPERATOR_NOT_EQUAL && type_is_unsigned(relation->type) &&
	                         rest.count && rest.constant < 0))
		return NULL;
	return syntax_operation(
		shop, op, syntax_convert(shop, syntax_variable(shop, counter), relation->type),
		sum_syntax(shop, &rest, relation->type));
}

static bool are_same(struct workshop *shop, const struct relation *one,
                     const struct relation *other)
{
	struct sum negated = scaled(shop, &other->sum, -1, NULL);

	return one->op == other->op && one->sum.width == other->sum.width &&
	       (sums_equal(shop, &one->sum, &other->sum) ||
	        (one->op <= OPERATOR_NOT_EQUAL && sums_equal(shop, &one->sum, &negated)));
}

static bool are_same_tests(struct workshop *shop, const struct syntax *one,
                           const struct syntax *other)
{
	return syntax_equal(shop, one, other) ||
	       (syntax_is_comparison(one) &&
	        syntax_is_operator(other, operator_mirrored(one->op)) &&
	        syntax_equal(shop, one->first, other->first->next) &&
	        syntax_equal(shop, one->first->next, other->first));
}

/* Where the two ends are not negative, it does not matter which kind of comparison is made. */
static bool has_small_side(struct workshop *shop, const struct syntax *test)
{
	const struct syntax *lower = test->op == OPERATOR_LESS || test->op == OPERATOR_LESS_EQUAL
	                                     ? test->first
	                                     : test->first->next;
	const struct probe constants = { .shop = shop };
	struct course course;

	return syntax_evaluate(&constants, lower, &course) && course.value <= INT32_MAX;
}

struct syntax *bound_match(struct workshop *shop, const struct bound *bound,
                           const struct syntax *first, const struct syntax *guard)
{
	struct relation own;
	struct relation initial;
	struct relation known;
	struct course course;
	bool holds = guard ? are_same_tests(shop, first, guard)
	                   : syntax_evaluate(&(struct probe){ .shop = shop }, first, &course) &&
	                             course.value;

	if (!relation_of(shop, bound->test, &own) || !relation_of(shop, first, &initial) ||
	    (guard && !relation_of(shop, guard, &known)))
		return holds && !bound->is_shifted ? bound->test : NULL;
	int64_t factor = sum_factor(&own.sum, bound->counter);
	bool counts = factor == 1 || factor == -1;
	bool is_exact = !bound->is_shifted || own.op <= OPERATOR_NOT_EQUAL;
	struct syntax *kept =
		bound->is_shifted && counts ? test_of(shop, &own, bound->counter) : bound->test;

	if (guard)
		holds |= are_same(shop, &initial, &known) &&
		         (own.op <= OPERATOR_NOT_EQUAL ||
		          type_is_unsigned(own.type) == type_is_unsigned(known.type));
	if (!counts || !bound->is_fixed) {
		if (guard && !holds && !type_is_unsigned(own.type)) {
			order_if_positive(shop, &known);
			holds = !type_is_unsigned(known.type) && are_same(shop, &initial, &known);
		}
		return holds && is_exact ? kept : NULL;
	}
	if (own.op == OPERATOR_NOT_EQUAL &&
	    (bound->stride == 1 || bound->stride == -1 ||
	     (!initial.sum.count && initial.sum.constant % bound->stride == 0))) {
		order_by_counter(shop, &own, (factor > 0) == (bound->stride > 0));
		order_by_counter(shop, &initial, (factor > 0) == (bound->stride > 0));
		own.type = bound->counter->type;
	} else if (own.op <= OPERATOR_NOT_EQUAL) {
		return holds ? kept : NULL;
	} else if (type_is_unsigned(own.type) && has_small_side(shop, first)) {
		own.type = guard ? own.type : bound->counter->type;
	} else if (!holds && guard && known.op > OPERATOR_NOT_EQUAL &&
	           type_is_unsigned(own.type) != type_is_unsigned(known.type) &&
	           !has_small_side(shop, guard)) {
		return NULL;
	}
	if (!guard)
		return holds && !initial.sum.count && initial.sum.constant >= 0
		               ? test_of(shop, &own, bound->counter)
		               : NULL;
	order_if_positive(shop, &known);
	own.type = known.type;
	if (are_same(shop, &initial, &known))
		return test_of(shop, &own, bound->counter);
	return holds ? kept : NULL;
}
