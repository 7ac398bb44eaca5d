/*
 * Runs an expression on one value of its subject, and finds how far that result holds. A few runs
 * so cover all values, however the compiler has written a test.
 */
#include "code/decompile/syntax/numbers.h"

#include "base/reader.h"

enum {
	NODE_LIMIT = 96
};

struct evaluator {
	const struct probe *probe;
	struct workshop *shop;
	unsigned nodes_left;
};

uint64_t integer_extended(const struct workshop *shop, const struct managed_type *type,
                          uint64_t bits)
{
	uint32_t size = managed_size(shop->game, type);

	if (size >= 8 || !size)
		return bits;
	return type_is_unsigned(type) ? bits & (((uint64_t)1 << 8 * size) - 1)
	                              : (uint64_t)sign_extend(bits, 8 * size);
}

uint64_t integer_lowest(const struct workshop *shop, const struct managed_type *type)
{
	uint32_t size = MINIMUM(MAXIMUM(managed_size(shop->game, type), 1), 8);

	return type_is_unsigned(type) ? 0 : UINT64_MAX << (8 * size - 1);
}

uint64_t integer_highest(const struct workshop *shop, const struct managed_type *type)
{
	return integer_extended(shop, type, integer_lowest(shop, type) - 1);
}

enum syntax_operator operator_mirrored(enum syntax_operator op)
{
	static const uint8_t mirrors[] = { OPERATOR_EQUAL,   OPERATOR_NOT_EQUAL,
		                           OPERATOR_GREATER, OPERATOR_LESS_EQUAL,
		                           OPERATOR_LESS,    OPERATOR_GREATER_EQUAL };

	return mirrors[op];
}

static bool is_below(const struct managed_type *type, uint64_t a, uint64_t b)
{
	return type_is_unsigned(type) ? a < b : (int64_t)a < (int64_t)b;
}

static struct course compare(const struct managed_type *type, enum syntax_operator op,
                             struct course a, struct course b)
{
	if (b.rises && !a.rises)
		return compare(type, operator_mirrored(op), b, a);
	struct course result = { .run = b.rises ? 0 : MINIMUM(a.run, b.run) };
	bool is_less = is_below(type, a.value, b.value);
	bool is_equal = a.value == b.value;

	if (a.rises && (is_less || is_equal))
		result.run = MINIMUM(result.run, is_equal ? 0 : b.value - a.value - 1);
	if (op <= OPERATOR_NOT_EQUAL)
		result.value = is_equal;
	else if (op <= OPERATOR_GREATER_EQUAL)
		result.value = is_less;
	else
		result.value = !is_less && !is_equal;
	result.value ^= op & 1;
	return result;
}

static bool evaluate(struct evaluator *e, const struct syntax *node, struct course *ret);

/* `(x | 1) == 3` cannot hold outside a narrow range of `x`. False if `x` is inside it. */
static bool compare_masked(struct evaluator *e, const struct syntax *node, uint64_t wanted,
                           struct course *ret)
{
	const struct syntax *masked = node->first;
	bool is_or = syntax_is_operator(masked, OPERATOR_OR);
	struct course x;

	if (node->op > OPERATOR_NOT_EQUAL ||
	    (!is_or && !syntax_is_operator(masked, OPERATOR_AND)) ||
	    masked->first->next->kind != SYNTAX_CONSTANT || !evaluate(e, masked->first, &x) ||
	    !x.rises)
		return false;
	uint64_t mask = masked->first->next->number;
	uint64_t ignored = integer_extended(e->shop, masked->type, is_or ? mask : ~mask);

	if ((int64_t)ignored < 0)
		return false;
	if (is_below(masked->type, x.value, wanted & ~ignored))
		x.run = MINIMUM(x.run, (wanted & ~ignored) - x.value - 1);
	else if (!is_below(masked->type, wanted | ignored, x.value))
		return false;
	*ret = (struct course){ node->op == OPERATOR_NOT_EQUAL, x.run, false };
	return true;
}

static bool calculate(const struct workshop *shop, const struct syntax *node, uint64_t a,
                      uint64_t b, uint64_t *ret)
{
	uint64_t distance = b & (managed_size(shop->game, node->type) > 4 ? 63 : 31);

	switch (node->op) {
	case OPERATOR_ADD:
	case OPERATOR_SUBTRACT:
		*ret = node->op == OPERATOR_ADD ? a + b : a - b;
		return true;
	case OPERATOR_MULTIPLY:
		*ret = a * b;
		return true;
	case OPERATOR_AND:
		*ret = a & b;
		return true;
	case OPERATOR_OR:
		*ret = a | b;
		return true;
	case OPERATOR_XOR:
		*ret = a ^ b;
		return true;
	case OPERATOR_SHIFT_LEFT:
		*ret = a << distance;
		return true;
	case OPERATOR_SHIFT_RIGHT:
		*ret = is_below(node->type, a, 0) ? ~(~a >> distance) : a >> distance;
		return true;
	default:
		return false;
	}
}

