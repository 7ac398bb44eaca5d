/*
 * C# runs the initialisers of fields in their order, before all else in a constructor. A store
 * becomes one only if it can move there unnoticed.
 */
#include "code/decompile/generated/members.h"
#include "code/decompile/generated/support.h"

struct finder {
	struct syntax *body;
	struct initialiser *found;
	uint32_t count;
	bool *is_touched; /* by position: a statement that stays has used the field */
	bool is_static;
	bool must_stop;  /* code that stays may have seen any field, or may not go on */
	bool has_stayed; /* some statement */
	uint32_t rank;
	/* The position after the last field that was taken, and after the last that has a rank */
	uint32_t end;
	uint32_t ranked_end;
};

/* NONE unless it is a field of the object or the class that is being set up. */
static uint32_t position_of(const struct workshop *shop, const struct finder *finder,
                            const struct syntax *node)
{
	if (node->kind != SYNTAX_FIELD || node->field->owner != shop->method->owner ||
	    (finder->is_static ? node->first != NULL : !syntax_is_this(node->first)))
		return NONE;
	uint32_t position = member_position(shop->game->metadata, MEMBER_FIELD, node->field->row);

	return position < finder->count ? position : NONE;
}

static bool note_staying(struct workshop *shop, struct syntax *node, void *context)
{
	struct finder *finder = context;
	uint32_t position = position_of(shop, finder, node);

	if (position != NONE)
		finder->is_touched[position] = true;
	finder->must_stop |= syntax_is_this(node) || node->kind == SYNTAX_RETURN ||
	                     node->kind == SYNTAX_GOTO || node->kind == SYNTAX_LABEL ||
	                     (finder->is_static && effects_of_node(node).acts);
	/* A constructor of the base class that was copied in sets that class's fields. */
	return !(node->kind == SYNTAX_FIELD && syntax_is_this(node->first));
}

/* A variable is the constructor's, unless a lambda in the value declares it. */
static bool find_variable(struct workshop *shop, struct syntax *node, void *found)
{
	(void)shop;
	if (node->kind == SYNTAX_VARIABLE)
		*(bool *)found |= !node->variable->mark;
	else if (syntax_declared(node))
		node->variable->mark = true;
	return true;
}

static bool take(struct workshop *shop, struct finder *finder, struct syntax *statement)
{
	uint32_t position = statement->kind == SYNTAX_ASSIGN && statement->op == OPERATOR_NONE
	                            ? position_of(shop, finder, statement->first)
	                            : NONE;
	bool has_variable = false;

	if (position == NONE || finder->is_touched[position] || finder->found[position].statement)
		return false;
	struct syntax *value = statement->first->next;
	struct effects effects = effects_of(shop, value);
	bool is_constant = !effects.reads && !effects_are_visible(effects);

	visit_tree(shop, value, find_variable, &has_variable);
	if (has_variable)
		return false;
	/* An object's initialisers cannot see its fields, but a class's can. */
	if (position < (is_constant ? 0 : finder->ranked_end) ||
	    (finder->is_static && position < (is_constant ? finder->ranked_end : finder->end)) ||
	    (!is_constant && finder->has_stayed))
		return false;
	finder->found[position] =
		(struct initialiser){ statement, is_constant ? 0 : ++finder->rank };
	finder->end = MAXIMUM(finder->end, position + 1);
	if (!is_constant)
		finder->ranked_end = position + 1;
	return true;
}

static void find(struct workshop *shop, void *context)
{
	struct finder *finder = context;

	shop->steps_left += 4 * (int64_t)finder->count;
	finder->found = workshop_new(shop, struct initialiser, finder->count);
	finder->is_touched = workshop_new(shop, bool, finder->count);
	for (size_t i = 0; i < shop->variables.count; i++)
		shop->variables.items[i]->mark = false;
	for (struct syntax *statement = finder->body->first; statement && !finder->must_stop;
	     statement = statement->next)
		if (!take(shop, finder, statement)) {
			finder->has_stayed = true;
			visit_tree(shop, statement, note_staying, finder);
		}
}

struct initialiser *initialisers_find(struct decompiled *constructor)
{
	struct workshop *shop = &constructor->shop;
	struct finder finder = {
		.body = constructor->block,
		.count = member_count(shop->game->metadata, MEMBER_FIELD, shop->method->owner->row),
		.is_static = shop->method->is_static,
	};

	return workshop_attempt(shop, find, &finder) ? finder.found : NULL;
}

struct syntax **constructor_chained_call(const struct decompiled *constructor)
{
	const struct workshop *shop = &constructor->shop;

	if (!managed_method_is(shop->game, shop->method, ".ctor"))
		return NULL;
	for (struct syntax **link = &constructor->block->first; *link; link = &(*link)->next)
		if (syntax_calls(shop, *link, NULL, ".ctor") && syntax_is_this((*link)->first))
			return link;
	return NULL;
}
