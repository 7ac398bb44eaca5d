/* From `while (true)` to `while`, `do` and `for`. */
#include "code/decompile/rules/rules.h"
#include "code/decompile/syntax/numbers.h"

/* The condition of `if (condition) break;`; else NULL. */
static struct syntax *exit_test(const struct syntax *statement)
{
	return syntax_is(statement, SYNTAX_IF) && !syntax_child(statement, 2) &&
	                       syntax_is(syntax_only(statement->first->next), SYNTAX_BREAK)
	               ? statement->first
	               : NULL;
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
	syntax_take_last(body);
	syntax_replace(loop,
	               syntax_new(shop, SYNTAX_DO, NULL, body, syntax_not(shop, exit_test(last))));
	return true;
}

/* The link to the last assignment of `variable` among those that come right before `end`, if it can
 * go after the others; else NULL. */
static struct syntax **find_last(struct workshop *shop, struct syntax **link,
                                 const struct syntax *end, const struct variable *variable)
{
	struct syntax **found = NULL;

	for (; *link != end; link = &(*link)->next) {
		workshop_spend(shop, 1);
		if (syntax_assigned(*link) == variable)
			found = link;
		else if (found &&
		         (!syntax_assigned(*link) ||
		          !effects_commute(effects_of(shop, *found), effects_of(shop, *link))))
			found = NULL;
	}
	return found;
}

static struct syntax *taken_out(struct workshop *shop, struct syntax **link)
{
	struct syntax *statement = link ? *link : NULL;

	if (link)
		*link = statement->next;
	return syntax_block(shop, statement);
}

/* The variable that the loop's test compares, and that ends each round with a step. */
static struct variable *stepped_in(struct workshop *shop, struct syntax *loop)
{
	struct syntax *body = loop->first->next;
	const struct syntax *run = NULL;
	struct variable *found = NULL;

	SYNTAX_EACH (statement, body)
		run = !syntax_assigned(statement) ? NULL : run ? run : statement;
	for (; run; run = run->next) {
		struct variable *variable = syntax_assigned(run);

		if (syntax_mentions(shop, loop->first, variable) &&
		    syntax_mentions(shop, run->first->next, variable) &&
		    find_last(shop, &body->first, NULL, variable))
			found = variable;
	}
	return found;
}

static bool has_label_before(const struct syntax *block, const struct syntax *statement)
{
	SYNTAX_EACH (other, block)
		if (other->next == statement)
			return other->kind == SYNTAX_LABEL;
	return false;
}

static void put_counter_first(struct workshop *shop, struct syntax *test,
                              const struct variable *counter)
{
	while (syntax_is_operator(test, OPERATOR_AND_ALSO))
		test = test->first;
	if (syntax_is_comparison(test) && syntax_is_variable(test->first->next, counter) &&
	    !syntax_mentions(shop, test->first, counter))
		syntax_replace(test, syntax_operation(shop, operator_mirrored(test->op),
		                                      test->first->next, test->first));
}

bool rule_make_for(struct workshop *shop, struct syntax *block)
{
	struct syntax **run = &block->first; /* the assignments before the statement */
	bool has_changed = false;

	SYNTAX_EACH (loop, block) {
		struct variable *counter =
			loop->kind == SYNTAX_WHILE ? stepped_in(shop, loop) : NULL;
		struct syntax *body = counter ? loop->first->next : NULL;
		struct syntax **start = counter ? find_last(shop, run, loop, counter) : NULL;
		struct syntax **step =
			counter ? find_last(shop, &body->first, NULL, counter) : NULL;

		if (!syntax_assigned(loop))
			run = &loop->next;
		if (!step || (!start && !has_label_before(body, *step)) ||
		    syntax_has_jump(shop, body, SYNTAX_CONTINUE))
			continue;
		put_counter_first(shop, loop->first, counter);
		struct syntax *made =
			syntax_new(shop, SYNTAX_FOR, NULL, taken_out(shop, start), loop->first);

		syntax_append(made, body);
		syntax_append(made, taken_out(shop, step));
		syntax_replace(loop, made);
		has_changed = true;
	}
	return has_changed;
}

/* Puts `x = value` in the place of the `x` with which a test starts. */
static bool assign_in(struct workshop *shop, struct syntax *test, const struct syntax *assignment)
{
	while (test->kind == SYNTAX_BINARY)
		test = syntax_bare(test->first);
	if (!syntax_assigned(assignment) ||
	    !syntax_is_variable(test, syntax_assigned(assignment)) ||
	    syntax_bare(assignment->first->next)->kind != SYNTAX_CALL)
		return false;
	syntax_replace(test, syntax_take(shop, assignment));
	return true;
}

/* `while ((line = Read()) != null)`, from either of the two forms that compilers give it. */
bool rule_assign_in_test(struct workshop *shop, struct syntax *block)
{
	for (struct syntax **link = &block->first; *link; link = &(*link)->next) {
		struct syntax *loop = syntax_assigned(*link) ? (*link)->next : *link;
		struct syntax *body = syntax_is(loop, SYNTAX_WHILE) ? loop->first->next : NULL;
		struct syntax *test = exit_test(syntax_child(body, 1));

		if (!body)
			continue;
		if (test && syntax_is_number(loop->first, 1) &&
		    assign_in(shop, test, body->first)) {
			body->first = body->first->next->next;
			loop->first = syntax_not(shop, test);
			loop->first->next = body;
		} else if (loop != *link && syntax_equal(shop, *link, syntax_last(body)) &&
		           !syntax_has_jump(shop, body, SYNTAX_CONTINUE) &&
		           !syntax_contains(shop, body, SYNTAX_LABEL) &&
		           assign_in(shop, loop->first, *link)) {
			syntax_take_last(body);
			*link = loop;
		}
	}
	return true;
}
