/*
 * Generated code keeps two stacks in its frame: the exceptions that are being handled, and before
 * version 29 where each `try` is going after its `finally`. Their depth is a constant, except that
 * a loop or a meeting of paths may hide that. Only the top is ever read, so each stack is then
 * followed as one variable.
 */
#include "code/analysis/state.h"

enum {
	TOP_OFFSET = UNWINDING_FRAME_OFFSET + (2 << 16),
	/* The index may be counted from -1, 0 or 1, and a stack has a few items. */
	NEAR_BYTES = 16,
	INDEX_DEPTH_LIMIT = 6,
	LOWEST_TARGET = 3, /* an offset in the method's IL; a depth is mostly less */
	HIGHEST_TARGET = 1 << 16,
};

static enum frame_stack stack_for(const struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);

	if (unwinding_is_caught(an, value))
		return STACK_OF_EXCEPTIONS;
	return an->game->version < V(29) && node->code == IR_CONSTANT && node->size == 4 &&
	                       node->number < HIGHEST_TARGET
	               ? STACK_OF_TARGETS
	               : STACK_COUNT;
}

static bool is_near(const struct analysis *an, enum frame_stack stack, int64_t offset)
{
	return an->stacks[stack].is_indexed &&
	       llabs(offset - an->stacks[stack].offset) <= NEAR_BYTES;
}

/* A loop leaves a stack as deep as it found it. */
static void expect_steady(struct analysis *an, ir_ref index, unsigned depth)
{
	const struct node *node = routine_node(&an->routine, index);

	if (depth == INDEX_DEPTH_LIMIT || !spend(an, 1))
		return;
	if (node->code != NODE_PHI) {
		if (node->code >= IR_ADD && node->code <= IR_SLICE)
			expect_steady(an, node->a, depth + 1);
		return;
	}
	struct ir_list values = routine_list(&an->routine, node->b);

	merges_expect_kept(an, node);
	for (uint32_t i = 0; i < values.count; i++)
		expect_steady(an, values.items[i], depth + 1);
}

bool stacks_push(struct analysis *an, int64_t offset, ir_ref index, ir_ref value)
{
	if (index == IR_NONE && !an->stacks[STACK_OF_EXCEPTIONS].is_indexed &&
	    !an->stacks[STACK_OF_TARGETS].is_indexed)
		return false;
	enum frame_stack stack = stack_for(an, value = state_force(an, value));

	if (stack == STACK_COUNT)
		return false;
	bool is_sure = stack == STACK_OF_EXCEPTIONS || node_at(an, value)->number >= LOWEST_TARGET;

	if (index != IR_NONE && is_sure && !an->stacks[stack].is_indexed) {
		an->stacks[stack] = (struct indexed_stack){ offset, true };
		an->must_walk_again = true;
	}
	if (!is_near(an, stack, offset) || (index == IR_NONE && !is_sure))
		return false;
	expect_steady(an, index, 0);
	state_write(an, an->frame, TOP_OFFSET + stack * IR_REGISTER_SIZE, value);
	return index != IR_NONE;
}

ir_ref stacks_top(struct analysis *an, int64_t offset, uint32_t size)
{
	enum frame_stack stack = size == an->word && is_near(an, STACK_OF_EXCEPTIONS, offset)
	                                 ? STACK_OF_EXCEPTIONS
	                                 : STACK_OF_TARGETS;

	if (!is_near(an, stack, offset) || (stack == STACK_OF_TARGETS && size != 4))
		return IR_NONE;
	/* Where a word has four bytes, only their places tell the two apart. */
	if (size == 4 && is_near(an, STACK_OF_TARGETS, offset) &&
	    llabs(offset - an->stacks[STACK_OF_TARGETS].offset) <
	            llabs(offset - an->stacks[stack].offset))
		stack = STACK_OF_TARGETS;
	return state_read(an, an->registers[an->frame], TOP_OFFSET + stack * IR_REGISTER_SIZE,
	                  size);
}