/* Goes on with the operand that the first one chooses. */
static bool evaluate_choice(struct evaluator *e, const struct syntax *node, struct course *ret)
{
	struct course test;

	if (!evaluate(e, node->first, &test))
		return false;
	*ret = test;
	if (node->kind != SYNTAX_CONDITIONAL && !test.value == (node->op == OPERATOR_AND_ALSO))
		return true;
	if (!evaluate(e,
	              syntax_child(node, node->kind == SYNTAX_CONDITIONAL && !test.value ? 2 : 1),
	              ret))
		return false;
	ret->run = MINIMUM(ret->run, test.run);
	return true;
}

static bool evaluate_binary(struct evaluator *e, const struct syntax *node, struct course *ret)
{
	struct course a;
	struct course b;

	if (node->op == OPERATOR_AND_ALSO || node->op == OPERATOR_OR_ELSE)
		return evaluate_choice(e, node, ret);
	if (!evaluate(e, node->first, &a) || !evaluate(e, node->first->next, &b))
		return false;
	if (syntax_is_comparison(node)) {
		if (a.run || node->first->next->kind != SYNTAX_CONSTANT ||
		    !compare_masked(e, node, b.value, ret))
			*ret = compare(node->first->type, node->op, a, b);
		return true;
	}
	if (node->op == OPERATOR_AND && a.rises && !b.rises && b.value > 1 &&
	    !(b.value & (b.value + 1))) {
		*ret = (struct course){
			a.value & b.value,
			MINIMUM(MINIMUM(a.run, b.run), b.value - (a.value & b.value)), true
		};
		return true;
	}
	ret->rises = a.rises && !b.rises && node->op <= OPERATOR_SUBTRACT;
	ret->run = ret->rises || (!a.rises && !b.rises) ? MINIMUM(a.run, b.run) : 0;
	return calculate(e->shop, node, a.value, b.value, &ret->value);
}

static bool evaluate_by_kind(struct evaluator *e, const struct syntax *node, struct course *ret)
{
	const struct syntax *definition = definition_of(e->probe->definitions, node);

	switch (node->kind) {
	case SYNTAX_CONSTANT:
		ret->value = node->number;
		return true;
	case SYNTAX_VARIABLE:
		return definition && evaluate(e, definition, ret);
	case SYNTAX_CAST:
		return evaluate(e, node->first, ret);
	case SYNTAX_CONDITIONAL:
		return evaluate_choice(e, node, ret);
	case SYNTAX_BINARY:
		return evaluate_binary(e, node, ret);
	case SYNTAX_UNARY:
		if (!evaluate(e, node->first, ret))
			return false;
		if (ret->rises)
			*ret = (struct course){ .value = ret->value };
		ret->value = node->op == OPERATOR_NOT ? !ret->value
		                                      : ~ret->value + (node->op == OPERATOR_NEGATE);
		return true;
	default:
		return false;
	}
}

static bool evaluate(struct evaluator *e, const struct syntax *node, struct course *ret)
{
	const struct probe *probe = e->probe;

	*ret = (struct course){ .run = UINT64_MAX };
	if (!e->nodes_left || !managed_has_form(node->type, HELD_INTEGER) ||
	    managed_is_parameter(node->type))
		return false;
	e->nodes_left--;
	workshop_spend(e->shop, 1);
	if (probe->knows && probe->knows(probe, node, &ret->value))
		return true;
	if (probe->subject && syntax_equal(e->shop, node, probe->subject))
		*ret = (struct course){ probe->value, UINT64_MAX, true };
	else if (!evaluate_by_kind(e, node, ret))
		return false;
	ret->value = integer_extended(e->shop, node->type, ret->value);
	if (ret->rises)
		ret->run = MINIMUM(ret->run, integer_highest(e->shop, node->type) - ret->value);
	return true;
}

bool syntax_evaluate(const struct probe *probe, const struct syntax *node, struct course *ret)
{
	return evaluate(&(struct evaluator){ probe, probe->shop, NODE_LIMIT }, node, ret);
}
