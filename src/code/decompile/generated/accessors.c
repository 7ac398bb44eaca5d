/* The accessors that the compiler writes for `{ get; set; }` and for an event without a body. */
#include "code/decompile/generated/members.h"
#include "code/decompile/generated/support.h"

struct span property_of_field(struct span name)
{
	static const char suffix[] = ">k__BackingField";

	if (!span_starts_with(name, "<") || !span_ends_with(name, suffix))
		return SPAN_EMPTY;
	return span_first(span_from(name, 1), name.size - sizeof(suffix));
}

/* Empty unless it is a field of the method's own object or class. */
static struct span own_field(const struct workshop *shop, const struct syntax *node)
{
	if (!syntax_is(node, SYNTAX_FIELD) || node->field->owner != shop->method->owner ||
	    (node->first && !syntax_is_this(node->first)))
		return SPAN_EMPTY;
	return name_of_field(shop, node->field);
}

static bool is_value(const struct workshop *shop, const struct syntax *node)
{
	return shop->method->parameter_count == 1 && node &&
	       syntax_is_variable(syntax_bare(node), shop->parameters[0]);
}

bool accessor_is_automatic(struct decompiled *accessor, struct span property)
{
	const struct workshop *shop = &accessor->shop;
	const struct syntax *only = syntax_only(accessor->block);
	bool gets = syntax_is(only, SYNTAX_RETURN) && !shop->method->parameter_count;
	bool sets = syntax_is(only, SYNTAX_ASSIGN) && only->op == OPERATOR_NONE &&
	            is_value(shop, only->first->next);

	return (gets || sets) && property.size &&
	       span_equal(property_of_field(own_field(shop, only->first)), property);
}

struct exchange {
	struct syntax *body;
	struct span event;
	const char *operation;
	bool combines;
	bool exchanges;
	bool loops;
};

static bool check_exchange(struct workshop *shop, struct syntax *node, void *context)
{
	struct exchange *exchange = context;
	bool fits = true;

	if (syntax_calls(shop, node, "Delegate", exchange->operation)) {
		fits = exchange->combines = is_value(shop, syntax_child(node, 1));
	} else if (syntax_calls(shop, node, "Interlocked", "CompareExchange")) {
		fits = exchange->exchanges = syntax_is(node->first, SYNTAX_REFERENCE) &&
		                             syntax_is(node->first->first, SYNTAX_FIELD);
	} else if (node->kind == SYNTAX_FIELD) {
		fits = span_equal(own_field(shop, node), exchange->event);
	} else if (node->kind == SYNTAX_ASSIGN && node->first->kind == SYNTAX_FIELD) {
		exchange->exchanges = true; /* a build without threads compares and stores */
	} else if (node->kind == SYNTAX_ASSIGN) {
		fits = syntax_assigned(node) && syntax_assigned(node)->role == VARIABLE_LOCAL;
	} else if (node->kind < SYNTAX_BLOCK && node->kind != SYNTAX_CAST) {
		fits = node->kind != SYNTAX_RAW && !effects_of_node(node).acts &&
		       node->kind != SYNTAX_CALL;
	} else {
		fits = node->kind != SYNTAX_THROW;
		exchange->loops |= syntax_is_loop(node);
	}
	if (!fits)
		workshop_give_up(shop);
	return true;
}

static void check_body(struct workshop *shop, void *context)
{
	const struct exchange *exchange = context;

	/* A test around the loop would be the programmer's. */
	SYNTAX_EACH (statement, exchange->body)
		if (statement->kind == SYNTAX_IF &&
		    syntax_mentions(shop, statement->first, shop->parameters[0]))
			workshop_give_up(shop);
	visit_tree(shop, exchange->body, check_exchange, context);
}

bool accessor_is_field_like(struct decompiled *accessor, struct span event, bool adds)
{
	struct exchange exchange = { accessor->block, event,
		                     .operation = adds ? "Combine" : "Remove" };

	return accessor->shop.method->parameter_count == 1 && event.size &&
	       workshop_attempt(&accessor->shop, check_body, &exchange) && exchange.combines &&
	       exchange.exchanges && exchange.loops;
}
