/*
 * ARM runs several instructions under one condition. A move among them is lifted as a select, and
 * a store or a call as a block behind a branch. Within that block each such select is decided.
 */
#include "code/analysis/builder.h"

/* What a register holds where `test` is known to hold, or known not to. */
static ir_ref decided(const struct analysis *an, ir_ref content, const struct node *test,
                      bool holds)
{
	if (content & STATE_MERGED || node_at(an, content)->code != IR_SELECT)
		return content;
	const struct node *select = node_at(an, content);
	const struct node *own = node_at(an, select->c);

	if (own->code != IR_COMPARE || (own->detail | 1) != (test->detail | 1) ||
	    !analysis_is_same(an, own->a, test->a) || !analysis_is_same(an, own->b, test->b))
		return content;
	return (own->detail == test->detail) == holds ? select->a : select->b;
}

void predicates_enter(struct analysis *an, struct predicates *ret)
{
	const struct routine *routine = &an->routine;
	const struct block *block = &routine->blocks.items[an->block];

	ret->count = 0;
	if (an->game->binary->cpu != CPU_ARM || block->entries.count != 1 || block->closes_loop)
		return;
	uint32_t edge = routine->entries.items[block->entries.first];
	const struct block *before = &routine->blocks.items[routine->edges.items[edge].from];

	if (before->exit != EXIT_BRANCH || node_at(an, before->value)->code != IR_COMPARE)
		return;
	for (; ret->count < PREDICATED_REGISTERS; ret->count++) {
		ir_ref *content = &an->registers[ret->count];

		ret->selects[ret->count] = *content;
		*content = decided(an, *content, node_at(an, before->value),
		                   edge == before->edges.first);
		ret->decided[ret->count] = *content;
	}
}

void predicates_leave(struct analysis *an, const struct predicates *predicates)
{
	const struct routine *routine = &an->routine;
	const struct block *block = &routine->blocks.items[an->block];

	if (block->edges.count != 1 ||
	    routine->blocks.items[routine->edges.items[block->edges.first].to].entries.count == 1)
		return;
	for (unsigned i = 0; i < predicates->count; i++)
		if (an->registers[i] == predicates->decided[i])
			an->registers[i] = predicates->selects[i];
}
