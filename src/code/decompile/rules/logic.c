/* Conditions in their plainest form. */
#include "code/decompile/rules/rules.h"
#include "code/decompile/syntax/numbers.h"

static struct syntax *logic_of_choice(struct workshop *shop, struct syntax *node)
{
	struct syntax *condition = node->first;
	struct syntax *then = condition->next;
	struct syntax *otherwise = then->next;

	if (node->type->code != TYPE_BOOL)
		return NULL;
	if (then->kind == SYNTAX_CONSTANT && otherwise->kind == SYNTAX_CONSTANT &&
	    then->number != otherwise->number)
		return then->number ? condition : syntax_not(shop, condition);
	if (otherwise->kind == SYNTAX_CONSTANT)
		return otherwise->number
		               ? syntax_operation(shop, OPERATOR_OR_ELSE,
		                                  syntax_not(shop, condition), then)
		               : syntax_operation(shop, OPERATOR_AND_ALSO, condition, then);
	if (then->kind == SYNTAX_CONSTANT)
		return then->number ? syntax_operation(shop, OPERATOR_OR_ELSE, condition, otherwise)
		                    : syntax_operation(shop, OPERATOR_AND_ALSO,
		                                       syntax_not(shop, condition), otherwise);
	return NULL;
}

static struct syntax *plainer_choice(struct workshop *shop, struct syntax *node)
{
	struct syntax *condition = node->first;
	struct syntax *then = condition->next;
	struct syntax *otherwise = then->next;

	if (syntax_equal(shop, then, otherwise) && syntax_is_harmless(shop, condition))
		return then;
	/* Another node may have the same children, so their links must stay. */
	if (condition_appeal(shop, condition) < 0 &&
	    (otherwise->kind != SYNTAX_CONDITIONAL || then->kind == SYNTAX_CONDITIONAL))
		return syntax_conditional(shop, syntax_not(shop, syntax_copy(shop, condition)),
		                          syntax_take(shop, otherwise), syntax_take(shop, then));
	if (!syntax_is_comparison(condition) || condition->op > OPERATOR_NOT_EQUAL ||
	    node->type->form != HELD_OBJECT || !syntax_is_number(condition->first->next, 0))
		return NULL;
	struct syntax *kept = condition->op == OPERATOR_EQUAL ? otherwise : then;
	struct syntax *fallback = condition->op == OPERATOR_EQUAL ? then : otherwise;

	if (syntax_equal(shop, syntax_bare(fallback), syntax_bare(condition->first)) &&
	    !effects_are_visible(effects_of(shop, fallback))) {
		syntax_count(shop, fallback, -1);
		syntax_replace(fallback, syntax_constant(shop, node->type, 0));
		return node;
	}
	if (!syntax_equal(shop, syntax_bare(kept), syntax_bare(condition->first)) ||
	    effects_are_visible(effects_of(shop, kept)))
		return NULL;
	syntax_count(shop, condition, -1);
	return syntax_is_number(fallback, 0)
	               ? kept
	               : syntax_operation(shop, OPERATOR_COALESCE, kept, fallback);
}

/* `x != null && x is T` is `x is T`, and `x == null || !(x is T)` its opposite. */
static struct syntax *without_null_test(struct workshop *shop, struct syntax *node)
{
	struct syntax *first = node->first;
	struct syntax *test =
		node->op == OPERATOR_OR_ELSE && syntax_is_operator(first->next, OPERATOR_NOT)
			? first->next->first
			: first->next;

	if (test->kind != SYNTAX_IS || (node->op == OPERATOR_OR_ELSE) == (test == first->next) ||
	    !syntax_is_operator(first, node->op == OPERATOR_AND_ALSO ? OPERATOR_NOT_EQUAL
	                                                             : OPERATOR_EQUAL) ||
	    !syntax_is_number(first->first->next, 0) ||
	    !syntax_equal(shop, syntax_bare(first->first), syntax_bare(test->first)) ||
	    effects_are_visible(effects_of(shop, first)))
		return NULL;
	syntax_count(shop, first, -1);
	return first->next;
}

