/* Ends of blocks that a compiler has copied, or has made one of. */
#include "code/decompile/flow/liveness.h"

enum {
	/* Nodes in a statement that goes back to the ways that lead to it. */
	SPLIT_SIZE_LIMIT = 12,
	SPLIT_CALL_LIMIT = 4, /* of those ways, for a call */
	TWIN_DISTANCE = 8,
};

static bool end_alike(struct workshop *shop, const struct graph_block *one,
                      const struct graph_block *other)
{
	return one->statements->first &&
	       syntax_equal(shop, syntax_last(one->statements), syntax_last(other->statements));
}

static bool branch_alike(struct workshop *shop, const struct graph_block *one,
                         const struct graph_block *other)
{
	if (one == other || one->exit != GRAPH_BRANCH || other->exit != GRAPH_BRANCH)
		return false;
	bool is_turned = one->successors[0] != other->successors[0];

	return one->successors[0] == other->successors[is_turned] &&
	       one->successors[1] == other->successors[!is_turned] &&
	       syntax_equal(shop, one->value,
	                    is_turned ? syntax_not(shop, syntax_copy(shop, other->value))
	                              : other->value);
}

/* The two get a new block for their exit, and for the statements that both end with. */
static void share_end(struct graph *graph, struct graph_block *one, struct graph_block *other)
{
	struct graph_block *shared = graph_add_block(graph);

	graph_set_exit(graph, shared, one->exit, one->successor_count);
	shared->value = one->value;
	for (uint32_t i = 0; i < one->successor_count; i++)
		shared->successors[i] = one->successors[i];
	while (end_alike(graph->shop, one, other)) {
		struct syntax *last = syntax_take_last(one->statements);

		syntax_take_last(other->statements);
		last->next = shared->statements->first;
		shared->statements->first = last;
	}
	graph_set_jump(graph, one, shared);
	graph_set_jump(graph, other, shared);
}

static bool repeats(const struct graph_block *block, const struct graph_block *head)
{
	return block->exit == GRAPH_JUMP && block->successors[0] == head &&
	       block->order >= head->order;
}

/* A loop's guard is left to rotation.c. */
static bool are_twins(struct workshop *shop, const struct graph_block *one,
                      const struct graph_block *other, const struct graph_block *next)
{
	if (repeats(one, next) && repeats(other, next))
		return one != other && end_alike(shop, one, other);
	if (!branch_alike(shop, one, other))
		return false;
	for (unsigned i = 0; i <= 1; i++)
		if ((one->successors[i]->order <= one->order) !=
		    (one->successors[i]->order <= other->order))
			return false;
	return true;
}

bool graph_merge_tails(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		const struct graph_block *block = graph->blocks[i];

		for (uint32_t n = 1; n < block->entry_count; n++)
			for (uint32_t m = n - MINIMUM(n, TWIN_DISTANCE); m < n; m++)
				if (are_twins(graph->shop, block->sources[m], block->sources[n],
				              block)) {
					share_end(graph, block->sources[m], block->sources[n]);
					has_changed = true;
				}
	}
	if (has_changed)
		graph_order(graph);
	return has_changed;
}

/* The link to a block's assignment that equals `wanted` and can go to its end; else NULL. */
static struct syntax **find_at_end(struct workshop *shop, struct graph_block *block,
                                   const struct syntax *wanted)
{
	struct syntax **found = NULL;

	for (struct syntax **link = &block->statements->first; *link; link = &(*link)->next)
		if (syntax_equal(shop, *link, wanted))
			found = link;
		else if (found &&
		         !effects_commute(effects_of(shop, wanted), effects_of(shop, *link)))
			found = NULL;
	return found;
}

