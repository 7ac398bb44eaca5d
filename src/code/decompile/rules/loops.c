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
	if (exit_test(body->first)) {
		struct syntax *test = syntax_not(shop, exit_test(body->first));

		body->first = body->first->next;
		syntax_replace(loop, syntax_new(shop, SYNTAX_WHILE, NULL, test, body));
		return true;
	}
	if (!exit_test(last) || syntax_has_jump(shop, body, SYNTAX_CONTINUE))
		return false;
	drop_last(body);
	syntax_replace(loop,
	               syntax_new(shop, SYNTAX_DO, NULL, body, syntax_not(shop, exit_test(last))));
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
