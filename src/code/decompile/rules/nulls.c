/* `??` and `?.` */
#include "code/decompile/rules/rules.h"

#include "game/types/definition.h"

/* What `x == null` or `x != null` tests; else NULL. */
static struct syntax *tested(const struct syntax *test, enum syntax_operator op)
{
	return syntax_is_operator(test, op) && test->first->type->form == HELD_OBJECT &&
	                       !managed_is_parameter(test->first->type) &&
	                       syntax_is_number(test->first->next, 0)
	               ? syntax_bare(test->first)
	               : NULL;
}

/* `x = a; if (x == null) x = b;` */
bool rule_coalesce_null(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (first, block) {
		struct variable *variable = syntax_assigned(first);
		struct syntax *test = first->next;

		if (!variable || !syntax_is(test, SYNTAX_IF) || syntax_child(test, 2) ||
		    !syntax_is_variable(tested(test->first, OPERATOR_EQUAL), variable))
			continue;
		struct syntax *second = syntax_only(test->first->next);

		if (syntax_assigned(second) != variable ||
		    syntax_mentions(shop, second->first->next, variable) ||
		    first->first->next->kind == SYNTAX_CONSTANT ||
		    first->first->next->flags & FLAG_IMPLICIT)
			continue;
		first->first->next = syntax_operation(shop, OPERATOR_COALESCE, first->first->next,
		                                      second->first->next);
		first->next = test->next;
		variable->reads--;
		variable->writes--;
		has_changed = true;
	}
	return has_changed;
}

static bool is_plain_member(const struct workshop *shop, const struct syntax *node)
{
	if (node->kind != SYNTAX_CALL)
		return node->first && (node->kind == SYNTAX_FIELD || node->kind == SYNTAX_ELEMENT ||
		                       node->kind == SYNTAX_LENGTH);
	struct span name = member_name(shop->game->metadata, MEMBER_METHOD, node->method->row);

	return !node->method->is_static && !span_is(name, ".ctor") &&
	       (syntax_can_stand_alone(shop, node) || span_starts_with(name, "get_"));
}

/* Where a chain of members starts with `object`; else NULL. */
static struct syntax *start_of_chain(struct workshop *shop, struct syntax *chain,
                                     const struct syntax *object)
{
	for (; is_plain_member(shop, chain); chain = chain->first) {
		if (syntax_equal(shop, chain->first, object))
			return syntax_is_this(object) ? NULL : chain->first;
		/* A cast to the member's owner would end the chain. */
		if ((chain->kind == SYNTAX_CALL && chain->method->owner != chain->first->type) ||
		    (chain->kind == SYNTAX_FIELD && chain->field->owner != chain->first->type))
			break;
	}
	return NULL;
}

static bool is_delegate(const struct workshop *shop, const struct managed_type *type)
{
	return managed_definition(type) != NONE &&
	       definition_kind(shop->game, type->row) == DEFINITION_DELEGATE;
}

/* Makes `x?.y` of `x != null ? x.y : null`, or of an `if`. `x` is then evaluated once. */
static struct syntax *merge_test(struct workshop *shop, struct syntax *node,
                                 const struct variable *temporary)
{
	bool is_turned = node->kind == SYNTAX_CONDITIONAL && node->first->op == OPERATOR_EQUAL;
	const struct syntax *object =
		tested(node->first, is_turned ? OPERATOR_EQUAL : OPERATOR_NOT_EQUAL);
	struct syntax *chain = syntax_child(node, is_turned ? 2 : 1);
	const struct syntax *otherwise = syntax_child(node, is_turned ? 1 : 2);

	if (!object || effects_are_visible(effects_of(shop, object)))
		return NULL;
	if (node->kind == SYNTAX_IF) {
		chain = syntax_only(chain);
		if (otherwise || !syntax_is(chain, SYNTAX_CALL) ||
		    (!syntax_is_variable(object, temporary) && !is_delegate(shop, object->type)))
			return NULL;
	} else if (!syntax_is_number(otherwise, 0) || chain->type->form != HELD_OBJECT ||
	           managed_is_parameter(chain->type)) {
		return NULL;
	}
	struct syntax *start = start_of_chain(shop, chain, object);

	if (!start)
		return NULL;
	syntax_replace(start, syntax_new(shop, SYNTAX_UNLESS_NULL, start->type,
	                                 syntax_take(shop, start), NULL));
	syntax_replace(node, chain);
	return start;
}

/* What a statement evaluates before anything that could change a value. */
static struct syntax *first_choice(struct syntax *node)
{
	if (syntax_assigned(node))
		node = node->first->next;
	while (node && node->kind != SYNTAX_CONDITIONAL && node->kind != SYNTAX_IF &&
	       (node->kind == SYNTAX_RETURN || syntax_is_operator(node, OPERATOR_COALESCE)))
		node = node->first;
	return syntax_is(node, SYNTAX_CONDITIONAL) || syntax_is(node, SYNTAX_IF) ? node : NULL;
}

/* `if (x == null) return null; return x.y;` */
static void join_returns(struct workshop *shop, struct syntax *test,
                         const struct variable *temporary)
{
	const struct syntax *object =
		test->kind == SYNTAX_IF ? tested(test->first, OPERATOR_EQUAL) : NULL;
	struct syntax *early = object ? syntax_only(test->first->next) : NULL;
	struct syntax *late = test->next;

	if (!syntax_is_variable(object, temporary) || syntax_child(test, 2) ||
	    !syntax_is(early, SYNTAX_RETURN) || !syntax_is_number(early->first, 0) ||
	    !syntax_is(late, SYNTAX_RETURN) || early->first->type->form != HELD_OBJECT ||
	    !start_of_chain(shop, late->first, object))
		return;
	late->first = syntax_conditional(shop, test->first, early->first, late->first);
	*test = *late;
}

bool rule_skip_null(struct workshop *shop, struct syntax *block)
{
	for (struct syntax **link = &block->first; *link; link = &(*link)->next) {
		struct variable *variable = syntax_assigned(*link);
		bool is_temporary = variable && variable->role == VARIABLE_LOCAL &&
		                    variable->writes == 1 && variable->reads == 2;

		if (is_temporary && (*link)->next)
			join_returns(shop, (*link)->next, variable);
		struct syntax *choice =
			is_temporary && (*link)->next ? first_choice((*link)->next) : NULL;
		struct syntax *start = choice ? merge_test(shop, choice, variable) : NULL;

		if (start && syntax_is_variable(start->first, variable)) {
			start->first = (*link)->first->next;
			*link = (*link)->next;
		}
		if ((choice = first_choice(*link)))
			merge_test(shop, choice, NULL);
	}
	return true;
}
