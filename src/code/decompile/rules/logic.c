/* Conditions in their plainest form. */
#include "code/decompile/rules/rules.h"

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

	if (syntax_is_operator(condition, OPERATOR_NOT))
		return syntax_conditional(shop, condition->first, otherwise, then);
	if (!syntax_is_comparison(condition) || condition->op > OPERATOR_NOT_EQUAL ||
	    node->type->form != HELD_OBJECT || !syntax_is_number(condition->first->next, 0))
		return NULL;
	struct syntax *kept = condition->op == OPERATOR_EQUAL ? otherwise : then;
	struct syntax *fallback = condition->op == OPERATOR_EQUAL ? then : otherwise;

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

/* Compilers turn `x > 0` into `x >= 1` and `x >= 0` into `x > -1` as it suits them. */
static bool move_bound(struct workshop *shop, struct syntax *node)
{
	struct syntax *bound = node->first->next;
	bool is_one = bound->number == 1 &&
	              (node->op == OPERATOR_LESS || node->op == OPERATOR_GREATER_EQUAL);
	bool is_minus_one =
		!type_is_unsigned(bound->type) &&
		bound->number == syntax_constant(shop, bound->type, UINT64_MAX)->number &&
		(node->op == OPERATOR_GREATER || node->op == OPERATOR_LESS_EQUAL);

	if (!is_one && !is_minus_one)
		return false;
	if (is_one)
		node->op = node->op == OPERATOR_LESS ? OPERATOR_LESS_EQUAL : OPERATOR_GREATER;
	else
		node->op = node->op == OPERATOR_GREATER ? OPERATOR_GREATER_EQUAL : OPERATOR_LESS;
	bound->number = 0;
	return true;
}

bool rule_simplify_comparison(struct workshop *shop, struct syntax *node)
{
	struct syntax *left = node->first;
	struct syntax *right = left->next;
	struct syntax *plainer = NULL;

	if (!syntax_is_comparison(node) || right->kind != SYNTAX_CONSTANT)
		return false;
	if (node->op > OPERATOR_NOT_EQUAL)
		return left->type->form == HELD_INTEGER && !type_is_enum(left->type) &&
		       move_bound(shop, node);
	bool holds_if_equal = node->op == OPERATOR_EQUAL;

	if (left->type->code == TYPE_BOOL) {
		plainer = holds_if_equal == !!right->number ? left : syntax_not(shop, left);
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
