/*
 * A register holds a chain of writes, and so does the frame, as one more register. Reading some
 * bytes follows the chain, up to where paths meet; merges.c goes on from there.
 */
#include "code/analysis/state.h"

enum {
	/* Reads within reads: one for each merge between a use and its value. */
	READ_DEPTH_LIMIT = 2000,
};

static void merge_group(ir_ref *restrict registers, const ir_ref *restrict incoming,
                        uint32_t merged)
{
	for (uint32_t i = 0; i < STATE_GROUP; i++)
		registers[i] = registers[i] == incoming[i] ? incoming[i] : merged + i;
}

void state_enter_block(struct analysis *an)
{
	const struct block *block = &an->routine.blocks.items[an->block];
	uint32_t width = state_width(an);
	uint32_t first_merged = STATE_MERGED | an->block * width;
	ir_ref *registers = an->registers = states_of(an, an->block);
	unsigned live = 0;

	for (uint32_t i = 0; i < block->entries.count && spend(an, 1 + width / 16); i++) {
		const struct edge *edge = entry_edge(an, block, i);
		const ir_ref *incoming = states_of(an, edge->from);

		if (!edge->is_live)
			continue;
		if (!live++)
			memcpy(registers, incoming, width * sizeof(*registers));
		else
			for (uint32_t reg = 0; reg < width; reg += STATE_GROUP)
				merge_group(registers + reg, incoming + reg, first_merged + reg);
	}
	for (uint32_t reg = 0; block->closes_loop && reg < width; reg++)
		registers[reg] = first_merged + reg;
	if (!live)
		memset(registers, UNDEFINED, width * sizeof(*registers));
	memset(an->merge_chains.items + (size_t)an->block * MERGE_CHAINS, 0,
	       MERGE_CHAINS * sizeof(uint32_t));
	an->knowledge = knowledge_merge(an, block);
	an->last_store = NONE;
}

/* A spill is not an object whose address is passed on, and only a spill holds such a value. */
static ir_ref read_doubted(struct analysis *an, const struct node *doubt, int64_t offset,
                           uint32_t size, unsigned depth)
{
	ir_ref before = state_read_at_depth(an, doubt->a, offset, size, depth + 1);
	const struct node *old = node_at(an, before);

	if (offset != (int64_t)doubt->number &&
	    (value_is_fixed_address(an, old) || old->code == NODE_ENTRY ||
	     old->code == NODE_PARAMETER || old->fact.kind > FACT_AMONG_ELEMENTS))
		return before;
	return node_with_fact(an,
	                      node_new(an, NODE_RESULT, size, doubt->b, IR_NONE, (uint64_t)offset),
	                      offset == (int64_t)doubt->number ? NO_FACT : old->fact);
}

/* The part of a read that lies before, in and after one write. */
static ir_ref read_around(struct analysis *an, const struct node *write, int64_t offset,
                          uint32_t size, unsigned depth)
{
	int64_t start = MAXIMUM(offset, (int64_t)write->number);
	int64_t end = MINIMUM(offset + size, (int64_t)write->number + write->size);
	ir_ref value = write->code == NODE_DOUBT
	                       ? read_doubted(an, write, start, (uint32_t)(end - start), depth)
	                       : state_read_at_depth(an, write->b, start - (int64_t)write->number,
	                                             (uint32_t)(end - start), depth + 1);

	if (start > offset)
		value = make_join(an,
		                  state_read_at_depth(an, write->a, offset,
		                                      (uint32_t)(start - offset), depth + 1),
		                  value);
	if (end < offset + size)
		value = make_join(an, value,
		                  state_read_at_depth(an, write->a, end,
		                                      (uint32_t)(offset + size - end), depth + 1));
	return value;
}

ir_ref state_read_at_depth(struct analysis *an, ir_ref content, int64_t offset, uint32_t size,
                           unsigned depth)
{
	if (depth > READ_DEPTH_LIMIT)
		an->steps_left = -1;
	while (spend(an, 1)) {
		if (content & STATE_MERGED)
			return merges_read(an,
			                   (struct loop_guess){ content - STATE_MERGED, size,
			                                        offset, 0, false },
			                   depth);
		const struct node *node = node_at(an, content);
		int64_t at = (int64_t)node->number;

		if (node->code == NODE_LATER && offset + size <= node->size) {
			offset += at;
		} else if (node->code == NODE_LATER) {
			return make_slice(an, state_force(an, content), (uint64_t)offset, size);
		} else if (node->code != NODE_OVERWRITE && node->code != NODE_DOUBT) {
			return make_slice(an, content, (uint64_t)offset, size);
		} else if (offset < at + node->size && at < offset + size) {
			return read_around(an, node, offset, size, depth);
		}
		content = node->a;
	}
	return UNDEFINED;
}

ir_ref state_read(struct analysis *an, ir_ref content, int64_t offset, uint32_t size)
{
	return state_read_at_depth(an, content, offset, size, 0);
}

ir_ref state_force(struct analysis *an, ir_ref value)
{
	struct node *later = node_at(an, value);

	if (later->code != NODE_LATER)
		return value;
	if (later->b == IR_NONE)
		later->b =
			state_read_at_depth(an, later->a, (int64_t)later->number, later->size, 0);
	return later->b;
}
