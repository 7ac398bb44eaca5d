/* An iterator or an async method takes the graph of its MoveNext in the place of its own. */
#include "code/decompile/machines/machine.h"

struct restoration {
	struct machine machine;
	struct graph *stub;
};

static void restore(struct workshop *shop, void *context)
{
	struct restoration *restoration = context;
	struct machine *machine = &restoration->machine;
	struct method_graph move_next;

	if (!stub_is_own(machine, restoration->stub) ||
	    !method_translate(shop, machine->move_next, &move_next) || !shop->self)
		workshop_give_up(shop);
	machine->graph = move_next.graph;
	graph_recover_tests(&machine->graph);
	machine->result = shop->primitives[TYPE_VOID];
	machine_open(machine);
	machine_hoist(machine, &machine->graph);
	if (machine->current)
		iterator_restore(machine);
	else
		async_restore(machine);
	machine_expect_gone(machine);
	machine_unite_this(machine);
	handlers_refresh(&machine->graph);
	variables_split(&machine->graph);
}

enum body_kind machine_restore(struct method_graph *method)
{
	struct workshop *shop = method->graph.shop;

	if (method->move_next == NONE)
		return BODY_PLAIN;
	struct restoration restoration = { { shop, frame_of(shop),
		                             member_owner(shop->game->metadata, MEMBER_METHOD,
		                                          method->move_next),
		                             method->move_next, .hoisted = NULL },
		                           &method->graph };
	bool is_restored = workshop_attempt(shop, restore, &restoration);

	frame_restore(shop, restoration.machine.outer);
	if (!is_restored)
		return BODY_STUB;
	struct managed_method *inner = method_copy(shop, shop->method);

	inner->result = restoration.machine.result;
	shop->method = inner;
	method->graph = restoration.machine.graph;
	return restoration.machine.current ? BODY_ITERATOR : BODY_ASYNC;
}

static bool make_yield_break(struct workshop *shop, struct syntax *node, void *has_yield)
{
	(void)shop;
	if (node->kind == SYNTAX_RETURN)
		node->kind = SYNTAX_YIELD;
	*(bool *)has_yield |= node->kind == SYNTAX_YIELD;
	return node->kind >= SYNTAX_BLOCK;
}

static void point_to_move_next(struct workshop *shop, struct syntax *body, uint32_t move_next)
{
	struct syntax *group = syntax_new(shop, SYNTAX_METHOD_GROUP, NULL, NULL, NULL);
	struct syntax *comment =
		syntax_named(shop, SYNTAX_COMMENT, "The body is in ", NULL, group, NULL);

	group->method = managed_method_of(shop->game, move_next, MANAGED_NO_SCOPE);
	if (!group->method)
		return;
	comment->next = body->first;
	body->first = comment;
}

void machine_finish(const struct method_graph *method, enum body_kind kind, struct syntax *body)
{
	struct workshop *shop = method->graph.shop;
	bool has_yield = false;

	if (kind == BODY_STUB)
		point_to_move_next(shop, body, method->move_next);
	if (kind == BODY_ASYNC)
		body->flags |= FLAG_ASYNC;
	if (kind != BODY_ITERATOR)
		return;
	visit_tree(shop, body, make_yield_break, &has_yield);
	if (!has_yield)
		syntax_append(body, syntax_new(shop, SYNTAX_YIELD, NULL, NULL, NULL));
}
