/*
 * Where one variable is copied to another, and the two never hold different values that are both
 * still needed, they were one variable. That turns phis back into `i = i + 1`.
 */
#include "code/decompile/flow/graph.h"
#include "code/decompile/rules/rules.h"

enum {
	CANDIDATE_LIMIT = 2048
};

/* A variable's `mark` is 1 + its number among the candidates, or 0. Sets have a bit for each. */
struct coalescer {
	struct graph *graph;
	struct workshop *shop;
	struct variable **candidates;
	uint32_t count;
	uint32_t words;
	uint64_t *live_in; /* by block */
	uint64_t *clashes; /* by candidate; NULL while only `live_in` is being worked out */
	uint64_t *live;
	uint32_t *leaders;
};

static bool set_has(const uint64_t *set, uint32_t bit)
{
	return set[bit / 64] >> bit % 64 & 1;
}

static void set_put(uint64_t *set, uint32_t bit, bool is_in)
{
	set[bit / 64] = (set[bit / 64] & ~((uint64_t)1 << bit % 64)) | (uint64_t)is_in << bit % 64;
}

static void set_add_all(const struct coalescer *c, uint64_t *set, const uint64_t *other)
{
	for (uint32_t i = 0; i < c->words; i++)
		set[i] |= other[i];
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

static void add_candidate(struct coalescer *c, struct variable *variable)
{
	if (variable->mark || c->count == CANDIDATE_LIMIT)
		return;
	c->candidates[c->count++] = variable;
	variable->mark = c->count;
}

static void note_write(struct coalescer *c, const struct variable *variable)
{
	if (variable && variable->mark && c->clashes)
		set_add_all(c, c->clashes + (size_t)(variable->mark - 1) * c->words, c->live);
}

static bool is_written_whole(const struct syntax *node)
{
	return syntax_assigned(node) || (node->kind == SYNTAX_REFERENCE && node->flags & FLAG_OUT &&
	                                 node->first->kind == SYNTAX_VARIABLE);
}

static void note_reads(struct coalescer *c, const struct syntax *node)
{
	if (node->kind == SYNTAX_VARIABLE && node->variable->mark)
		set_put(c->live, node->variable->mark - 1, true);
	workshop_enter(c->shop);
	SYNTAX_EACH (child, node)
		if (child != node->first || !is_written_whole(node))
			note_reads(c, child);
	workshop_leave(c->shop);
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

/* Takes `live` from after a statement to before it. */
static void step_back(struct coalescer *c, const struct syntax *statement)
{
	const struct variable *target = syntax_assigned(statement);
	const struct variable *source = copied(statement);

	if (source && source->mark)
		set_put(c->live, source->mark - 1, false);
	note_write(c, target);
	if (target && target->mark)
		set_put(c->live, target->mark - 1, false);
	note_reads(c, statement);
	if (c->clashes)
		note_inner_writes(c, statement, true);
}

static void step_back_from(struct coalescer *c, const struct syntax *block)
{
	uint32_t count;
	struct syntax **statements = syntax_children(c->shop, block, &count);

	while (count--)
		step_back(c, statements[count]);
}

static bool run_backwards(struct coalescer *c)
{
	bool has_changed = false;

	for (uint32_t i = c->graph->count; i--;) {
		const struct graph_block *block = c->graph->blocks[i];
		uint64_t *live_in = c->live_in + (size_t)i * c->words;

		workshop_spend(c->shop, (int64_t)(1 + block->successor_count) * (1 + c->words / 4));
		memset(c->live, 0, c->words * sizeof(*c->live));
		for (uint32_t n = 0; n < block->successor_count; n++)
			set_add_all(c, c->live,
			            c->live_in + (size_t)block->successors[n]->order * c->words);
		if (block->value)
			step_back(c, block->value);
		step_back_from(c, block->statements);
		has_changed |= block->is_loop_head &&
		               memcmp(live_in, c->live, c->words * sizeof(*c->live)) != 0;
		memcpy(live_in, c->live, c->words * sizeof(*c->live));
	}
	return has_changed;
}

static uint32_t leader_of(const struct coalescer *c, uint32_t candidate)
{
	while (c->leaders[candidate] != candidate)
		candidate = c->leaders[candidate] = c->leaders[c->leaders[candidate]];
	return candidate;
}

static bool clashes_with(const struct coalescer *c, uint32_t one, uint32_t other)
{
	const uint64_t *set = c->clashes + (size_t)one * c->words;

	workshop_spend(c->shop, 1 + c->count / 8);
	for (uint32_t i = 0; i < c->count; i++)
		if (set_has(set, i) && leader_of(c, i) == other)
			return true;
	return false;
}

static void try_to_unite(struct coalescer *c, const struct variable *a, const struct variable *b)
{
	if (!a->mark || !b->mark)
		return;
	uint32_t one = leader_of(c, a->mark - 1);
	uint32_t other = leader_of(c, b->mark - 1);
	uint32_t leader = c->candidates[other]->role == VARIABLE_PARAMETER ? other : one;
	uint32_t follower = one + other - leader;

	if (one == other || c->candidates[follower]->role == VARIABLE_PARAMETER ||
	    clashes_with(c, one, other) || clashes_with(c, other, one))
		return;
	c->leaders[follower] = leader;
	c->candidates[leader]->is_reassigned = true;
	set_add_all(c, c->clashes + (size_t)leader * c->words,
	            c->clashes + (size_t)follower * c->words);
}

static void rename_all(struct coalescer *c)
{
	for (uint32_t i = 0; i < c->count; i++)
		if (leader_of(c, i) != i)
			c->candidates[i]->note =
				syntax_variable(c->shop, c->candidates[leader_of(c, i)]);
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

void graph_coalesce(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct coalescer c = { graph, shop,
		               .candidates = workshop_new(
				       shop, struct variable *,
				       MINIMUM(shop->variables.count, CANDIDATE_LIMIT)) };

	for (size_t i = 0; i < shop->variables.count; i++)
		shop->variables.items[i]->mark = 0;
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (copied(statement)) {
				add_candidate(&c, syntax_assigned(statement));
				add_candidate(&c, copied(statement));
			}
	if (!c.count)
		return;
	c.words = (c.count + 63) / 64;
	c.live_in = workshop_new(shop, uint64_t, (size_t)graph->count * c.words);
	c.live = workshop_new(shop, uint64_t, c.words);
	c.leaders = workshop_new(shop, uint32_t, c.count);
	while (run_backwards(&c))
		;
	c.clashes = workshop_new(shop, uint64_t, (size_t)c.count * c.words);
	run_backwards(&c);
	for (uint32_t i = 0; i < c.count; i++)
		c.leaders[i] = i;
	/* From the end, so that the copies inside a loop are tried before those that enter it. */
	for (uint32_t i = graph->count; i--;)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (copied(statement))
				try_to_unite(&c, syntax_assigned(statement), copied(statement));
	rename_all(&c);
}