static bool share_starts(struct graph *graph, struct graph_block *head)
{
	struct graph_block *shared = NULL;
	uint32_t entries = 0;
	uint32_t count;

	for (; entries < head->entry_count && head->sources[entries]->order < head->order;
	     entries++)
		if (head->sources[entries]->exit != GRAPH_JUMP)
			return false;
	if (entries < 2)
		return false;
	struct syntax **starts = syntax_children(graph->shop, head->sources[0]->statements, &count);

	for (uint32_t i = count; i-- && count - i <= TWIN_DISTANCE && syntax_assigned(starts[i]);) {
		uint32_t n = 0;

		while (n < entries && find_at_end(graph->shop, head->sources[n], starts[i]))
			n++;
		if (n < entries)
			continue;
		shared = shared ? shared : graph_add_block(graph);
		while (n--) {
			struct syntax **link =
				find_at_end(graph->shop, head->sources[n], starts[i]);

			*link = (*link)->next;
			head->sources[n]->successors[0] = shared;
		}
		starts[i]->next = shared->statements->first;
		shared->statements->first = starts[i];
	}
	if (shared)
		graph_set_jump(graph, shared, head);
	return shared;
}

/* A loop gets one way in, if each of several ends by setting the same counter. */
bool graph_merge_starts(struct graph *graph)
{
	bool has_sources = false;
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		if (!graph->blocks[i]->is_loop_head || graph->blocks[i]->entry_count < 3)
			continue;
		if (!has_sources)
			graph_list_sources(graph);
		has_sources = true;
		has_changed |= share_starts(graph, graph->blocks[i]);
	}
	if (has_changed)
		graph_order(graph);
	return has_changed;
}

/* `a = b` where the branch before has found them equal. */
static bool repeats_test(struct workshop *shop, const struct syntax *test, bool holds,
                         const struct syntax *statement)
{
	const struct syntax *value = statement->first->next;

	if (syntax_is_operator(test, OPERATOR_NOT))
		return repeats_test(shop, test->first, !holds, statement);
	if (syntax_is_variable(test, syntax_assigned(statement)))
		return syntax_is_number(value, holds);
	if (!syntax_is_operator(test, holds ? OPERATOR_EQUAL : OPERATOR_NOT_EQUAL) ||
	    value->type->form == HELD_REAL || effects_are_visible(effects_of(shop, test)))
		return false;
	const struct syntax *a = test->first;

	return (syntax_equal(shop, a, statement->first) && syntax_equal(shop, a->next, value)) ||
	       (syntax_equal(shop, a->next, statement->first) && syntax_equal(shop, a, value));
}

/* The link to the first assignment that equals `wanted` and can go to the start of its block. */
static struct syntax **find_movable(struct workshop *shop, struct syntax **link,
                                    const struct syntax *wanted)
{
	struct effects effects = effects_of(shop, wanted);

	for (unsigned i = 0; i < TWIN_DISTANCE && syntax_assigned(*link);
	     i++, link = &(*link)->next) {
		if (syntax_equal(shop, *link, wanted))
			return link;
		if (!effects_commute(effects, effects_of(shop, *link)))
			break;
	}
	return NULL;
}

static bool merge_head(struct workshop *shop, struct graph_block *block, unsigned side)
{
	struct syntax **own = &block->successors[side]->statements->first;
	struct graph_block *other = block->successors[!side];
	struct syntax *statement = *own;

	for (unsigned i = 0; i < TWIN_DISTANCE && syntax_assigned(statement);
	     i++, statement = statement->next) {
		bool is_needless = repeats_test(shop, block->value, !side, statement);
		struct syntax **twin =
			is_needless || other->entry_count > 1
				? NULL
				: find_movable(shop, &other->statements->first, statement);
		struct syntax **link =
			is_needless || twin ? find_movable(shop, own, statement) : NULL;

		if (!link || (twin && !effects_commute(effects_of(shop, statement),
		                                       effects_of(shop, block->value))))
			continue;
		statement = *link;
		*link = statement->next;
		if (twin) {
			*twin = (*twin)->next;
			syntax_append(block->statements, statement);
		}
		return true;
	}
	return false;
}

/* Both arms of a branch may give a variable the same value. */
bool graph_merge_heads(struct graph *graph)
{
	bool has_changed = false;

	for (uint32_t i = graph->count; i--;) {
		struct graph_block *block = graph->blocks[i];

		for (unsigned side = 0; block->exit == GRAPH_BRANCH && side <= 1; side++)
			while (block->successors[side]->entry_count == 1 &&
			       merge_head(graph->shop, block, side))
				has_changed = true;
	}
	return has_changed;
}

