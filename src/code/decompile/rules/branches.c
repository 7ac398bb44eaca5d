/* The shape of an `if`: which arm comes first, and whether it needs an `else`. */
#include "code/decompile/rules/rules.h"

enum {
	ARM_SIZE_LIMIT = 400,
	GUARD_STATEMENT_LIMIT = 8,
	JOINED_SIZE_LIMIT = 24, /* of nodes in a `return` that takes in the `if` before it */
	/* How much speaks for a condition over its opposite: its usual form, and `&&` over `||`. */
	SLIGHT_APPEAL = 4,
	BOTH_APPEAL = 1,
	APPEAL_DEPTH_LIMIT = 8,
};

static void turn(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = node->first->next;
	struct syntax *otherwise = then->next;

	node->first = syntax_not(shop, node->first);
	node->first->next = otherwise;
	otherwise->next = then;
	then->next = NULL;
}

static int appeal_of(const struct workshop *shop, const struct syntax *node, unsigned depth)
{
	if (!depth)
		return 0;
	if (syntax_is_operator(node, OPERATOR_NOT))
		return -appeal_of(shop, node->first, depth - 1);
	if (syntax_is_operator(node, OPERATOR_AND_ALSO) ||
	    syntax_is_operator(node, OPERATOR_OR_ELSE))
		return appeal_of(shop, node->first, depth - 1) +
		       appeal_of(shop, node->first->next, depth - 1) +
		       (node->op == OPERATOR_AND_ALSO ? BOTH_APPEAL : -BOTH_APPEAL);
	if (syntax_is_comparison(node))
		return SLIGHT_APPEAL * comparison_appeal(shop, node);
	/* The code calls the operator that was written. */
	if (node->kind == SYNTAX_CALL && node->method->is_static &&
	    !syntax_can_stand_alone(shop, node) && node->method->parameter_count == 2)
		return 2 * SLIGHT_APPEAL;
	return SLIGHT_APPEAL;
}

int condition_appeal(const struct workshop *shop, const struct syntax *node)
{
	return appeal_of(shop, node, APPEAL_DEPTH_LIMIT);
}

/* Of two arms that both go on, the one with the plain condition comes first, and `else if` last. */
static bool reads_better_turned(const struct workshop *shop, const struct syntax *condition,
                                const struct syntax *then, const struct syntax *otherwise)
{
	bool then_chains = syntax_is(syntax_only(then), SYNTAX_IF);
	int appeal = condition_appeal(shop, condition);

	if (then_chains == syntax_is(syntax_only(otherwise), SYNTAX_IF))
		return appeal < 0;
	return then_chains ? appeal <= SLIGHT_APPEAL : appeal < -SLIGHT_APPEAL;
}

static bool only_throws(const struct syntax *block)
{
	SYNTAX_EACH (statement, block)
		if (statement->kind >= SYNTAX_BLOCK)
			return statement->kind == SYNTAX_THROW;
	return false;
}

/* Of two that both leave, a `throw` comes first, or else the clearly shorter one. */
static bool leaves_better_turned(const struct workshop *shop, const struct syntax *condition,
                                 const struct syntax *then, const struct syntax *otherwise)
{
	int appeal = condition_appeal(shop, condition);
	bool are_both_short = syntax_only(then) && syntax_only(otherwise) &&
	                      then->first->kind >= SYNTAX_RETURN &&
	                      otherwise->first->kind >= SYNTAX_RETURN;

	if (are_both_short && appeal * appeal > SLIGHT_APPEAL * SLIGHT_APPEAL &&
	    (condition->kind != SYNTAX_BINARY || syntax_is_comparison(condition)))
		return appeal < 0;
	if (only_throws(then) != only_throws(otherwise))
		return only_throws(otherwise);
	unsigned size = syntax_size(then, ARM_SIZE_LIMIT);
	unsigned other_size = syntax_size(otherwise, ARM_SIZE_LIMIT);

	if (size == other_size)
		return size < ARM_SIZE_LIMIT && appeal < 0;
	return other_size < size;
}

static bool should_turn(const struct workshop *shop, const struct syntax *condition,
                        const struct syntax *then, const struct syntax *otherwise)
{
	if (!then->first)
		return true;
	if (syntax_leaves(then) != syntax_leaves(otherwise))
		return syntax_leaves(otherwise);
	return syntax_leaves(then) ? leaves_better_turned(shop, condition, then, otherwise)
	                           : reads_better_turned(shop, condition, then, otherwise);
}

bool rule_shape_if(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = node->first->next;
	bool has_changed = false;

	if (then->next && then->next->first && should_turn(shop, node->first, then, then->next)) {
		turn(shop, node);
		then = node->first->next;
		has_changed = !then->next->first;
	}
	if (then->next && !then->next->first) {
		then->next = NULL;
		has_changed = true;
	}
	struct syntax *inner = syntax_only(then);

	if (!then->next && syntax_is(inner, SYNTAX_IF) && !syntax_child(inner, 2)) {
		struct syntax *body = inner->first->next;

		node->first = syntax_operation(shop, OPERATOR_AND_ALSO, node->first, inner->first);
		node->first->next = body;
		return true;
	}
	if (then->first || then->next)
		return has_changed;
	struct variable *unused = variable_new(shop, node->first->type);

	unused->writes = 1;
	syntax_replace(node, syntax_assign(shop, syntax_variable(shop, unused), node->first));
	return true;
}

static bool returns_truth(const struct syntax *statement)
{
	return syntax_is(statement, SYNTAX_RETURN) &&
	       syntax_is(statement->first, SYNTAX_CONSTANT) &&
	       statement->first->type->code == TYPE_BOOL;
}

static bool is_guard(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_IF) && !syntax_child(node, 2) &&
	       syntax_leaves(node->first->next);
}

