/* Comparisons of numbers as a programmer writes them, whichever form a compiler chose. */
#include "code/decompile/rules/rules.h"
#include "code/decompile/syntax/numbers.h"

static bool is_plain_number(const struct managed_type *type)
{
	return type_is_number(type) && !type_is_enum(type);
}

static bool is_bound(const struct syntax *node)
{
	return syntax_is_comparison(node) && node->op > OPERATOR_NOT_EQUAL &&
	       is_plain_number(node->first->type) && node->first->next->kind == SYNTAX_CONSTANT;
}

static bool is_strict(enum syntax_operator op)
{
	return op == OPERATOR_LESS || op == OPERATOR_GREATER;
}

/* What is added to the constant of `x < 4` to have that of `x <= 3`. */
static int step_of(enum syntax_operator op)
{
	return op == OPERATOR_LESS || op == OPERATOR_GREATER_EQUAL ? -1 : 1;
}

static bool can_move(const struct workshop *shop, const struct syntax *node)
{
	const struct syntax *bound = node->first->next;

	return (uint64_t)syntax_integer(shop, bound) !=
	       (step_of(node->op) < 0 ? integer_lowest(shop, bound->type)
	                              : integer_highest(shop, bound->type));
}

static void move_bound(struct workshop *shop, struct syntax *node)
{
	struct syntax *bound = node->first->next;

	bound->number =
		syntax_constant(shop, bound->type, bound->number + (uint64_t)step_of(node->op))
			->number;
	node->op = (uint8_t)(operator_mirrored(node->op) ^ 1);
}

static unsigned roundness(const struct managed_type *type, int64_t number)
{
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;

	if (type->code == TYPE_CHAR && number > 0 && number < INT8_MAX)
		return strchr(" 09AFZafz", (int)number) ? 3 : 0;
	if (!size)
		return 4;
	if (size % 10 == 0)
		return 3;
	if (size >= 8 && !(size & (size - 1)))
		return 2;
	return size % 5 == 0;
}

/* Positive if the other form has the rounder constant, and 0 if neither has. */
static int gain_of_moving(const struct workshop *shop, const struct syntax *node)
{
	const struct syntax *bound = node->first->next;
	int64_t number = syntax_integer(shop, bound);

	if (!can_move(shop, node))
		return -1;
	return (int)roundness(bound->type,
	                      (int64_t)((uint64_t)number + (uint64_t)step_of(node->op))) -
	       (int)roundness(bound->type, number);
}

int comparison_appeal(const struct workshop *shop, const struct syntax *node)
{
	if (node->op <= OPERATOR_NOT_EQUAL) {
		bool is_for_null = node->first->type->form == HELD_OBJECT &&
		                   syntax_is_number(node->first->next, 0);

		return is_for_null == (node->op == OPERATOR_NOT_EQUAL) ? 1 : -1;
	}
	if (node->first->type->form == HELD_REAL)
		return 2;
	int gain = is_bound(node) ? gain_of_moving(shop, node) : -1;

	if (!gain)
		return node->op == OPERATOR_GREATER || node->op == OPERATOR_GREATER_EQUAL ? 1 : -1;
	return is_strict(node->op) == (gain < 0) ? 1 : -1;
}

bool rule_round_bound(struct workshop *shop, struct syntax *node)
{
	int gain = is_bound(node) ? gain_of_moving(shop, node) : -1;

	if (gain < 0 || (!gain && is_strict(node->op)))
		return false;
	move_bound(shop, node);
	return true;
}

/* `x >= 1 && x <= 12`, but `x >= 0 && x < 10`. */
bool rule_include_bounds(struct workshop *shop, struct syntax *node)
{
	if (node->op != OPERATOR_AND_ALSO && node->op != OPERATOR_OR_ELSE)
		return false;
	struct syntax *low =
		syntax_is_operator(node->first, node->op) ? node->first->first->next : node->first;
	struct syntax *high = node->first->next;
	bool is_inside = node->op == OPERATOR_AND_ALSO;

	if (!is_bound(low) || !is_bound(high) || !syntax_equal(shop, low->first, high->first) ||
	    (low->op == OPERATOR_GREATER || low->op == OPERATOR_GREATER_EQUAL) != is_inside ||
	    (high->op == OPERATOR_GREATER || high->op == OPERATOR_GREATER_EQUAL) == is_inside)
		return false;
	if (is_strict(low->op) == is_inside && can_move(shop, low))
		move_bound(shop, low);
	if (is_strict(high->op) == is_inside && can_move(shop, high) &&
	    (low->first->next->number || !gain_of_moving(shop, high)))
		move_bound(shop, high);
	return true;
}

/* The operand of a cast that keeps every value and their order; else NULL. */
static struct syntax *widened(const struct workshop *shop, const struct syntax *node)
{
	return node->kind == SYNTAX_CAST && is_plain_number(node->type) &&
	                       is_plain_number(node->first->type) &&
	                       syntax_converts_implicitly(shop, node->first->type, node->type)
	               ? node->first
	               : NULL;
}

static bool narrow(struct workshop *shop, struct syntax *node)
{
	struct syntax *left = widened(shop, node->first);
	struct syntax *right = widened(shop, node->first->next);
	const struct syntax *constant = node->first->next;

	if (left && constant->kind == SYNTAX_CONSTANT &&
	    integer_extended(shop, left->type, constant->number) ==
	            (uint64_t)syntax_integer(shop, constant))
		right = syntax_constant(shop, left->type, constant->number);
	if (!left || !right || left->type != right->type)
		return false;
	syntax_replace(node, syntax_operation(shop, node->op, left, right));
	return true;
}

/* `x - 1 == 2` is `x == 3`, and `a - b == 0` and `(a ^ b) == 0` are `a == b`. */
static bool solve(struct workshop *shop, struct syntax *node)
{
	struct syntax *left = node->first;
	struct syntax *right = left->next;
	bool adds = syntax_is_operator(left, OPERATOR_ADD);
	bool subtracts = syntax_is_operator(left, OPERATOR_SUBTRACT);

	if (node->op > OPERATOR_NOT_EQUAL || right->kind != SYNTAX_CONSTANT ||
	    !is_plain_number(left->type) ||
	    (!adds && !subtracts && !syntax_is_operator(left, OPERATOR_XOR)))
		return false;
	struct syntax *operand = left->first->next;

	if (operand->kind == SYNTAX_CONSTANT && (adds || subtracts))
		right = syntax_constant(shop, right->type,
		                        adds ? right->number - operand->number
		                             : right->number + operand->number);
	else if (!adds && !right->number)
		right = operand;
	else
		return false;
	syntax_replace(node, syntax_operation(shop, node->op, left->first, right));
	return true;
}

/* A constant stands on the right. */
static bool mirror(struct workshop *shop, struct syntax *node)
{
	struct syntax *left = node->first;

	if (left->kind != SYNTAX_CONSTANT || left->next->kind == SYNTAX_CONSTANT)
		return false;
	syntax_replace(node, syntax_operation(shop, operator_mirrored(node->op), left->next, left));
	return true;
}

bool rule_compare_numbers(struct workshop *shop, struct syntax *node)
{
	if (!syntax_is_comparison(node))
		return false;
	if (is_bound(node) && can_move(shop, node) &&
	    syntax_integer(shop, node->first->next) == -step_of(node->op)) {
		move_bound(shop, node);
		return true;
	}
	return mirror(shop, node) || narrow(shop, node) || solve(shop, node);
}
