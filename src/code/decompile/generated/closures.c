/*
 * Captured variables live in the fields of an object that is made where their scope starts. Once
 * the lambdas stand in the body and nothing else has the object, the fields are variables again.
 * A scope sees one object of its closure's type, so the type says which is meant.
 */
#include "code/decompile/generated/support.h"

struct capture {
	uint32_t row;
	struct variable *variable;
	struct capture *next;
};

struct closure {
	uint32_t row;
	unsigned uses; /* of its fields */
	unsigned creations;
	bool escapes;
	struct capture *captures;
};

static bool has_its_type(const struct closure *closure, const struct managed_type *type)
{
	return managed_definition(type) == closure->row;
}

static bool is_its_field(const struct closure *closure, const struct syntax *node)
{
	return node->kind == SYNTAX_FIELD && node->field->owner->row == closure->row &&
	       syntax_is(node->first, SYNTAX_VARIABLE) &&
	       node->first->variable->role == VARIABLE_LOCAL;
}

/* A statement that makes the object, or gives it another name. */
static bool is_binding(const struct closure *closure, const struct syntax *node)
{
	const struct variable *variable =
		node->kind == SYNTAX_DECLARE ? node->variable : syntax_assigned(node);
	const struct syntax *value = syntax_last(node);

	if (!variable || !has_its_type(closure, variable->type))
		return false;
	return !value || syntax_is_number(value, 0) ||
	       (value->kind == SYNTAX_NEW && !value->first) ||
	       (value->kind == SYNTAX_VARIABLE && value->variable->role == VARIABLE_LOCAL);
}

static bool survey(struct workshop *shop, struct syntax *node, void *context)
{
	struct closure *closure = context;

	if (is_its_field(closure, node)) {
		closure->uses++;
		return false;
	}
	closure->escapes |= has_its_type(closure, node->type);
	if (node->kind != SYNTAX_BLOCK)
		return true;
	SYNTAX_EACH (statement, node)
		if (is_binding(closure, statement))
			closure->creations += syntax_is(syntax_last(statement), SYNTAX_NEW);
		else
			visit_tree(shop, statement, survey, closure);
	return false;
}

static struct variable *captured(struct workshop *shop, struct closure *closure,
                                 const struct managed_field *field)
{
	struct capture **link = &closure->captures;

	for (; *link && (*link)->row != field->row; link = &(*link)->next)
		workshop_spend(shop, 1);
	if (!*link) {
		*link = workshop_new(shop, struct capture, 1);
		(*link)->row = field->row;
		(*link)->variable = variable_new(shop, field->type);
		(*link)->variable->given_name = name_given(name_of_field(shop, field));
	}
	return (*link)->variable;
}

static bool dissolve(struct workshop *shop, struct syntax *node, void *context)
{
	struct closure *closure = context;

	if (is_its_field(closure, node))
		syntax_replace(node, syntax_variable(shop, captured(shop, closure, node->field)));
	for (struct syntax **link = &node->first; node->kind == SYNTAX_BLOCK && *link;)
		if (is_binding(closure, *link))
			*link = (*link)->next;
		else
			link = &(*link)->next;
	return true;
}

static bool never_changes(const struct variable *variable)
{
	return variable->writes == (variable->role == VARIABLE_LOCAL);
}

/* `copy = source` can go if the two never differ, or if the source has no other use. */
static bool may_share(const struct variable *copy, const struct syntax *source, bool runs_once)
{
	if (source->kind != SYNTAX_VARIABLE || source->type->code == TYPE_BYREF ||
	    !never_changes(source->variable))
		return false;
	return copy->writes == 1 || (runs_once && source->variable->role == VARIABLE_PARAMETER &&
	                             source->variable->reads == 1);
}

static bool find_detour(struct workshop *shop, struct syntax *node, void *found)
{
	(void)shop;
	*(bool *)found |= node->kind == SYNTAX_GOTO || node->kind == SYNTAX_LABEL ||
	                  ((node->kind == SYNTAX_CALL || node->kind == SYNTAX_METHOD_GROUP) &&
	                   node->flags & FLAG_LOCAL);
	return true;
}

/* Whether control may go from the statement to a use that stands later in the text. */
static bool has_detour(struct workshop *shop, struct syntax *statement)
{
	bool is_found = false;

	visit_tree(shop, statement, find_detour, &is_found);
	return is_found;
}

