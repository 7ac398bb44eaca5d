/* `foreach` over an array or a string, which C# compiles to a counted loop. */
#include "code/decompile/rules/rules.h"

struct walk {
	struct workshop *shop;
	const struct variable *counter;
	const struct syntax *collection;
	struct effects item; /* of reading one */
	struct variable *variable;
	unsigned uses;     /* that were found in their right form */
	bool is_disturbed; /* an item that is read from here on may have changed */
	bool has_failed;
};

static bool is_item(const struct walk *w, const struct syntax *node)
{
	return (node->kind == SYNTAX_ELEMENT ||
	        syntax_calls(w->shop, node, "String", "get_Chars")) &&
	       node->first && syntax_is_variable(node->first->next, w->counter) &&
	       !node->first->next->next && syntax_equal(w->shop, node->first, w->collection);
}

static bool changes_item(const struct walk *w, const struct syntax *node)
{
	const struct syntax *place = syntax_changed_place(node);

	while (syntax_is(place, SYNTAX_FIELD) && place->first &&
	       place->first->type->form != HELD_OBJECT)
		place = place->first;
	return place && is_item(w, place);
}

/* Goes through the body in the order in which it runs. */
static void survey(struct walk *w, const struct syntax *node)
{
	if (is_item(w, node)) {
		w->uses++;
		w->has_failed |= w->is_disturbed;
		return;
	}
	w->has_failed |= changes_item(w, node);
	if (syntax_is_loop(node) || node->kind == SYNTAX_LABEL)
		w->is_disturbed |= node->kind == SYNTAX_LABEL ||
		                   effects_of(w->shop, node).writes & w->item.reads;
	workshop_enter(w->shop);
	SYNTAX_EACH (child, node)
		survey(w, child);
	workshop_leave(w->shop);
	w->is_disturbed |= !!(effects_of_node(node).writes & w->item.reads);
}

static void replace_items(struct walk *w, struct syntax *node)
{
	workshop_enter(w->shop);
	if (is_item(w, node)) {
		syntax_count(w->shop, node, -1);
		syntax_replace(node, syntax_variable(w->shop, w->variable));
		w->variable->reads++;
	}
	SYNTAX_EACH (child, node)
		replace_items(w, child);
	workshop_leave(w->shop);
}

static struct syntax *measured(const struct workshop *shop, const struct syntax *length)
{
	if (!length->first)
		return NULL;
	bool is_of_string = type_has_code(length->first->type, TYPE_STRING) &&
	                    length->type->code == TYPE_INT &&
	                    (length->kind == SYNTAX_FIELD ||
	                     syntax_calls(shop, length, "String", "get_Length"));

	return is_of_string || (length->kind == SYNTAX_LENGTH && length->first->type->rank == 1)
	               ? length->first
	               : NULL;
}

static bool counts_from_0(const struct syntax *loop, const struct variable *counter)
{
	const struct syntax *test = loop->first->next;
	const struct syntax *step = syntax_only(syntax_child(loop, 3));

	return counter && syntax_is_number(loop->first->first->first->next, 0) &&
	       syntax_is_operator(test, OPERATOR_LESS) &&
	       syntax_is_variable(test->first, counter) && syntax_assigned(step) == counter &&
	       syntax_is_operator(step->first->next, OPERATOR_ADD) &&
	       syntax_is_variable(step->first->next->first, counter) &&
	       syntax_is_number(step->first->next->first->next, 1);
}

static bool is_written_in(struct workshop *shop, const struct syntax *node,
                          const struct syntax *value)
{
	const struct syntax *changed = syntax_changed_place(node);
	bool is_written = changed && syntax_root(changed) &&
	                  syntax_mentions(shop, value, syntax_root(changed));

	workshop_enter(shop);
	for (node = node->first; node && !is_written; node = node->next)
		is_written = is_written_in(shop, node, value);
	workshop_leave(shop);
	return is_written;
}

/* The variable of a first statement `x = items[i]`, which a cast may be part of; else NULL. */
static struct variable *own_variable(struct walk *w, const struct syntax *body)
{
	struct variable *variable = syntax_assigned(body->first);
	const struct syntax *value = variable ? body->first->first->next : NULL;

	if (syntax_is(value, SYNTAX_CAST) && value->first->type->form == HELD_OBJECT &&
	    w->uses == 1)
		value = value->first;
	return value && is_item(w, value) && variable->role == VARIABLE_LOCAL &&
	                       variable->writes == 1 &&
	                       syntax_mentions(w->shop, body, variable) > variable->reads
	               ? variable
	               : NULL;
}

bool rule_make_walk(struct workshop *shop, struct syntax *loop)
{
	struct walk w = { shop, .counter = syntax_assigned(syntax_only(loop->first)) };
	struct syntax *body = syntax_child(loop, 2);

	if (!counts_from_0(loop, w.counter) ||
	    !(w.collection = measured(shop, loop->first->next->first->next)))
		return false;
	const struct managed_type *type = w.collection->type;
	struct effects source = effects_of(shop, w.collection);

	if (type->rank)
		w.item = effects_of_node(&(struct syntax){
			.kind = SYNTAX_ELEMENT, .first = (struct syntax *)w.collection });
	survey(&w, body);
	/* It is read by the test and the step, and set by the start and the step. */
	if (w.has_failed || !w.uses || w.counter->writes != 2 || w.counter->reads != w.uses + 2 ||
	    effects_are_visible(source) || effects_of(shop, body).writes & source.reads ||
	    is_written_in(shop, body, w.collection))
		return false;
	w.variable = own_variable(&w, body);
	if (w.variable) {
		syntax_count(shop, body->first->first->next, -1);
		body->first = body->first->next;
	} else {
		w.variable = variable_new(shop,
		                          type->rank ? type->element : shop->primitives[TYPE_CHAR]);
		w.variable->writes = 1;
	}
	replace_items(&w, body);
	syntax_replace(loop, syntax_new(shop, SYNTAX_FOREACH, NULL, syntax_take(shop, w.collection),
	                                syntax_take(shop, body)));
	loop->variable = w.variable;
	return true;
}
