/* From `while (true)` to `while`, `do` and `for`. */
#include "code/decompile/rules/rules.h"

/* The condition of `if (condition) break;`; else NULL. */
static struct syntax *exit_test(const struct syntax *statement)
{
	return syntax_is(statement, SYNTAX_IF) && !syntax_child(statement, 2) &&
	                       syntax_is(syntax_only(statement->first->next), SYNTAX_BREAK)
	               ? statement->first
	               : NULL;
}

static void drop_last(struct syntax *block)
{
	struct syntax **link = &block->first;

	while ((*link)->next)
		link = &(*link)->next;
	*link = NULL;
}

bool rule_shape_loop(struct workshop *shop, struct syntax *loop)
{
	struct syntax *body = loop->first->next;
	struct syntax *last = syntax_last(body);

	if (!syntax_is_number(loop->first, 1))
		return false;
	/* Compilers put the test of every loop at its end. One at its start was an `if`. */
	if (exit_test(last) && last != body->first &&
	    !syntax_has_jump(shop, body, SYNTAX_CONTINUE)) {
		drop_last(body);
		syntax_replace(loop, syntax_new(shop, SYNTAX_DO, NULL, body,
		                                syntax_not(shop, exit_test(last))));
		return true;
	}
	if (!exit_test(body->first))
		return false;
	struct syntax *test = syntax_not(shop, exit_test(body->first));

	body->first = body->first->next;
	syntax_replace(loop, syntax_new(shop, SYNTAX_WHILE, NULL, test, body));
	return true;
}

static struct syntax *with_value(struct workshop *shop, struct syntax *node,
                                 const struct syntax *assignment)
{
	workshop_enter(shop);
	if (syntax_is_variable(node, syntax_assigned(assignment)))
		syntax_replace(node, syntax_copy(shop, assignment->first->next));
	else
		SYNTAX_EACH (child, node)
			with_value(shop, child, assignment);
	workshop_leave(shop);
	return node;
}

static bool are_same_test(struct workshop *shop, const struct syntax *one,
                          const struct syntax *other)
{
	static const uint8_t mirrors[] = { OPERATOR_EQUAL,   OPERATOR_NOT_EQUAL,
		                           OPERATOR_GREATER, OPERATOR_LESS_EQUAL,
		                           OPERATOR_LESS,    OPERATOR_GREATER_EQUAL };

	return syntax_equal(shop, one, other) ||
	       (syntax_is_comparison(one) && syntax_is_operator(other, mirrors[one->op]) &&
	        syntax_equal(shop, one->first, other->first->next) &&
	        syntax_equal(shop, one->first->next, other->first));
}

/* `if (0 < n) { i = 0; do ... while (i < n); }` is `i = 0; while (i < n) ...`. */
bool rule_unrotate_loop(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = node->first->next;
	struct syntax *loop = syntax_last(then);

	if (then->next || !syntax_is(loop, SYNTAX_DO))
		return false;
	struct syntax *test = syntax_copy(shop, loop->first->next);

	/* The starting values are set even if the loop does not run, so only it may read them. */
	for (struct syntax *start = then->first; start != loop; start = start->next) {
		const struct variable *variable = syntax_assigned(start);

		if (!variable || variable->role != VARIABLE_LOCAL ||
		    start->first->next->kind != SYNTAX_CONSTANT ||
		    syntax_mentions(shop, then, variable) < variable->reads + variable->writes)
			return false;
		with_value(shop, test, start);
	}
	if (!are_same_test(shop, test, node->first))
		return false;
	syntax_replace(loop,
	               syntax_new(shop, SYNTAX_WHILE, NULL, syntax_take(shop, loop->first->next),
	                          syntax_take(shop, loop->first)));
	syntax_replace(node, then);
	return true;
}

bool rule_make_for(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (start, block) {
		const struct variable *variable = syntax_assigned(start);
		struct syntax *loop = start->next;
		struct syntax *body = syntax_is(loop, SYNTAX_WHILE) ? loop->first->next : NULL;
		struct syntax *step = syntax_last(body);

		if (!variable || syntax_assigned(step) != variable ||
		    !syntax_mentions(shop, loop->first, variable) ||
		    syntax_has_jump(shop, body, SYNTAX_CONTINUE))
			continue;
		struct syntax *made =
			syntax_new(shop, SYNTAX_FOR, NULL,
		                   syntax_block(shop, syntax_take(shop, start)), loop->first);

		drop_last(body);
		syntax_append(made, body);
		syntax_append(made, syntax_block(shop, step));
		start->next = loop->next;
		syntax_replace(start, made);
		has_changed = true;
	}
	return has_changed;
}