/* `if (a) return x; if (b) return x;` */
static bool join_guards(struct workshop *shop, struct syntax *node)
{
	struct syntax *next = node->next;
	struct syntax *then = node->first->next;

	if (!is_guard(next) || !syntax_equal(shop, then, next->first->next))
		return false;
	syntax_count(shop, then, -1);
	node->first = syntax_operation(shop, OPERATOR_OR_ELSE, node->first, next->first);
	node->first->next = then;
	node->next = next->next;
	return true;
}

/* The rest of the block is the other arm, if that leaves too. */
static bool turn_guard(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = node->first->next;
	struct syntax rest = { .kind = SYNTAX_BLOCK, .first = node->next };
	const struct syntax *last = NULL;
	unsigned count = 0;

	for (const struct syntax *later = node->next; later; last = later, later = later->next)
		if (later->kind == SYNTAX_LABEL || ++count > GUARD_STATEMENT_LIMIT)
			return false;
	if (!then || !last || !syntax_leaves(last) || syntax_is(syntax_last(then), SYNTAX_GOTO) ||
	    last->kind == SYNTAX_GOTO || syntax_contains(shop, then, SYNTAX_LABEL) ||
	    !leaves_better_turned(shop, node->first, then, &rest))
		return false;
	node->next = then->first;
	then->first = rest.first;
	node->first = syntax_not(shop, node->first);
	node->first->next = then;
	return true;
}

static bool returns_plainly(const struct syntax *statement)
{
	const struct syntax *value = syntax_is(statement, SYNTAX_RETURN) ? statement->first : NULL;

	return value && value->type->code != TYPE_BYREF &&
	       (value->kind == SYNTAX_CONSTANT || value->kind == SYNTAX_LITERAL ||
	        temporaries_is_repeatable(value));
}

/* `if (a) return true; return b;`, or two short values, unless it is the last of several. */
static bool join_returns(struct workshop *shop, struct syntax *node, bool follows_guard)
{
	struct syntax *early = syntax_only(node->first->next);
	struct syntax *late = node->next;

	if (!returns_plainly(early) || !syntax_is(late, SYNTAX_RETURN) || !late->first ||
	    early->first->type != late->first->type)
		return false;
	bool is_short =
		syntax_size(node->first, JOINED_SIZE_LIMIT) + syntax_size(late, JOINED_SIZE_LIMIT) <
		JOINED_SIZE_LIMIT;

	if (!(returns_truth(early) && returns_truth(late)) &&
	    (follows_guard || !is_short || (!returns_truth(early) && !returns_plainly(late))))
		return false;
	late->first = syntax_conditional(shop, node->first, early->first, late->first);
	syntax_replace(node, late);
	node->next = late->next;
	return true;
}

/* `x = false; if (a) x = true;` */
static bool join_flag(struct workshop *shop, struct syntax *node)
{
	struct variable *variable = syntax_assigned(node);
	struct syntax *test = node->next;
	struct syntax *other = syntax_is(test, SYNTAX_IF) && !syntax_child(test, 2)
	                               ? syntax_only(test->first->next)
	                               : NULL;

	if (syntax_assigned(other) != variable || variable->type->code != TYPE_BOOL ||
	    node->first->next->kind != SYNTAX_CONSTANT || syntax_mentions(shop, test, variable) > 1)
		return false;
	node->first->next =
		syntax_conditional(shop, test->first, other->first->next, node->first->next);
	node->next = test->next;
	variable->writes--;
	return true;
}

/* A statement that both arms end with follows the `if`. */
static bool share_last(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = node->first->next;
	struct syntax *last = syntax_last(then);

	if (!then->next || !last || syntax_leaves(last) ||
	    !syntax_equal(shop, last, syntax_last(then->next)))
		return false;
	syntax_count(shop, last, -1);
	syntax_take_last(then->next);
	syntax_take_last(then)->next = node->next;
	node->next = last;
	return true;
}

bool rule_flatten_if(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;
	bool follows_guard = false;

	for (struct syntax **link = &block->first; *link; link = &(*link)->next) {
		while (syntax_is(*link, SYNTAX_BLOCK)) {
			syntax_splice(link, *link);
			has_changed = true;
		}
		if (!*link)
			break;
		struct syntax *node = *link;
		struct syntax *then = node->kind == SYNTAX_IF ? node->first->next : NULL;

		if (then && then->next && syntax_leaves(then)) {
			then->next->next = node->next;
			node->next = then->next;
			then->next = NULL;
			has_changed = true;
		} else if (is_guard(node)) {
			while (join_guards(shop, node))
				has_changed = true;
			has_changed |=
				join_returns(shop, node, follows_guard) || turn_guard(shop, node);
		} else if (then) {
			while (share_last(shop, node))
				has_changed = true;
		} else if (syntax_assigned(node)) {
			has_changed |= join_flag(shop, node);
		}
		follows_guard =
			is_guard(node) && syntax_is(syntax_last(node->first->next), SYNTAX_RETURN);
	}
	return has_changed;
}

/* `if (c) x = true; else x = false;` */
bool rule_choose_value(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = syntax_only(syntax_child(node, 1));
	struct syntax *otherwise = syntax_only(syntax_child(node, 2));

	if (!syntax_assigned(then) || syntax_assigned(then) != syntax_assigned(otherwise) ||
	    then->type->code != TYPE_BOOL ||
	    (then->first->next->kind != SYNTAX_CONSTANT &&
	     otherwise->first->next->kind != SYNTAX_CONSTANT))
		return false;
	struct syntax *choice =
		syntax_conditional(shop, node->first, then->first->next, otherwise->first->next);

	syntax_replace(node, syntax_assign(shop, then->first, choice));
	return true;
}
