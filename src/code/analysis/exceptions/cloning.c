/* Copies blocks with their operations and edges. */
#include "code/analysis/builder.h"
#include "code/ir/lifted.h"

enum {
	/* All copies together have at most so many times the operations that were lifted. */
	GROWTH_LIMIT = 4,
	SPARE_OPERATIONS = 2000,
};

struct cloner {
	struct analysis *an;
	uint32_t *copies;
	uint32_t first;
	uint32_t last;
	ir_ref *moved; /* by operation: its copy, or IR_NONE; while choosing, 0 for any copy */
};

static uint32_t *arguments_of(const struct lifted *lifted, const struct ir_op *op)
{
	return op->code == IR_CALL && op->b != IR_NONE ? lifted->lists.items + op->b : NULL;
}

static bool uses_copied(const struct cloner *c, const struct block *block)
{
	const struct lifted *lifted = &c->an->lifted;

	spend(c->an, block->ops.count / 4);
	for (uint32_t at = block->ops.first; at - block->ops.first < block->ops.count; at++) {
		ir_ref operands[IR_OPERAND_LIMIT];
		const uint32_t *list = arguments_of(lifted, &lifted->ops.items[at]);

		lifted_operands(&lifted->ops.items[at], operands);
		for (unsigned i = 0; i < IR_OPERAND_LIMIT; i++)
			if (operands[i] != IR_NONE && c->moved[operands[i]] != IR_NONE)
				return true;
		for (uint32_t i = 0; list && i < list[0]; i++)
			if (c->moved[list[1 + i]] != IR_NONE)
				return true;
	}
	return false;
}

static void mark_operations(struct cloner *c, const struct block *block, ir_ref first_copy)
{
	for (uint32_t i = 0; i < block->ops.count; i++)
		c->moved[block->ops.first + i] = first_copy + i;
}

/* Takes in a block and the ways that lead to it. True if that adds one before it. */
static bool take_with_ways(struct cloner *c, uint32_t number)
{
	const struct routine *routine = &c->an->routine;
	bool has_grown = false;

	c->copies[number] = 2;
	c->last = MAXIMUM(c->last, number);
	for (; number > c->first && spend(c->an, 1); number--) {
		const struct block *block = &routine->blocks.items[number];

		for (uint32_t i = 0; c->copies[number] == 2 && i < block->entries.count; i++) {
			uint32_t from =
				routine->edges
					.items[routine->entries.items[block->entries.first + i]]
					.from;

			if (from > c->first && from < number && !c->copies[from]) {
				c->copies[from] = 2;
				has_grown = true;
			}
		}
	}
	return has_grown;
}

/* Gives the number of operations. */
static size_t take_users(struct cloner *c)
{
	const struct routine *routine = &c->an->routine;
	size_t size = 0;

	for (uint32_t number = c->first; number < routine->blocks.count && spend(c->an, 1);
	     number++) {
		const struct block *block = &routine->blocks.items[number];

		if (!c->copies[number] && uses_copied(c, block) && take_with_ways(c, number)) {
			number = c->first - 1;
			size = 0;
		} else if (c->copies[number]) {
			mark_operations(c, block, 0);
			size += block->ops.count;
		}
	}
	return size;
}

static ir_ref moved(const struct cloner *c, ir_ref op)
{
	return op != IR_NONE && c->moved[op] != IR_NONE ? c->moved[op] : op;
}

static void copy_operation(struct cloner *c, struct ir_op op)
{
	struct lifted *lifted = &c->an->lifted;
	ir_ref operands[IR_OPERAND_LIMIT];

	lifted_operands(&op, operands);
	if (operands[0] != IR_NONE)
		op.a = moved(c, op.a);
	if (operands[1] != IR_NONE)
		op.b = moved(c, op.b);
	if (operands[2] != IR_NONE)
		op.number = moved(c, operands[2]);
	if (arguments_of(lifted, &op)) {
		uint32_t list = op.b;
		uint32_t count = lifted->lists.items[list];

		op.b = (uint32_t)lifted->lists.count;
		push_or_stop(c->an, &lifted->lists, count);
		for (uint32_t i = 0; i < count; i++) {
			ir_ref argument = moved(c, lifted->lists.items[list + 1 + i]);

			push_or_stop(c->an, &lifted->lists, argument);
		}
	}
	push_or_stop(c->an, &lifted->ops, op);
}

static void copy_block(struct cloner *c, uint32_t number)
{
	struct analysis *an = c->an;
	struct routine *routine = &an->routine;
	struct block block = routine->blocks.items[number];

	push_or_stop(
		an, &an->unordered,
		(struct block){ .ops = { (uint32_t)an->lifted.ops.count, block.ops.count },
	                        .edges = { (uint32_t)routine->edges.count, block.edges.count } });
	for (uint32_t i = 0; i < block.ops.count; i++)
		copy_operation(c, an->lifted.ops.items[block.ops.first + i]);
	for (uint32_t i = 0; i < block.edges.count; i++) {
		uint32_t to = routine->edges.items[block.edges.first + i].to;

		if (to < routine->blocks.count && c->copies[to] && to != c->first)
			to = c->copies[to];
		push_or_stop(an, &routine->edges, (struct edge){ .to = to });
	}
}

static void copy_blocks(struct cloner *c)
{
	struct analysis *an = c->an;
	uint32_t next_block = (uint32_t)an->unordered.count;
	ir_ref next_op = (ir_ref)an->lifted.ops.count;

	for (uint32_t number = c->first; number <= c->last; number++) {
		if (!c->copies[number])
			continue;
		c->copies[number] = next_block++;
		mark_operations(c, &an->routine.blocks.items[number], next_op);
		next_op += an->routine.blocks.items[number].ops.count;
	}
	for (uint32_t number = c->first; number <= c->last; number++)
		if (c->copies[number])
			copy_block(c, number);
}

bool blocks_clone(struct analysis *an, uint32_t *copies, uint32_t first, uint32_t *last)
{
	size_t count = an->lifted.ops.count;

	if (!spend(an, (int64_t)count / 16) || !vector_reserve(&an->scratch, count)) {
		an->steps_left = -1;
		return false;
	}
	struct cloner c = { an, copies, first, *last, an->scratch.items };

	memset(c.moved, 0xff, count * sizeof(*c.moved));
	size_t size = take_users(&c);

	*last = c.last;
	if (an->steps_left < 0 || count + size > GROWTH_LIMIT * an->lifted_count + SPARE_OPERATIONS)
		return false;
	copy_blocks(&c);
	return an->steps_left >= 0;
}
