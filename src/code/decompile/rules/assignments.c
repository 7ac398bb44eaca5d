/* `x = x + y` is `x += y`: for a variable, a field and a property, and with any type's operator. */
#include "code/decompile/rules/rules.h"

static enum syntax_operator operator_in(const struct workshop *shop, const struct syntax *value)
{
	enum syntax_operator op = value->kind == SYNTAX_BINARY ? value->op : OPERATOR_NONE;

	if (value->kind == SYNTAX_CALL)
		op = method_operator(shop, value->method);
	return op >= OPERATOR_ADD && op <= OPERATOR_SHIFT_RIGHT ? op : OPERATOR_NONE;
}

/* Whether `read` is the place; or what the setter's getter gives, for the same object and indices.
 */
static bool reads_target(struct workshop *shop, const struct syntax *read,
                         const struct syntax *store)
{
	if (store->kind == SYNTAX_ASSIGN)
		return syntax_equal(shop, store->first, read) &&
		       !effects_are_visible(effects_of(shop, read));
	const struct syntax *own = store->first;

	if (read->kind != SYNTAX_CALL ||
	    !methods_share_property(shop, read->method, store->method) ||
	    (read->flags ^ store->flags) & (FLAG_EXACT | FLAG_SHARED))
		return false;
	for (read = read->first; read && own->next; read = read->next, own = own->next)
		if (!syntax_equal(shop, read, own) || effects_are_visible(effects_of(shop, own)))
			return false;
	return !read && !own->next;
}

/* `s = s + a + b` adds `a + b`. */
static struct syntax *take_first_piece(struct workshop *shop, struct syntax *sum,
                                       const struct syntax *store)
{
	struct syntax *inner = sum;

	while (syntax_is_operator(inner->first->first, OPERATOR_ADD) &&
	       syntax_is_operator(inner->first, OPERATOR_ADD) &&
	       inner->first->first->type->code == TYPE_STRING)
		inner = inner->first;
	struct syntax *pair = inner->first;

	if (!syntax_is_operator(pair, OPERATOR_ADD) || !reads_target(shop, pair->first, store) ||
	    (pair->first->next->type->code != TYPE_STRING && pair->next->type->code != TYPE_STRING))
		return NULL;
	struct syntax *read = pair->first;

	syntax_replace(pair, read->next);
	return read;
}

bool rule_compound_assignment(struct workshop *shop, struct syntax *node)
{
	struct syntax *value = syntax_last(node);
	enum syntax_operator op = operator_in(shop, value);

	if (op == OPERATOR_NONE || node->op != OPERATOR_NONE ||
	    (node->kind == SYNTAX_CALL && !method_is_accessor(shop, node->method, "set_")))
		return false;
	struct syntax *read = value->first;
	struct syntax *operand = read->next;
	bool commutes = value->kind == SYNTAX_BINARY && value->type->form != HELD_OBJECT &&
	                (op == OPERATOR_ADD || op == OPERATOR_MULTIPLY ||
	                 (op >= OPERATOR_AND && op <= OPERATOR_XOR));

	if (read->type != value->type)
		return false;
	if (reads_target(shop, read, node)) {
		operand = value->kind == SYNTAX_CALL ? syntax_bare(operand) : operand;
	} else if (commutes && reads_target(shop, operand, node) &&
	           effects_commute(effects_of(shop, read), effects_of(shop, operand))) {
		operand = read;
		read = read->next;
	} else if (value->kind == SYNTAX_BINARY && value->type->code == TYPE_STRING &&
	           (read = take_first_piece(shop, value, node))) {
		operand = value;
	} else {
		return false;
	}
	struct syntax *change =
		syntax_assign(shop, syntax_take(shop, read), syntax_take(shop, operand));

	/* The object and the indices are named once less. */
	for (const struct syntax *part = node->first; node->kind == SYNTAX_CALL && part->next;
	     part = part->next)
		syntax_count(shop, part, -1);
	if (node->kind == SYNTAX_ASSIGN && !syntax_assigned(node))
		syntax_count(shop, read, -1);
	change->op = (uint8_t)op;
	syntax_replace(node, change);
	return true;
}

/* What the statement evaluates first, if that is an object. */
static struct syntax *first_object(const struct syntax *change)
{
	struct syntax *place = change->first;

	while (place->first && place->first->type->form == HELD_STRUCT &&
	       place->kind == SYNTAX_FIELD)
		place = place->first;
	if (!place->first || place->first->type->form != HELD_OBJECT ||
	    (place->kind == SYNTAX_CALL && place->method->is_static))
		return NULL;
	return place->first;
}

/* `t = transform; t.position += x;` needed the variable only while it was named twice. */
bool rule_fold_target(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	(void)shop;
	for (struct syntax **link = &block->first; *link; link = &(*link)->next) {
		const struct variable *variable = syntax_assigned(*link);
		struct syntax *change = (*link)->next;

		if (!variable || variable->role != VARIABLE_LOCAL || variable->reads != 1 ||
		    variable->writes != 1 || !syntax_is(change, SYNTAX_ASSIGN) ||
		    change->op == OPERATOR_NONE ||
		    !syntax_is_variable(first_object(change), variable))
			continue;
		syntax_replace(first_object(change), (*link)->first->next);
		*link = change;
		has_changed = true;
	}
	return has_changed;
}
