/* The ways to handlers: see handlers/handlers.h. */
#include "code/decompile/handlers/handlers.h"
#include "code/decompile/translate/translator.h"

uint32_t guard_edge(const struct translator *t, const struct block *block)
{
	for (uint32_t i = 0; i < block->edges.count; i++)
		if (t->routine->edges.items[block->edges.first + i].is_exceptional)
			return i;
	return NONE;
}

bool guard_translate(struct translator *t, const struct block *block, uint32_t passing)
{
	struct graph_block *guard = t->block;
	uint32_t throwing = passing == NONE ? guard_edge(t, block) : !passing;

	if (throwing == NONE)
		return false;
	struct graph_block *next = t->edges[block->edges.first + !throwing];

	if (!next) {
		struct syntax *ending = ending_of(t, block);

		next = graph_add_block(t->graph);
		next->statements->first =
			ending ? ending
			       : syntax_new(t->shop, SYNTAX_THROW, NULL,
		                            raw_value(t, "trap", NULL, NULL, NULL), NULL);
	}
	graph_set_exit(t->graph, guard, GRAPH_GUARD, 2);
	guard->successors[0] = t->edges[block->edges.first + throwing];
	guard->successors[1] = next;
	guard->value = raw_value(t, passing == NONE ? RAW_THREW : RAW_FAILED,
	                         primitive(t, TYPE_BOOL), NULL, NULL);
	return true;
}