bool rule_simplify_logic(struct workshop *shop, struct syntax *node)
{
	struct syntax *plainer = NULL;

	if (node->kind == SYNTAX_CONDITIONAL) {
		plainer = logic_of_choice(shop, node);
		plainer = plainer ? plainer : plainer_choice(shop, node);
	} else if (node->op == OPERATOR_NOT) {
		plainer = syntax_not(shop, syntax_take(shop, node->first));
		if (syntax_is_operator(plainer, OPERATOR_NOT) &&
		    plainer->first->kind == node->first->kind &&
		    plainer->first->op == node->first->op)
			return false;
	} else if (node->op == OPERATOR_AND_ALSO || node->op == OPERATOR_OR_ELSE) {
		plainer = without_null_test(shop, node);
	}
	if (plainer)
		syntax_replace(node, plainer);
	return plainer;
}

/* The condition under which a number that is 0 or 1 is 1; else NULL. It takes the number apart. */
static struct syntax *truth_of(struct workshop *shop, struct syntax *node, bool takes)
{
	struct syntax *truth = NULL;

	if (!type_is_number(node->type) || !node->first)
		return NULL;
	struct syntax *a = node->first;
	struct syntax *b = a->next;

	if (node->kind == SYNTAX_CONDITIONAL && b->kind == SYNTAX_CONSTANT &&
	    b->next->kind == SYNTAX_CONSTANT && b->number <= 1 && b->next->number == !b->number)
		return b->number || !takes ? a : syntax_not(shop, a);
	bool is_both = syntax_is_operator(node, OPERATOR_AND);
	bool is_flipped = syntax_is_operator(node, OPERATOR_XOR) && syntax_is_number(b, 1);

	workshop_enter(shop);
	if (node->kind == SYNTAX_CAST || is_flipped || (is_both && syntax_is_number(b, 1))) {
		truth = truth_of(shop, a, takes);
		truth = truth && takes && is_flipped ? syntax_not(shop, truth) : truth;
	} else if ((is_both || syntax_is_operator(node, OPERATOR_OR)) &&
	           (takes || (truth_of(shop, a, false) && truth_of(shop, b, false)))) {
		/* Without an effect, the second need not be evaluated. */
		enum syntax_operator op = is_both ? OPERATOR_AND_ALSO : OPERATOR_OR_ELSE;

		if (takes && effects_are_visible(effects_of(shop, b)))
			op = node->op;
		truth = takes ? syntax_operation(shop, op, truth_of(shop, a, true),
		                                 truth_of(shop, b, true))
		              : node;
	}
	workshop_leave(shop);
	return truth;
}

bool rule_simplify_comparison(struct workshop *shop, struct syntax *node)
{
	struct syntax *left = node->first;
	struct syntax *right = left->next;
	struct syntax *plainer = NULL;

	if (!syntax_is_comparison(node) || right->kind != SYNTAX_CONSTANT)
		return false;
	if (node->op > OPERATOR_NOT_EQUAL)
		return false;
	bool holds_if_equal = node->op == OPERATOR_EQUAL;

	if (left->type->code == TYPE_BOOL) {
		plainer = holds_if_equal == !!right->number ? left : syntax_not(shop, left);
	} else if (right->number <= 1 && truth_of(shop, left, false)) {
		plainer = truth_of(shop, left, true);
		plainer = holds_if_equal == !!right->number ? plainer : syntax_not(shop, plainer);
	} else if (left->kind == SYNTAX_AS && !right->number) {
		plainer = syntax_new(shop, SYNTAX_IS, node->type, left->first, NULL);
		plainer->named = left->type;
		plainer = holds_if_equal ? syntax_not(shop, plainer) : plainer;
	} else if (left->kind == SYNTAX_CONDITIONAL && left->type->form == HELD_INTEGER &&
	           syntax_child(left, 1)->kind == SYNTAX_CONSTANT &&
	           syntax_child(left, 2)->kind == SYNTAX_CONSTANT) {
		plainer = syntax_conditional(shop, left->first,
		                             syntax_truth(shop, (syntax_child(left, 1)->number ==
		                                                 right->number) == holds_if_equal),
		                             syntax_truth(shop, (syntax_child(left, 2)->number ==
		                                                 right->number) == holds_if_equal));
	}
	if (plainer)
		syntax_replace(node, plainer);
	return plainer;
}
