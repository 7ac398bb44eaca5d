/*
 * A value that is never read, or only once in its own block, has nothing to do with the other
 * values of its variable. It gets a variable of its own, which can then be folded.
 */
#include "code/decompile/flow/liveness.h"

/* What a variable does between the point that the pass has come to and its next assignment. */
struct future {
	const struct graph_block *block; /* for which this holds */
	struct syntax *use;
	uint32_t uses;
	bool is_set_again;
};

static struct future *future_of(struct future *futures, const struct graph_block *block,
                                const struct variable *variable)
{
	struct future *future = &futures[variable->mark - 1];

	if (future->block != block)
		*future = (struct future){ .block = block };
	return future;
}

static void note_uses(struct workshop *shop, struct future *futures,
                      const struct graph_block *block, struct syntax *node)
{
	if (node->kind == SYNTAX_VARIABLE && node->variable->mark) {
		future_of(futures, block, node->variable)->use = node;
		future_of(futures, block, node->variable)->uses++;
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		note_uses(shop, futures, block, child);
	workshop_leave(shop);
}

static bool shorten_in(struct liveness *liveness, struct future *futures,
                       const struct graph_block *block)
{
	struct workshop *shop = liveness->graph->shop;
	bool has_changed = false;
	uint32_t count;
	struct syntax **statements = syntax_children(shop, block->statements, &count);

	liveness_start_after(liveness, block);
	if (block->value)
		note_uses(shop, futures, block, block->value);
	while (count--) {
		struct syntax *statement = statements[count];
		const struct variable *variable = syntax_assigned(statement);

		if (!variable || !variable->mark) {
			note_uses(shop, futures, block, statement);
			continue;
		}
		struct future *future = future_of(futures, block, variable);

		if (future->uses <= 1 &&
		    (future->is_set_again || !liveness_has(liveness->live, variable))) {
			statement->first->variable = variable_new(shop, variable->type);
			if (future->uses)
				future->use->variable = statement->first->variable;
			has_changed = true;
		}
		*future = (struct future){ .block = block, .is_set_again = true };
		note_uses(shop, futures, block, statement->first->next);
	}
	return has_changed;
}

bool graph_shorten_lives(struct liveness *liveness)
{
	struct graph *graph = liveness->graph;
	bool has_changed = false;

	if (!liveness->count)
		return false;
	struct future *futures = workshop_new(graph->shop, struct future, liveness->count);

	for (uint32_t i = 0; i < graph->count; i++)
		has_changed |= shorten_in(liveness, futures, graph->blocks[i]);
	return has_changed;
}
