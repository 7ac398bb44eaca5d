/* The shape of an `if`: which arm comes first, and whether it needs an `else`. */
#include "code/decompile/rules/rules.h"

enum {
	ARM_SIZE_LIMIT = 400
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

/* Of two arms that both go on, the one with the plain condition comes first, and `else if` last. */
static bool reads_better_turned(const struct syntax *condition, const struct syntax *then,
                                const struct syntax *otherwise)
{
	bool then_chains = syntax_is(syntax_only(then), SYNTAX_IF);

	if (then_chains != syntax_is(syntax_only(otherwise), SYNTAX_IF))
		return then_chains;
	return syntax_is_operator(condition, OPERATOR_NOT);
}

static bool should_turn(const struct syntax *condition, const struct syntax *then,
                        const struct syntax *otherwise)
{
	if (!then->first)
		return true;
	if (syntax_leaves(then) != syntax_leaves(otherwise))
		return syntax_leaves(otherwise);
	if (!syntax_leaves(then))
		return reads_better_turned(condition, then, otherwise);
	bool then_throws = syntax_is(syntax_last(then), SYNTAX_THROW);

	if (then_throws != syntax_is(syntax_last(otherwise), SYNTAX_THROW))
		return !then_throws;
	return syntax_size(otherwise, ARM_SIZE_LIMIT) < syntax_size(then, ARM_SIZE_LIMIT);
}

bool rule_shape_if(struct workshop *shop, struct syntax *node)
{
	struct syntax *then = node->first->next;
	bool has_changed = false;

	if (then->next && then->next->first && should_turn(node->first, then, then->next)) {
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

bool rule_flatten_if(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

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
		} else if (then && !then->next && returns_truth(syntax_only(then)) &&
		           returns_truth(node->next)) {
			struct syntax *choice = syntax_conditional(
				shop, node->first, then->first->first, node->next->first);

			*link = node->next;
			(*link)->first = choice;
			has_changed = true;
		}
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
