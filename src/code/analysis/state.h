/* For state.c and merges.c, which call each other to read a register, and for readers of phis. */
#pragma once

#include "code/analysis/builder.h"

static inline const struct edge *entry_edge(const struct analysis *an, const struct block *block,
                                            uint32_t position)
{
	const struct routine *routine = &an->routine;

	return &routine->edges.items[routine->entries.items[block->entries.first + position]];
}

static inline ir_ref *states_of(const struct analysis *an, uint32_t block)
{
	return an->states.items + (size_t)block * state_width(an);
}

ir_ref state_read_at_depth(struct analysis *an, ir_ref content, int64_t offset, uint32_t size,
                           unsigned depth);
ir_ref merges_read(struct analysis *an, struct loop_guess bytes, unsigned depth);
/* Has the next walk try whether a loop keeps the value that this phi starts with. */
void merges_expect_kept(struct analysis *an, const struct node *phi);
/* An address in the frame or the binary, or a constant of the runtime. */
bool value_is_fixed_address(const struct analysis *an, const struct node *value);