/* Whether the block's last statement only prepares an operand of `user`. */
static bool prepares(struct liveness *liveness, const struct graph_block *block,
                     const struct syntax *user)
{
	const struct variable *variable = syntax_assigned(syntax_last(block->statements));

	return block->exit == GRAPH_JUMP && variable && !liveness_has(liveness->live, variable) &&
	       syntax_mentions(liveness->graph->shop, user, variable) == 1;
}

static bool split_first(struct liveness *liveness, struct graph_block *block)
{
	struct workshop *shop = liveness->graph->shop;
	const struct syntax *first = block->statements->first;
	bool is_ending = syntax_leaves(first);
	uint32_t prepared = 0;
	uint32_t count;

	if (!first || syntax_assigned(first) ||
	    syntax_size(first, SPLIT_SIZE_LIMIT) == SPLIT_SIZE_LIMIT ||
	    (first->kind == SYNTAX_CALL && block->entry_count > SPLIT_CALL_LIMIT))
		return false;
	struct syntax **statements = syntax_children(shop, block->statements, &count);

	liveness_start_after(liveness, block);
	if (block->value)
		liveness_step_back(liveness, block->value);
	while (--count)
		liveness_step_back(liveness, statements[count]);
	for (uint32_t i = 0; i < block->entry_count; i++)
		prepared += prepares(liveness, block->sources[i], first);
	if (!is_ending && prepared < block->entry_count)
		return false;
	for (uint32_t i = 0; i < block->entry_count; i++) {
		struct graph_block *source = block->sources[i];

		if (!prepares(liveness, source, first))
			continue;
		syntax_append(source->statements, syntax_copy(shop, first));
		if (is_ending) {
			source->exit = GRAPH_END;
			source->successor_count = 0;
		}
	}
	if (!is_ending)
		block->statements->first = first->next;
	return prepared;
}

/* `x = a;` on one way and `x = b;` on another, and then `return x;`, was two statements. */
bool graph_split_tails(struct liveness *liveness)
{
	struct graph *graph = liveness->graph;
	bool has_changed = false;

	if (!liveness->count)
		return false;
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->blocks[i]->entry_count > 1 && !graph->blocks[i]->is_loop_head)
			has_changed |= split_first(liveness, graph->blocks[i]);
	if (has_changed)
		graph_order(graph);
	return has_changed;
}

static bool is_left_early(const struct graph_block *head, const struct graph_block *exit)
{
	const struct graph_block *after = exit->successors[0];

	for (uint32_t i = 0; i < after->entry_count; i++)
		if (after->sources[i] != exit && graph_dominates(head, after->sources[i]))
			return !after->is_loop_head || after->order > head->order;
	return false;
}

static bool can_preset(struct liveness *liveness, struct graph_block *head,
                       const struct syntax *statement)
{
	struct graph *graph = liveness->graph;
	const struct variable *variable = syntax_assigned(statement);

	if (liveness_enters(liveness, head, variable) ||
	    (statement->first->next->kind != SYNTAX_CONSTANT &&
	     statement->first->next->kind != SYNTAX_LITERAL))
		return false;
	struct graph_block **members =
		workshop_new(graph->shop, struct graph_block *, graph->count);

	for (uint32_t count = graph_loop_members(graph, head, members); count--;)
		if (syntax_mentions(graph->shop, members[count]->statements, variable))
			return false;
	return true;
}

/* `found = false;` stood before the loop, though the code has it where the loop runs out. */
bool graph_preset_results(struct liveness *liveness)
{
	struct graph *graph = liveness->graph;

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *head = graph->blocks[i];

		for (uint32_t n = 0; head->is_loop_head && head->exit == GRAPH_BRANCH && n <= 1;
		     n++) {
			struct graph_block *exit = head->successors[n];
			struct syntax *statement = exit->statements->first;

			if (exit->exit != GRAPH_JUMP || exit->entry_count != 1 ||
			    !syntax_assigned(statement))
				continue;
			if (head->sources[0]->exit != GRAPH_JUMP || head->sources[1]->order < i ||
			    !is_left_early(head, exit) || !can_preset(liveness, head, statement))
				continue;
			exit->statements->first = statement->next;
			syntax_append(head->sources[0]->statements, statement);
			return true;
		}
	}
	return false;
}
