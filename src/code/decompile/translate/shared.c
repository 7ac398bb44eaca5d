/*
 * A value without effects has no place of its own in a routine. Translation gives each a variable,
 * whose `note` is its expression. Here one that is used once goes to its use, and any other gets a
 * statement as late as possible: before its first use in the nearest block that leads to all.
 */
#include "code/decompile/translate/translator.h"

enum {
	/* An expression of no more nodes is repeated, as a programmer would: `i + 1`. */
	REPEATED_SIZE = 3
};

struct site {
	struct graph_block *block;
	struct syntax *statement; /* NULL for the block's exit */
};

struct placer {
	struct workshop *shop;
	struct site *homes; /* by variable */
};

static struct syntax *pending_in(const struct syntax *node)
{
	return node->kind == SYNTAX_VARIABLE ? node->variable->note : NULL;
}

static void count_uses(struct workshop *shop, const struct syntax *node)
{
	workshop_enter(shop);
	if (pending_in(node) && !node->variable->mark++)
		count_uses(shop, node->variable->note);
	SYNTAX_EACH (child, node)
		count_uses(shop, child);
	workshop_leave(shop);
}

static bool is_repeated(const struct syntax *value)
{
	const struct syntax *a = value->first;

	if (value->kind == SYNTAX_BINARY)
		return value->op <= OPERATOR_LESS_EQUAL && !a->first && !pending_in(a) &&
		       a->next->kind == SYNTAX_CONSTANT;
	return value->kind != SYNTAX_COMPOSE && value->kind != SYNTAX_RAW &&
	       syntax_size(value, REPEATED_SIZE + 1) <= REPEATED_SIZE && (!a || !pending_in(a));
}

static void note_use(struct site *home, struct site use)
{
	struct graph_block *common =
		home->block ? graph_common_dominator(home->block, use.block) : use.block;

	if (home->block != common)
		*home = (struct site){ common, NULL };
	if (use.block == common && use.statement &&
	    (!home->statement || use.statement->mark < home->statement->mark))
		home->statement = use.statement;
}

static void fold(struct placer *placer, struct syntax *node, struct site site)
{
	workshop_enter(placer->shop);
	while (pending_in(node) && (node->variable->mark == 1 || is_repeated(node->variable->note)))
		syntax_replace(node, node->variable->mark == 1
		                             ? node->variable->note
		                             : syntax_copy(placer->shop, node->variable->note));
	if (pending_in(node))
		note_use(&placer->homes[node->variable->number], site);
	SYNTAX_EACH (child, node)
		fold(placer, child, site);
	workshop_leave(placer->shop);
}

/* A statement's `mark` is its position; one that is put before it shares that. */
static void place(struct placer *placer, struct variable *variable)
{
	struct workshop *shop = placer->shop;
	struct site home = placer->homes[variable->number];
	struct syntax *statement =
		syntax_assign(shop, syntax_variable(shop, variable), variable->note);

	variable->note = NULL;
	statement->mark = home.statement ? home.statement->mark : UINT32_MAX;
	if (statement->mark != UINT32_MAX) {
		syntax_insert_before(shop, home.statement, statement);
	} else {
		struct syntax **link = &home.block->statements->first;

		for (; *link && (*link)->mark != UINT32_MAX; link = &(*link)->next)
			workshop_spend(shop, 1);
		statement->next = *link;
		home.statement = *link = statement;
	}
	fold(placer, home.statement->first->next, home);
}

void shared_values_place(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct placer placer = { shop, workshop_new(shop, struct site, shop->variables.count) };

	for (uint32_t i = 0; i < graph->count; i++) {
		count_uses(shop, graph->blocks[i]->statements);
		if (graph->blocks[i]->value)
			count_uses(shop, graph->blocks[i]->value);
	}
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		uint32_t position = 0;

		SYNTAX_EACH (statement, block->statements) {
			statement->mark = position++;
			fold(&placer, statement, (struct site){ block, statement });
		}
		if (block->value)
			fold(&placer, block->value, (struct site){ block, NULL });
	}
	/* A value is made after its operands, so this places the users first. */
	for (size_t i = shop->variables.count; i--;)
		if (shop->variables.items[i]->note && placer.homes[i].block)
			place(&placer, shop->variables.items[i]);
}
