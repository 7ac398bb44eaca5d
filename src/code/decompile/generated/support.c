#include "code/decompile/generated/support.h"

struct span name_of_type(const struct workshop *shop, const struct managed_type *type)
{
	uint32_t row = managed_definition(type);

	return row == NONE ? SPAN_EMPTY : member_name(shop->game->metadata, MEMBER_TYPE, row);
}

struct span name_tail(struct span name)
{
	size_t close = span_find_last_byte(name, '>');

	return span_starts_with(name, "<") && close != SIZE_MAX ? span_from(name, close + 1)
	                                                        : SPAN_EMPTY;
}

struct span name_given(struct span name)
{
	if (span_starts_with(name, "<"))
		name = span_first(span_from(name, 1), span_find_byte(name, '>') - 1);
	return span_find_byte(name, '$') == SIZE_MAX ? name : SPAN_EMPTY;
}

bool type_is_closure(const struct workshop *shop, const struct managed_type *type)
{
	struct span tail = name_tail(name_of_type(shop, type));

	return span_starts_with(tail, "c__DisplayClass") || span_starts_with(tail, "c__AnonStorey");
}

struct managed_method *method_copy(struct workshop *shop, const struct managed_method *method)
{
	size_t size =
		sizeof(*method) + method->parameter_count * sizeof(const struct managed_type *);

	return memcpy(workshop_alloc(shop, 1, size), method, size);
}

bool type_is_builder(const struct workshop *shop, const struct managed_type *type)
{
	return span_find(name_of_type(shop, type), span_of("MethodBuilder")) != SIZE_MAX;
}

bool field_holds_this(const struct workshop *shop, const struct managed_field *field)
{
	struct span name = name_of_field(shop, field);

	return span_ends_with(name, "<>4__this") || span_is(name, "$this") ||
	       span_is(name, "<>f__this");
}

void visit_tree(struct workshop *shop, struct syntax *node, visitor *visit, void *context)
{
	workshop_enter(shop);
	if (visit(shop, node, context))
		SYNTAX_EACH (child, node)
			visit_tree(shop, child, visit, context);
	workshop_leave(shop);
}

void visit_graph(struct graph *graph, visitor *visit, void *context)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		visit_tree(graph->shop, graph->blocks[i]->statements, visit, context);
		if (graph->blocks[i]->value)
			visit_tree(graph->shop, graph->blocks[i]->value, visit, context);
	}
}

struct replacement {
	const struct variable *variable;
	const struct syntax *value;
};

static bool replace(struct workshop *shop, struct syntax *node, void *context)
{
	const struct replacement *replacement = context;

	if (!syntax_is_variable(node, replacement->variable))
		return true;
	syntax_replace(node, syntax_copy(shop, replacement->value));
	return false;
}

void replace_variable(struct workshop *shop, struct syntax *tree, const struct variable *variable,
                      const struct syntax *value)
{
	visit_tree(shop, tree, replace, &(struct replacement){ variable, value });
}
