/* Each method's locals were named on their own, and now some lie in the scope of others. */
#include "code/decompile/generated/support.h"

struct visible {
	struct span name;
	const struct visible *next;
};

static bool is_visible(struct workshop *shop, const struct visible *names, struct span name)
{
	for (; names && !span_equal(names->name, name); names = names->next)
		workshop_spend(shop, 1);
	return names;
}

static void add(struct workshop *shop, const struct visible **names, struct variable *variable)
{
	struct visible *added = workshop_new(shop, struct visible, 1);
	struct span stem = variable->given_name.size ? variable->given_name : variable->name;
	struct span name = stem;

	while (!variable->given_name.size && stem.size > 1 &&
	       ascii_is_digit(stem.data[stem.size - 1]))
		stem.size--;
	for (uint32_t number = 2; name.size && is_visible(shop, *names, name); number++) {
		BUFFER_LOCAL(digits, 24);

		buffer_uint(&digits, number);
		uint8_t *text = workshop_new(shop, uint8_t, stem.size + digits.size);

		memcpy(text, stem.data, stem.size);
		memcpy(text + stem.size, digits.data, digits.size);
		name = (struct span){ text, stem.size + digits.size };
	}
	variable->name = name;
	*added = (struct visible){ name, *names };
	*names = added;
}

static bool is_scope(const struct syntax *parent, const struct syntax *node)
{
	if (node->kind == SYNTAX_BLOCK)
		return parent->kind != SYNTAX_SECTION &&
		       !(parent->kind == SYNTAX_FOR && node == parent->first);
	return node->kind == SYNTAX_LAMBDA || node->kind == SYNTAX_FOR ||
	       node->kind == SYNTAX_FOREACH || node->kind == SYNTAX_SWITCH ||
	       node->kind == SYNTAX_CATCH || node->kind == SYNTAX_USING;
}

/* Those of one scope that have the programmer's name, or the others. */
static void add_declared(struct workshop *shop, const struct syntax *node, bool given,
                         const struct visible **names)
{
	if (syntax_declared(node) && given == (node->variable->given_name.size > 0))
		add(shop, names, node->variable);
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (!is_scope(node, child))
			add_declared(shop, child, given, names);
	workshop_leave(shop);
}

static void name_below(struct workshop *shop, const struct syntax *node, bool opens_scope,
                       const struct visible *names)
{
	if (opens_scope) {
		add_declared(shop, node, true, &names);
		add_declared(shop, node, false, &names);
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		name_below(shop, child, is_scope(node, child), names);
	workshop_leave(shop);
}

void scopes_name(struct workshop *shop, struct syntax *body)
{
	const struct visible *names = NULL;

	if (shop->method_count == 1)
		return;
	for (uint32_t i = 0; i < shop->method->parameter_count; i++)
		add(shop, &names, shop->parameters[i]);
	name_below(shop, body, true, names);
}
