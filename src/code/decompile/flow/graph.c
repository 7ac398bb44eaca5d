#include "code/decompile/flow/graph.h"

#include "code/decompile/syntax/numbers.h"

#define UNSEEN UINT32_MAX

enum {
	ALIKE_DEPTH_LIMIT = 3
};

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

			if (next->order >= graph->count || graph->blocks[next->order] != next)
				workshop_give_up(graph->shop); /* it is another graph's too */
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

void graph_list_sources(struct graph *graph)
{
	size_t count = 0;

	for (uint32_t i = 0; i < graph->count; i++)
		count += graph->blocks[i]->entry_count;
	struct graph_block **sources = workshop_new(graph->shop, struct graph_block *, count);

	for (uint32_t i = 0; i < graph->count; i++)
		graph->blocks[i]->sources = sources += graph->blocks[i]->entry_count;
	for (uint32_t i = graph->count; i--;)
		for (uint32_t n = 0; n < graph->blocks[i]->successor_count; n++)
			*--graph->blocks[i]->successors[n]->sources = graph->blocks[i];
}

uint32_t graph_loop_members(struct graph *graph, struct graph_block *head,
                            struct graph_block **members)
{
	uint32_t count = 1;

	members[0] = head;
	head->is_listed = true;
	for (uint32_t i = 0; i < count; i++) {
		workshop_spend(graph->shop, members[i]->entry_count);
		for (uint32_t n = 0; n < members[i]->entry_count; n++) {
			struct graph_block *source = members[i]->sources[n];

			if (source->is_listed || (!i && source->order < head->order))
				continue;
			source->is_listed = true;
			members[count++] = source;
		}
	}
	for (uint32_t i = 0; i < count; i++)
		members[i]->is_listed = false;
	return count;
}

static bool are_alike(struct workshop *shop, const struct graph_block *one,
                      const struct graph_block *other, unsigned depth)
{
	if (one == other)
		return true;
	if (!depth || one->exit != other->exit || one->exit == GRAPH_SWITCH || one->is_loop_head ||
	    other->is_loop_head || !syntax_equal(shop, one->statements, other->statements) ||
	    !syntax_equal(shop, one->value, other->value))
		return false;
	for (uint32_t i = 0; i < one->successor_count; i++)
		if (!are_alike(shop, one->successors[i], other->successors[i], depth - 1))
			return false;
	return true;
}

bool graph_are_alike(struct graph *graph, const struct graph_block *one,
                     const struct graph_block *other)
{
	return are_alike(graph->shop, one, other, ALIKE_DEPTH_LIMIT);
}

void graph_move_statements(struct graph_block *to, struct graph_block *from)
{
	struct syntax *last = syntax_last(to->statements);

	*(last ? &last->next : &to->statements->first) = from->statements->first;
	from->statements->first = NULL;
}

bool variable_is_steady(const struct variable *variable)
{
	if (variable->role == VARIABLE_THIS)
		return variable->type->form == HELD_OBJECT;
	return variable->is_phi ||
	       (!variable->is_reassigned && variable->writes == (variable->role == VARIABLE_LOCAL));
}

static bool is_calculated(struct workshop *shop, const struct syntax *node)
{
	bool is_so = node->kind == SYNTAX_CONSTANT || node->kind == SYNTAX_UNARY ||
	             node->kind == SYNTAX_BINARY || node->kind == SYNTAX_CONDITIONAL ||
	             node->kind == SYNTAX_LENGTH ||
	             (node->kind == SYNTAX_CAST && node->first->type->form == HELD_INTEGER) ||
	             (node->kind == SYNTAX_VARIABLE && variable_is_steady(node->variable));

	workshop_enter(shop);
	for (node = node->first; node && is_so; node = node->next)
		is_so = is_calculated(shop, node);
	workshop_leave(shop);
	return is_so;
}

struct definitions graph_definitions(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct definitions definitions = {
		workshop_new(shop, const struct syntax *, shop->variables.count),
		shop->variables.count,
	};

	graph_count(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements) {
			const struct variable *variable = syntax_assigned(statement);

			if (variable && !variable->is_phi && variable_is_steady(variable) &&
			    is_calculated(shop, statement->first->next))
				definitions.values[variable->number] = statement->first->next;
		}
	return definitions;
}
