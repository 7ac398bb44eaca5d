/*
 * Where one variable is copied to another, and the two never hold different values that are both
 * still needed, they were one variable. That turns phis back into `i = i + 1`.
 */
#include "code/decompile/flow/liveness.h"
#include "code/decompile/rules/rules.h"

enum {
	STEP_LIMIT = 12 /* of the last statements of a loop, that are put in order */
};

struct coalescer {
	struct liveness liveness;
	struct graph *graph;
	struct workshop *shop;
	uint64_t *clashes; /* a set for each variable */
	uint32_t *leaders;
};

static uint64_t *clashes_of(const struct coalescer *c, uint32_t position)
{
	return c->clashes + (size_t)position * c->liveness.words;
}

static struct variable *copied(const struct syntax *statement)
{
	const struct variable *target = syntax_assigned(statement);
	struct variable *source = target && statement->first->next->kind == SYNTAX_VARIABLE
	                                  ? statement->first->next->variable
	                                  : NULL;

	return source && source->type == target->type && source->role != VARIABLE_THIS &&
	                       target->role != VARIABLE_THIS
	               ? source
	               : NULL;
}

static void note_write(struct coalescer *c, const struct variable *variable)
{
	if (variable && variable->mark)
		liveness_unite(&c->liveness, clashes_of(c, variable->mark - 1), c->liveness.live);
}

/* What changes a variable in the middle of a statement clashes with all that the statement reads.
 */
static void note_inner_writes(struct coalescer *c, const struct syntax *node, bool is_top)
{
	const struct syntax *changed = syntax_changed_place(node);

	if (changed && !(is_top && syntax_assigned(node)))
		note_write(c, syntax_root(changed));
	workshop_enter(c->shop);
	SYNTAX_EACH (child, node)
		note_inner_writes(c, child, false);
	workshop_leave(c->shop);
}

static void note_clashes(struct coalescer *c, const struct syntax *statement)
{
	if (copied(statement))
		liveness_put(c->liveness.live, copied(statement), false);
	note_write(c, syntax_assigned(statement));
	liveness_step_back(&c->liveness, statement);
	note_inner_writes(c, statement, true);
}

static void find_clashes(struct coalescer *c, const struct graph_block *block)
{
	uint32_t count;
	struct syntax **statements = syntax_children(c->shop, block->statements, &count);

	liveness_start_after(&c->liveness, block);
	if (block->value)
		note_clashes(c, block->value);
	while (count--)
		note_clashes(c, statements[count]);
}

static uint32_t leader_of(const struct coalescer *c, uint32_t candidate)
{
	while (c->leaders[candidate] != candidate)
		candidate = c->leaders[candidate] = c->leaders[c->leaders[candidate]];
	return candidate;
}

static bool clashes_with(const struct coalescer *c, uint32_t one, uint32_t other)
{
	const uint64_t *set = clashes_of(c, one);

	workshop_spend(c->shop, 1 + c->liveness.count / 8);
	for (uint32_t i = 0; i < c->liveness.count; i++)
		if (liveness_has(set, c->liveness.variables[i]) && leader_of(c, i) == other)
			return true;
	return false;
}

static void try_to_unite(struct coalescer *c, const struct variable *a, const struct variable *b)
{
	if (!a->mark || !b->mark)
		return;
	uint32_t one = leader_of(c, a->mark - 1);
	uint32_t other = leader_of(c, b->mark - 1);
	uint32_t leader = c->liveness.variables[other]->role == VARIABLE_PARAMETER ? other : one;
	uint32_t follower = one + other - leader;

	if (one == other || c->liveness.variables[follower]->role == VARIABLE_PARAMETER ||
	    clashes_with(c, one, other) || clashes_with(c, other, one))
		return;
	c->leaders[follower] = leader;
	c->liveness.variables[leader]->is_reassigned = true;
	liveness_unite(&c->liveness, clashes_of(c, leader), clashes_of(c, follower));
}

static void rename_all(struct coalescer *c)
{
	for (uint32_t i = 0; i < c->liveness.count; i++)
		if (leader_of(c, i) != i)
			c->liveness.variables[i]->note =
				syntax_variable(c->shop, c->liveness.variables[leader_of(c, i)]);
	for (uint32_t i = 0; i < c->graph->count; i++) {
		struct graph_block *block = c->graph->blocks[i];

		copies_put(c->shop, block->statements);
		if (block->value)
			copies_put(c->shop, block->value);
		for (struct syntax **link = &block->statements->first; *link;)
			if (copied(*link) && copied(*link) == syntax_assigned(*link))
				*link = (*link)->next;
			else
				link = &(*link)->next;
	}
}

/* The variable that a loop's head copies from this one; else NULL. */
static const struct variable *carried_to(const struct graph_block *head,
                                         const struct variable *carrier)
{
	for (const struct syntax *copy = head->statements->first; copy && copied(copy);
	     copy = copy->next)
		if (copied(copy) == carrier)
			return syntax_assigned(copy);
	return NULL;
}

/* `a = a + 1` can keep its variable only if it comes after all that read the old value. */
static void order_steps(struct workshop *shop, struct graph_block *block)
{
	uint32_t count;
	struct syntax **statements = syntax_children(shop, block->statements, &count);

	for (uint32_t i = count;
	     i-- && count - i <= STEP_LIMIT && syntax_assigned(statements[i]);) {
		struct syntax *step = statements[i];
		const struct variable *variable =
			carried_to(block->successors[0], syntax_assigned(step));
		struct syntax *reader = NULL;

		for (struct syntax *later = step->next;
		     variable && later &&
		     effects_commute(effects_of(shop, step), effects_of(shop, later));
		     later = later->next)
			reader = syntax_mentions(shop, later, variable) ? later : reader;
		if (!reader)
			continue;
		*(i ? &statements[i - 1]->next : &block->statements->first) = step->next;
		step->next = reader->next;
		reader->next = step;
	}
}

void graph_coalesce(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct coalescer c = { liveness_new(graph), graph, shop, NULL, NULL };

	graph->stage = GRAPH_COALESCED;
	for (size_t i = 0; i < shop->variables.count; i++)
		shop->variables.items[i]->is_phi = false;
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->blocks[i]->exit == GRAPH_JUMP &&
		    graph->blocks[i]->successors[0]->order <= i)
			order_steps(shop, graph->blocks[i]);
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (copied(statement)) {
				liveness_follow(&c.liveness, syntax_assigned(statement));
				liveness_follow(&c.liveness, copied(statement));
			}
	if (!liveness_solve(&c.liveness))
		return;
	c.leaders = workshop_new(shop, uint32_t, c.liveness.count);
	c.clashes = workshop_new(shop, uint64_t, (size_t)c.liveness.count * c.liveness.words);
	for (uint32_t i = 0; i < graph->count; i++)
		find_clashes(&c, graph->blocks[i]);
	for (uint32_t i = 0; i < c.liveness.count; i++)
		c.leaders[i] = i;
	/* From the end, so that the copies inside a loop are tried before those that enter it. */
	for (uint32_t i = graph->count; i--;)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (copied(statement))
				try_to_unite(&c, syntax_assigned(statement), copied(statement));
	rename_all(&c);
}
