#include "code/decompile/flow/graph.h"

#define UNSEEN UINT32_MAX

struct graph_block *graph_add_block(struct graph *graph)
{
	struct graph_block *block = workshop_new(graph->shop, struct graph_block, 1);

	block->statements = syntax_block(graph->shop, NULL);
	block->order = UNSEEN;
	graph->made++;
	return block;
}

void graph_set_exit(struct graph *graph, struct graph_block *block, enum graph_exit exit,
                    uint32_t successor_count)
{
	block->exit = exit;
	block->successor_count = successor_count;
	block->successors = workshop_new(graph->shop, struct graph_block *, successor_count);
}

void graph_set_jump(struct graph *graph, struct graph_block *block, struct graph_block *to)
{
	if (!block->successor_count)
		graph_set_exit(graph, block, GRAPH_JUMP, 1);
	block->exit = GRAPH_JUMP;
	block->value = NULL;
	block->successor_count = 1;
	block->successors[0] = to;
}

/* `blocks` is filled from its end, while its start is the stack of the search. */
static void search(struct graph *graph)
{
	struct graph_block **blocks = graph->blocks;
	uint32_t depth = 0;
	uint32_t first = graph->room;

	blocks[depth++] = graph->entry;
	graph->entry->order = 0; /* counts the successors that were searched */
	while (depth) {
		struct graph_block *block = blocks[depth - 1];

		workshop_spend(graph->shop, 1);
		if (block->order == block->successor_count) {
			depth--;
			blocks[--first] = block;
			continue;
		}
		/* A branch's second successor is mostly the code that follows it; cases keep their
		 * order. */
		uint32_t position = block->order++;
		struct graph_block *next =
			block->successors[block->exit == GRAPH_SWITCH
		                                  ? block->successor_count - 1 - position
		                                  : position];

		if (next->order == UNSEEN) {
			next->order = 0;
			blocks[depth++] = next;
		}
	}
	graph->count = graph->room - first;
	memmove((void *)blocks, (const void *)(blocks + first), graph->count * sizeof(*blocks));
}

struct graph_block *graph_common_dominator(struct graph_block *one, struct graph_block *other)
{
	while (one && other && one != other) {
		if (one->order > other->order)
			one = one->dominator;
		else
			other = other->dominator;
	}
	return one;
}

bool graph_dominates(const struct graph_block *one, const struct graph_block *other)
{
	while (other->order > one->order)
		other = other->dominator;
	return one == other;
}

/* One round is enough unless a loop has two ways in. */
static bool find_dominators(struct graph *graph)
{
	bool must_repeat = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		for (uint32_t n = 0; n < block->successor_count; n++) {
			struct graph_block *next = block->successors[n];
			struct graph_block *common =
				next->dominator ? graph_common_dominator(next->dominator, block)
						: block;

			workshop_spend(graph->shop, 1 + (block->order - common->order) / 16);
			must_repeat |= next->order <= i && common != next->dominator;
			next->dominator = common;
		}
	}
	return must_repeat;
}

void graph_order(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++)
		graph->blocks[i]->order = UNSEEN;
	if (graph->room < graph->made) {
		graph->room = 2 * graph->made;
		graph->blocks = workshop_new(graph->shop, struct graph_block *, graph->room);
	}
	search(graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		block->order = i;
		block->entry_count = 0;
		block->dominator = NULL;
		block->is_loop_head = false;
	}
	for (uint32_t i = 0; i < graph->count; i++)
		for (uint32_t n = 0; n < graph->blocks[i]->successor_count; n++) {
			struct graph_block *next = graph->blocks[i]->successors[n];

			next->entry_count++;
			next->is_loop_head |= next->order <= i;
		}
	while (find_dominators(graph))
		;
}

void graph_count(struct graph *graph)
{
	syntax_forget_counts(graph->shop);
	for (uint32_t i = 0; i < graph->count; i++) {
		syntax_count(graph->shop, graph->blocks[i]->statements, 1);
		if (graph->blocks[i]->value)
			syntax_count(graph->shop, graph->blocks[i]->value, 1);
	}
}
