#include "code/cpu/arm/memory.h"

ir_ref arm32_moved(struct arm32 *a, ir_ref value, uint32_t offset)
{
	if ((int32_t)offset < 0)
		return emit_with_number(a->e, IR_SUBTRACT, value, -offset);
	return offset ? emit_with_number(a->e, IR_ADD, value, offset) : value;
}

/* With IR_NONE as `base`, `offset` is the address of a literal. */
static ir_ref load(struct arm32 *a, ir_ref base, uint32_t offset, unsigned size)
{
	if (base == IR_NONE)
		return native_literal(a->n, offset, size);
	return emit_load(a->e, base, arm32_offset(offset), size);
}

/* Gives what is loaded into pc, or IR_NONE. */
static ir_ref transfer(struct arm32 *a, const struct arm32_access *access, ir_ref base,
                       uint32_t offset)
{
	unsigned size = MINIMUM(access->size, ARM32_WORD);

	for (unsigned at = 0; at < access->size; at += ARM32_WORD) {
		unsigned reg = at ? access->second : access->first;

		if (!access->is_load) {
			emit_store(a->e, base, arm32_offset(offset + at),
			           emit_slice(a->e, arm32_read(a, reg), 0, size));
			continue;
		}
		ir_ref value = load(a, base, offset + at, size);

		if (reg == ARM32_PC && access->size == ARM32_WORD)
			return value;
		arm32_write(a, reg, emit_resize(a->e, value, ARM32_WORD, access->is_signed));
	}
	return IR_NONE;
}

void arm32_access(struct arm32 *a, const struct arm32_access *access)
{
	bool writes_back = access->writes_back || access->is_post_indexed;
	bool is_pair = access->size == 8;
	uint32_t offset = access->subtracts ? -access->immediate : access->immediate;
	ir_ref target;

	/* The manual gives these no meaning. */
	a->is_none |= is_pair && access->second >= ARM32_PC;
	a->is_none |= writes_back && (access->base == ARM32_PC || access->base == access->first ||
	                              (is_pair && access->base == access->second));
	a->is_none |= writes_back && is_pair && access->has_index &&
	              (access->index.reg == access->first || access->index.reg == access->second);
	if (a->is_none)
		return;
	arm32_guard(a);
	if (access->has_index) {
		ir_ref base = arm32_read(a, access->base);
		ir_ref moved = emit_binary(a->e, access->subtracts ? IR_SUBTRACT : IR_ADD, base,
		                           arm32_read_shifted(a, access->index));

		target = transfer(a, access, access->is_post_indexed ? base : moved, 0);
		if (writes_back)
			arm32_write(a, access->base, moved);
	} else if (access->base == ARM32_PC && access->is_load) {
		target = transfer(a, access, IR_NONE, (a->pc & ~3U) + offset);
	} else {
		ir_ref base = arm32_read(a, access->base);

		target = transfer(a, access, base, access->is_post_indexed ? 0 : offset);
		if (writes_back)
			arm32_write(a, access->base, arm32_moved(a, base, offset));
	}
	if (target != IR_NONE)
		arm32_jump_to(a, target, access->base == ARM32_STACK && access->is_post_indexed);
}

void arm32_exclusive(struct arm32 *a, const struct arm32_access *access, unsigned status)
{
	a->is_none |= access->first == ARM32_PC || access->base == ARM32_PC;
	arm32_access(a, access);
	if (!access->is_load)
		arm32_write(a, status, arm32_constant(a, 0));
}

void arm32_block(struct arm32 *a, struct arm32_block block)
{
	uint32_t size = ARM32_WORD * (uint32_t)__builtin_popcount(block.registers);
	uint32_t offset = block.descends ? -size : 0;
	ir_ref target = IR_NONE;

	a->is_none |= !size || block.base == ARM32_PC;
	a->is_none |= block.is_load && block.writes_back && arm32_bit(block.registers, block.base);
	if (a->is_none)
		return;
	arm32_guard(a);
	ir_ref base = arm32_read(a, block.base);

	if (block.steps_first != block.descends)
		offset += ARM32_WORD;
	for (uint32_t rest = block.registers; rest; rest &= rest - 1, offset += ARM32_WORD) {
		unsigned reg = (unsigned)__builtin_ctz(rest);

		if (!block.is_load)
			emit_store(a->e, base, arm32_offset(offset), arm32_read(a, reg));
		else if (reg == ARM32_PC)
			target = load(a, base, offset, ARM32_WORD);
		else
			arm32_write(a, reg, load(a, base, offset, ARM32_WORD));
	}
	if (block.writes_back)
		arm32_write(a, block.base, arm32_moved(a, base, block.descends ? -size : size));
	/* An epilogue may restore sp and pc together, through the frame pointer. */
	if (target != IR_NONE)
		arm32_jump_to(a, target,
		              block.base == ARM32_STACK || arm32_bit(block.registers, ARM32_STACK));
}

void arm32_table_jump(struct arm32 *a, unsigned base, unsigned index, unsigned size)
{
	arm32_guard(a);
	ir_ref table = arm32_read(a, base);
	ir_ref offset = arm32_read_shifted(a, (struct arm32_shifted){ index, ARM32_LSL, size - 1 });
	ir_ref entry = emit_load(a->e, emit_binary(a->e, IR_ADD, table, offset), 0, size);

	entry = emit_with_number(a->e, IR_SHIFT_LEFT, emit_resize(a->e, entry, ARM32_WORD, false),
	                         1);
	arm32_jump_to(a, emit_with_number(a->e, IR_ADD, entry, a->pc | 1), false);
}