/* It is declared in the closure's own block, as each object had a variable of its own. */
static void declare(struct workshop *shop, struct variable *variable, struct syntax **link,
                    struct syntax *body, bool runs_once)
{
	while (*link && !syntax_mentions(shop, *link, variable) && !has_detour(shop, *link))
		link = &(*link)->next;
	bool is_set_here =
		syntax_assigned(*link) && syntax_assigned(*link)->number == variable->number;
	struct syntax *value = is_set_here ? syntax_child(*link, 1) : NULL;
	struct syntax *rest = *link;

	if (value && (syntax_mentions(shop, value, variable) || has_detour(shop, value)))
		value = NULL;
	if (value && may_share(variable, value, runs_once)) {
		*link = rest->next;
		value->variable->writes += variable->writes - 1;
		if (value->variable->role == VARIABLE_LOCAL && variable->given_name.size)
			value->variable->given_name = variable->given_name;
		replace_variable(shop, body, variable, value);
		return;
	}
	*link = syntax_new(shop, SYNTAX_DECLARE, NULL,
	                   value ? value : syntax_constant(shop, variable->type, 0), NULL);
	(*link)->variable = variable;
	(*link)->next = value ? rest->next : rest;
}

static void try_to_dissolve(struct workshop *shop, struct syntax *body, struct syntax *block,
                            struct syntax *creation)
{
	struct closure everywhere = { .row = syntax_last(creation)->type->row };
	struct closure closure = everywhere;

	visit_tree(shop, body, survey, &everywhere);
	visit_tree(shop, &(struct syntax){ .kind = SYNTAX_BLOCK, .first = creation }, survey,
	           &closure);
	if (everywhere.escapes || everywhere.creations != 1 || closure.uses != everywhere.uses)
		return;
	/* It keeps the place where the scope starts. */
	syntax_replace(creation, syntax_block(shop, NULL));
	visit_tree(shop, body, dissolve, &closure);
	syntax_forget_counts(shop);
	syntax_count(shop, body, 1);
	for (const struct capture *capture = closure.captures; capture; capture = capture->next)
		declare(shop, capture->variable, &creation->next, body,
		        block == body && !syntax_contains(shop, body, SYNTAX_LABEL));
	struct syntax **link = &block->first;

	while (*link != creation)
		link = &(*link)->next;
	*link = creation->next;
}

struct creation {
	struct syntax *block;
	struct syntax *statement;
	struct creation *earlier;
};

static bool find_creations(struct workshop *shop, struct syntax *node, void *context)
{
	struct creation **last = context;

	if (node->kind != SYNTAX_BLOCK)
		return true;
	SYNTAX_EACH (statement, node) {
		const struct syntax *value = syntax_last(statement);

		visit_tree(shop, statement, find_creations, context);
		if (!syntax_is(value, SYNTAX_NEW) || !type_is_closure(shop, value->type) ||
		    !is_binding(&(struct closure){ .row = value->type->row }, statement))
			continue;
		struct creation *creation = workshop_new(shop, struct creation, 1);

		*creation = (struct creation){ node, statement, *last };
		*last = creation;
	}
	return false;
}

/* `Player player = this;` is left where the code read the captured `this` once. */
static bool drop_copies_of_this(struct workshop *shop, struct syntax *node, void *context)
{
	(void)context;
	for (struct syntax **link = &node->first; node->kind == SYNTAX_BLOCK && *link;) {
		const struct syntax *copy = *link;

		if (copy->kind == SYNTAX_DECLARE && syntax_is_this(copy->first) &&
		    copy->variable->writes == 1 && copy->first->type->form == HELD_OBJECT) {
			*link = copy->next;
			replace_variable(shop, node, copy->variable, copy->first);
		} else {
			link = &(*link)->next;
		}
	}
	return true;
}

void closures_dissolve(struct workshop *shop, struct syntax *body)
{
	struct creation *last = NULL;

	visit_tree(shop, body, find_creations, (void *)&last);
	if (!last)
		return;
	/* An inner closure has the outer one in a field, which must become a variable first. */
	for (; last; last = last->earlier)
		try_to_dissolve(shop, body, last->block, last->statement);
	syntax_forget_counts(shop);
	syntax_count(shop, body, 1);
	visit_tree(shop, body, drop_copies_of_this, NULL);
}
