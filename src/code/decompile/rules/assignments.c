/* `x = x + y` is `x += y`. */
#include "code/decompile/rules/rules.h"

bool rule_compound_assignment(struct workshop *shop, struct syntax *node)
{
	struct syntax *place = node->first;
	struct syntax *value = place->next;

	if (node->op != OPERATOR_NONE || value->kind != SYNTAX_BINARY || value->op < OPERATOR_ADD ||
	    value->op > OPERATOR_SHIFT_RIGHT || effects_are_visible(effects_of(shop, place)))
		return false;
	struct syntax *left = value->first;
	struct syntax *right = left->next;
	bool commutes = value->op == OPERATOR_ADD || value->op == OPERATOR_MULTIPLY ||
	                (value->op >= OPERATOR_AND && value->op <= OPERATOR_XOR);

	if (syntax_equal(shop, place, left))
		place->next = right;
	else if (commutes && syntax_equal(shop, place, right) &&
	         effects_commute(effects_of(shop, left), effects_of(shop, right)))
		place->next = syntax_take(shop, left);
	else
		return false;
	node->op = value->op;
	return true;
}
