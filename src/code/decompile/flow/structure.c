/*
 * From a graph to nested statements, along its dominator tree. A block with one way in stands where
 * that way starts. Any other follows the block that dominates it, or the loop that it leaves, under
 * a label. Every loop is `while (true)` and every jump a `goto` at first: jumps.c takes out those
 * that need not be written, and the rules give the loops their shape.
 */
#include "code/decompile/flow/graph.h"

struct position {
	struct graph_block *loop;       /* the head of the innermost loop that holds it */
	struct graph_block *outer_loop; /* of a head: that of the loop around its own */
	uint32_t forward_entries;
	bool is_loop;
	bool has_label;
	struct graph_block *followers;      /* the blocks that come after it */
	struct graph_block *loop_followers; /* and after its loop */
	struct graph_block *next_follower;
	struct graph_block **sources; /* of the edges that lead to it */
	uint32_t source_count;
};

struct structurer {
	struct graph *graph;
	struct workshop *shop;
	struct position *positions;
};

static struct position *at(const struct structurer *s, const struct graph_block *block)
{
	return &s->positions[block->order];
}

static bool closes_loop(const struct graph_block *from, const struct graph_block *to)
{
	return to->order <= from->order && graph_dominates(to, from);
}

static void list_sources(struct structurer *s)
{
	for (uint32_t i = 0; i < s->graph->count; i++) {
		struct graph_block *from = s->graph->blocks[i];

		for (uint32_t n = 0; n < from->successor_count; n++) {
			struct position *to = at(s, from->successors[n]);

			if (!to->sources)
				to->sources = workshop_new(s->shop, struct graph_block *,
				                           from->successors[n]->entry_count);
			if (to->source_count &&
			    to->sources[to->source_count - 1] == from) /* cases of one switch */
				continue;
			to->sources[to->source_count++] = from;
			to->is_loop |= closes_loop(from, from->successors[n]);
			to->forward_entries += !closes_loop(from, from->successors[n]);
		}
	}
}

/* Inner loops are found first, and are taken in whole. */
static void claim_for_loop(struct structurer *s, struct graph_block *head,
                           struct graph_block *block)
{
	struct graph_block *top = at(s, block)->loop;

	while (top && at(s, top)->outer_loop)
		top = at(s, top)->outer_loop;
	if (top == head)
		return;
	if (top)
		at(s, block = top)->outer_loop = head;
	else
		at(s, block)->loop = head;
	workshop_enter(s->shop);
	for (uint32_t i = 0; i < at(s, block)->source_count; i++)
		claim_for_loop(s, head, at(s, block)->sources[i]);
	workshop_leave(s->shop);
}

static bool lies_in(const struct structurer *s, const struct graph_block *block,
                    const struct graph_block *head)
{
	const struct graph_block *loop = at(s, block)->loop;

	while (loop && loop != head)
		loop = at(s, loop)->outer_loop;
	return loop;
}

/* The outermost loop that holds `inside` and not `block`; or NULL. */
static struct graph_block *loop_left(const struct structurer *s, const struct graph_block *inside,
                                     const struct graph_block *block)
{
	struct graph_block *left = NULL;

	for (struct graph_block *loop = at(s, inside)->loop; loop && !lies_in(s, block, loop);
	     loop = at(s, loop)->outer_loop) {
		workshop_spend(s->shop, 1);
		left = loop;
	}
	return left;
}

static void add_follower(struct structurer *s, struct graph_block **list, struct graph_block *block)
{
	while (*list && (*list)->order < block->order)
		list = &at(s, *list)->next_follower;
	at(s, block)->next_follower = *list;
	at(s, block)->has_label = true;
	*list = block;
}

static struct graph_block *exit_of(const struct structurer *s, const struct graph_block *block,
                                   const struct graph_block *head)
{
	for (uint32_t i = 0; block->exit == GRAPH_BRANCH && i < 2; i++)
		if (!lies_in(s, block->successors[i], head))
			return block->successors[i];
	return NULL;
}

/* What the loop's own test leads to comes after it, unless the ways out meet further on. */
static void choose_loop_follower(struct structurer *s, struct graph_block *head)
{
	struct position *loop = at(s, head);
	struct graph_block *exit = NULL;

	if (!head->statements->first)
		exit = exit_of(s, head, head);
	for (struct graph_block *known = loop->loop_followers; known && !exit;
	     known = at(s, known)->next_follower)
		if (known->exit != GRAPH_END ||
		    known->statements->first != syntax_last(known->statements))
			return;
	for (uint32_t i = 0; i < loop->source_count && !exit; i++)
		if (closes_loop(loop->sources[i], head))
			exit = exit_of(s, loop->sources[i], head);
	if (!exit)
		exit = exit_of(s, head, head);
	for (uint32_t i = head->order; !exit && i < s->graph->count;
	     i++, workshop_spend(s->shop, 1))
		if (at(s, s->graph->blocks[i])->loop == head)
			exit = exit_of(s, s->graph->blocks[i], head);
	if (exit && !at(s, exit)->has_label && exit->order > head->order &&
	    graph_dominates(head, exit))
		add_follower(s, &loop->loop_followers, exit);
}

