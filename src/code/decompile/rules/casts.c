/* A cast lets null pass, so the code tests for null around it. */
#include "code/decompile/rules/rules.h"

static bool is_checked_cast(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_CAST) && node->flags & FLAG_CHECKED;
}

static bool tests_for_null(struct workshop *shop, const struct syntax *test,
                           const struct syntax *cast)
{
	return syntax_is_comparison(test) && test->op <= OPERATOR_NOT_EQUAL &&
	       syntax_is_number(test->first->next, 0) && cast->type->form == HELD_OBJECT &&
	       syntax_equal(shop, syntax_bare(test->first), syntax_bare(cast->first)) &&
	       !effects_are_visible(effects_of(shop, test));
}

/* `x is T ? (T)x : null` */
static bool make_as(struct workshop *shop, struct syntax *node)
{
	struct syntax *test = node->first;
	struct syntax *value = test->next;

	while (value->kind == SYNTAX_CAST && !(value->flags & FLAG_CHECKED))
		value = value->first;
	if (test->kind != SYNTAX_IS || test->named->form != HELD_OBJECT ||
	    !syntax_is_number(test->next->next, 0) ||
	    !syntax_equal(shop, value, syntax_bare(test->first)) ||
	    effects_are_visible(effects_of(shop, value)))
		return false;
	syntax_count(shop, value, -1);
	syntax_replace(node,
	               syntax_convert(shop,
	                              syntax_new(shop, SYNTAX_AS, test->named, test->first, NULL),
	                              node->type));
	return true;
}

bool rule_drop_cast_guard(struct workshop *shop, struct syntax *node)
{
	struct syntax *test = node->first;
	struct syntax *kept;

	if (node->kind == SYNTAX_IF) {
		kept = syntax_only(test->next);
		if (test->next->next || !syntax_assigned(kept) ||
		    syntax_assigned(kept)->writes != 1 || !is_checked_cast(kept->first->next) ||
		    test->op != OPERATOR_NOT_EQUAL ||
		    !tests_for_null(shop, test, kept->first->next))
			return false;
	} else {
		if (make_as(shop, node))
			return true;
		kept = syntax_child(node, test->op == OPERATOR_EQUAL ? 2 : 1);
		const struct syntax *cast = syntax_bare(kept);

		if (!syntax_is_number(syntax_child(node, test->op == OPERATOR_EQUAL ? 1 : 2), 0) ||
		    (!is_checked_cast(cast) && cast->kind != SYNTAX_AS) ||
		    !tests_for_null(shop, test, cast))
			return false;
	}
	syntax_count(shop, test, -1);
	syntax_replace(node, kept);
	return true;
}

static bool replace_casts(struct workshop *shop, struct syntax *node, const struct syntax *check)
{
	const struct syntax *cast = check->first->next;
	bool has_changed = false;

	if (node->kind == SYNTAX_CAST && !(node->flags & FLAG_IMPLICIT) &&
	    syntax_converts_implicitly(shop, cast->type, node->type) &&
	    syntax_equal(shop, syntax_bare(node->first), syntax_bare(cast->first))) {
		syntax_count(shop, node, -1);
		syntax_replace(node,
		               syntax_convert(shop, syntax_variable(shop, syntax_assigned(check)),
		                              node->type));
		syntax_assigned(check)->reads++;
		return true;
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		has_changed |= replace_casts(shop, child, check);
	workshop_leave(shop);
	return has_changed;
}

/* After `y = (T)x`, the same cast of `x` is `y`. */
bool rule_drop_repeated_cast(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (check, block) {
		if (!syntax_assigned(check) || syntax_assigned(check)->writes != 1 ||
		    !is_checked_cast(check->first->next))
			continue;
		struct effects source = effects_of(shop, check->first->next->first);

		for (struct syntax *later = check->next;
		     later && later->kind != SYNTAX_LABEL && !effects_are_visible(source);
		     later = later->next) {
			struct effects effects = effects_of(shop, later);

			/* An assignment writes after it has evaluated its value. */
			if (!effects_commute(source, effects) &&
			    !(later->kind == SYNTAX_ASSIGN &&
			      effects_commute(source, effects_of(shop, later->first->next))))
				break;
			has_changed |= replace_casts(shop, later, check);
			if (!effects_commute(source, effects))
				break;
		}
	}
	return has_changed;
}
