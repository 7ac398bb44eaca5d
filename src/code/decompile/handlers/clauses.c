/* The last touches to a `try`. */
#include "code/decompile/handlers/private.h"

void rethrows_shorten(struct workshop *shop, struct syntax *node, const struct variable *variable)
{
	if (throws_variable(node, variable))
		node->first = NULL;
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->kind >= SYNTAX_BLOCK && child->kind != SYNTAX_CATCH &&
		    child->kind != SYNTAX_FINALLY)
			rethrows_shorten(shop, child, variable);
	workshop_leave(shop);
}

static bool name_exceptions(struct syntax *node)
{
	bool has_changed = false;

	SYNTAX_EACH (clause, node) {
		if (clause->kind != SYNTAX_CATCH)
			continue;
		if (clause->variable && !clause->variable->reads) {
			clause->variable = NULL;
			has_changed = true;
		}
	}
	return has_changed;
}

bool rule_join_tries(struct workshop *shop, struct syntax *node)
{
	struct syntax *inner = syntax_only(node->first);
	struct syntax *finally = node->first->next;

	(void)shop;
	if (!syntax_is(finally, SYNTAX_FINALLY) || !syntax_is(inner, SYNTAX_TRY) ||
	    syntax_is(syntax_last(inner), SYNTAX_FINALLY))
		return name_exceptions(node);
	node->first = inner->first;
	syntax_append(node, finally);
	return true;
}
