/*
 * The code of an iterator or an async method only fills in its state machine and starts it. A tool
 * that rewrites IL may have added more, which must then be shown.
 */
#include "code/decompile/generated/machine.h"

#include "game/types/definition.h"

/* The builders, tasks and threads that such code needs, also where their methods were copied in. */
static bool is_plumbing(const struct workshop *shop, const struct managed_type *type)
{
	struct nesting nesting;

	if (managed_definition(type) == NONE ||
	    !definition_nesting(shop->game, type->row, &nesting))
		return false;
	struct span namespace =
		metadata_text(shop->game->metadata, COL_TYPE_NAMESPACE, nesting.chain[0]);

	return span_starts_with(namespace, "System.Threading") ||
	       span_is(namespace, "System.Runtime.CompilerServices") ||
	       span_starts_with(namespace, "Cysharp.Threading.Tasks") ||
	       span_starts_with(namespace, "UniRx.Async") ||
	       span_find(name_of_type(shop, type), span_of("MethodBuilder")) != SIZE_MAX;
}

static bool is_own_call(const struct machine *machine, const struct managed_method *method)
{
	const struct workshop *shop = machine->shop;

	return !method || machine_is_type(machine, method->owner) ||
	       method->owner->code == TYPE_OBJECT || is_plumbing(shop, method->owner) ||
	       managed_method_is(shop->game, method, "get_CurrentManagedThreadId");
}

static bool is_own_place(const struct machine *machine, const struct syntax *place)
{
	if (syntax_root(place))
		return syntax_root(place)->role == VARIABLE_LOCAL;
	for (; syntax_is(place, SYNTAX_FIELD); place = place->first)
		if (machine_is_type(machine, place->field->owner) ||
		    is_plumbing(machine->shop, place->field->owner))
			return true;
	return false;
}

struct check {
	const struct machine *machine;
	bool has_more;
};

static bool check_node(struct workshop *shop, struct syntax *node, void *context)
{
	struct check *check = context;

	(void)shop;
	if (node->kind == SYNTAX_CALL || node->kind == SYNTAX_NEW)
		check->has_more |=
			!(node->flags & FLAG_PURE) && !is_own_call(check->machine, node->method);
	else if (node->kind == SYNTAX_ASSIGN)
		check->has_more |= !is_own_place(check->machine, node->first);
	else if (node->kind == SYNTAX_RAW)
		check->has_more |= effects_of_node(node).acts && strcmp(node->text, "cast") != 0 &&
		                   strcmp(node->text, "function") != 0;
	return true;
}

static bool decides_by_arguments(struct workshop *shop, struct syntax *node, void *context)
{
	(void)shop;
	((struct check *)context)->has_more |=
		node->kind == SYNTAX_VARIABLE && node->variable->role != VARIABLE_LOCAL;
	return true;
}

bool stub_only_starts(const struct machine *machine, struct graph *stub)
{
	struct check check = { machine, false };

	visit_graph(stub, check_node, &check);
	for (uint32_t i = 0; i < stub->count; i++)
		if (stub->blocks[i]->value)
			visit_tree(stub->shop, stub->blocks[i]->value, decides_by_arguments,
			           &check);
	return !check.has_more;
}
