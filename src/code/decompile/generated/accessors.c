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

bool accessor_is_field_like(struct decompiled *accessor, struct span event, bool adds)
{
	const struct syntax *only = syntax_only(accessor->block);

	return syntax_is(only, SYNTAX_ASSIGN) &&
	       only->op == (adds ? OPERATOR_ADD : OPERATOR_SUBTRACT) &&
	       is_value(&accessor->shop, only->first->next) && event.size &&
	       span_equal(own_field(&accessor->shop, only->first), event);
}