static void arrange(struct structurer *s)
{
	struct graph *graph = s->graph;

	list_sources(s);
	for (uint32_t i = graph->count; i--;) {
		struct graph_block *head = graph->blocks[i];

		if (at(s, head)->is_loop)
			at(s, head)->loop = head;
		for (uint32_t n = 0; at(s, head)->is_loop && n < at(s, head)->source_count; n++)
			if (closes_loop(at(s, head)->sources[n], head))
				claim_for_loop(s, head, at(s, head)->sources[n]);
	}
	for (uint32_t i = graph->count; i-- > 1;) {
		struct graph_block *block = graph->blocks[i];
		struct graph_block *left = loop_left(s, block->dominator, block);

		if (at(s, block)->forward_entries > 1)
			add_follower(s,
			             left ? &at(s, left)->loop_followers
			                  : &at(s, block->dominator)->followers,
			             block);
	}
	for (uint32_t i = 0; i < graph->count; i++)
		if (at(s, graph->blocks[i])->is_loop)
			choose_loop_follower(s, graph->blocks[i]);
}

/* The statements that are being written, by their end. */
static void put(struct syntax ***end, struct syntax *statements)
{
	for (**end = statements; **end;)
		*end = &(**end)->next;
}

/* A block has two labels: before it, and at the end of its loop's body. */
static struct syntax *jump_mark(struct structurer *s, enum syntax_kind kind,
                                const struct graph_block *block, bool is_loop_end)
{
	struct syntax *mark = syntax_new(s->shop, kind, NULL, NULL, NULL);

	mark->number = s->shop->label_count + 2 * block->order + is_loop_end;
	return mark;
}

static void write_block(struct structurer *s, struct syntax ***end, struct graph_block *block);

static void write_edge(struct structurer *s, struct syntax ***end, const struct graph_block *from,
                       struct graph_block *to)
{
	if (closes_loop(from, to) || at(s, to)->has_label)
		put(end, jump_mark(s, SYNTAX_GOTO, to, closes_loop(from, to)));
	else
		write_block(s, end, to);
}

static struct syntax *arm_of(struct structurer *s, const struct graph_block *from,
                             struct graph_block *to)
{
	struct syntax *arm = syntax_block(s->shop, NULL);
	struct syntax **end = &arm->first;

	write_edge(s, &end, from, to);
	return arm;
}

static struct syntax *section_of(struct structurer *s, struct graph_block *block, uint32_t first)
{
	struct graph_block *to = block->successors[first];
	struct syntax *section = syntax_new(s->shop, SYNTAX_SECTION, NULL, NULL, NULL);
	struct syntax **end = &section->first;

	workshop_spend(s->shop, block->successor_count / 4);
	if (to == block->successors[block->successor_count - 1])
		section->flags = FLAG_DEFAULT;
	/* A string is named even where its section is the default. */
	if (section->flags && block->value->type->code == TYPE_STRING)
		first = 0;
	for (uint32_t i = first; i + 1 < block->successor_count; i++)
		if (block->successors[i] == to)
			put(&end, syntax_take(s->shop, block->cases[i]));
	put(&end, arm_of(s, block, to));
	return section;
}

static struct syntax *switch_of(struct structurer *s, struct graph_block *block)
{
	struct syntax *made = syntax_new(s->shop, SYNTAX_SWITCH, NULL, block->value, NULL);
	struct syntax **end = &block->value->next;
	uint32_t last = block->successor_count - 1;

	for (uint32_t i = 0; i <= last; i++) {
		uint32_t first = 0;

		while (block->successors[first] != block->successors[i])
			first++;
		workshop_spend(s->shop, first / 4);
		if (block->successors[i] == block->successors[last] ? i == last : first == i)
			put(&end, section_of(s, block, i));
	}
	return made;
}

static void write_followers(struct structurer *s, struct syntax ***end, struct graph_block *first)
{
	for (struct graph_block *block = first; block; block = at(s, block)->next_follower) {
		put(end, jump_mark(s, SYNTAX_LABEL, block, false));
		write_block(s, end, block);
	}
}

static void write_inside(struct structurer *s, struct syntax ***end, struct graph_block *block)
{
	struct syntax *made;

	put(end, block->statements->first);
	if (block->exit == GRAPH_JUMP) {
		write_edge(s, end, block, block->successors[0]);
	} else if (block->exit == GRAPH_BRANCH) {
		made = syntax_new(s->shop, SYNTAX_IF, NULL, block->value,
		                  arm_of(s, block, block->successors[0]));
		syntax_append(made, arm_of(s, block, block->successors[1]));
		put(end, made);
	} else if (block->exit == GRAPH_SWITCH) {
		put(end, switch_of(s, block));
	}
	write_followers(s, end, at(s, block)->followers);
}

static void write_block(struct structurer *s, struct syntax ***end, struct graph_block *block)
{
	workshop_enter(s->shop);
	if (at(s, block)->is_loop) {
		struct syntax *body = syntax_block(s->shop, NULL);
		struct syntax **body_end = &body->first;

		write_inside(s, &body_end, block);
		put(&body_end, jump_mark(s, SYNTAX_LABEL, block, true));
		put(end,
		    syntax_new(s->shop, SYNTAX_WHILE, NULL, syntax_truth(s->shop, true), body));
		write_followers(s, end, at(s, block)->loop_followers);
	} else {
		write_inside(s, end, block);
	}
	workshop_leave(s->shop);
}

struct syntax *graph_structure(struct graph *graph)
{
	struct structurer s = { graph, graph->shop,
		                workshop_new(graph->shop, struct position, graph->count) };
	struct syntax *body = syntax_block(graph->shop, NULL);
	struct syntax **end = &body->first;

	arrange(&s);
	write_block(&s, &end, graph->entry);
	graph->shop->label_count += 2 * graph->count;
	return body;
}
