/* Conditions, the writing of registers, and control. */
#include "code/cpu/arm/instruction.h"

unsigned arm32_end(struct arm32 *a, unsigned length)
{
	if (a->is_none) {
		a->e->out->ops.count = a->first_op;
		a->e->out->labels.count = a->first_label;
		return 0;
	}
	if (a->is_guarded)
		emit_place(a->e, a->skip);
	return length;
}

ir_ref arm32_test(struct arm32 *a, unsigned condition)
{
	/* The even conditions. Each is followed by its opposite. */
	static const struct {
		uint8_t integers;
		uint8_t reals;
		uint16_t reads;
	} meanings[] = {
		{ IR_EQUAL, IR_ORDER_EQUAL, 0 },
		{ IR_ABOVE_EQUAL, IR_ORDER_ANY & ~IR_ORDER_LESS, ARM32_STALE_CARRY },
		{ IR_NEGATIVE, IR_ORDER_LESS, 0 },
		{ IR_OVERFLOW, IR_ORDER_NAN, ARM32_STALE_OVERFLOW },
		{ IR_ABOVE, IR_ORDER_GREATER | IR_ORDER_NAN, ARM32_STALE_ABOVE },
		{ IR_GREATER_EQUAL, IR_ORDER_GREATER | IR_ORDER_EQUAL, ARM32_STALE_OVERFLOW },
		{ IR_GREATER, IR_ORDER_GREATER, ARM32_STALE_GREATER },
	};
	unsigned row = condition / 2;
	bool is_opposite = condition & 1;

	if (a->n->carried & meanings[row].reads)
		return emit_compare(a->e, IR_NOT_EQUAL, emit_unknown(a->e, ARM32_WORD),
		                    arm32_constant(a, 0));
	return emit_test(a->e, emit_get(a->e, ARM32_FLAGS, 0, IR_FLAGS_SIZE),
	                 meanings[row].integers ^ is_opposite,
	                 meanings[row].reals ^ (is_opposite ? IR_ORDER_ANY : 0));
}

void arm32_guard(struct arm32 *a)
{
	if (a->condition == ARM32_ALWAYS)
		return;
	a->skip = emit_new_label(a->e);
	emit_branch(a->e, arm32_test(a, a->condition ^ 1), a->skip);
	a->condition = ARM32_ALWAYS;
	a->is_guarded = true;
}

void arm32_set(struct arm32 *a, unsigned reg, unsigned offset, ir_ref value)
{
	if (a->condition != ARM32_ALWAYS) {
		if (a->holds == IR_NONE)
			a->holds = arm32_test(a, a->condition);
		value = emit_select(a->e, a->holds, value,
		                    emit_get(a->e, reg, offset, emit_size_of(a->e, value)));
	}
	emit_set(a->e, reg, offset, value);
}

void arm32_write(struct arm32 *a, unsigned reg, ir_ref value)
{
	if (reg >= ARM32_PC)
		a->is_none = true;
	else
		arm32_set(a, reg, 0, value);
}

void arm32_write_unknown(struct arm32 *a, unsigned reg)
{
	arm32_write(a, reg, emit_unknown(a->e, ARM32_WORD));
}

void arm32_write_flags(struct arm32 *a, ir_ref flags, unsigned stale)
{
	arm32_set(a, ARM32_FLAGS, 0, flags);
	if (a->condition == ARM32_ALWAYS && !a->is_guarded)
		a->n->carried &= ~(uint32_t)ARM32_STALE;
	/* The old flags now stay only with the zero flag set, which settles these two. */
	if (a->condition == ARM32_NOT_EQUAL)
		a->n->carried &= ~(uint32_t)(ARM32_STALE_ABOVE | ARM32_STALE_GREATER);
	a->n->carried |= stale;
}

void arm32_jump(struct arm32 *a, uint32_t target)
{
	if (a->is_linked) {
		arm32_guard(a);
		native_call(a->n, target, a->next);
	} else if (a->condition == ARM32_ALWAYS) {
		native_jump(a->n, target);
	} else {
		native_branch(a->n, arm32_test(a, a->condition), target);
	}
}

void arm32_jump_to(struct arm32 *a, ir_ref target, bool is_return)
{
	uint32_t fixed;

	if (a->is_none)
		return;
	arm32_guard(a);
	if (arm32_is_constant(a, target, &fixed))
		arm32_jump(a, fixed);
	else if (a->is_linked)
		native_call_to(a->n, target, a->next);
	else if (is_return)
		native_return(a->n, target, 0);
	else
		native_jump_to(a->n, target);
}

void arm32_jump_register(struct arm32 *a, unsigned reg)
{
	arm32_guard(a);
	arm32_jump_to(a, arm32_read(a, reg), reg == ARM32_LINK);
}

void arm32_call(struct arm32 *a, uint32_t target)
{
	arm32_guard(a);
	arm32_write(a, ARM32_LINK, arm32_constant(a, a->next));
	native_call(a->n, target, a->next);
	a->n->carried &= ~(uint32_t)ARM32_STALE;
}

void arm32_call_register(struct arm32 *a, unsigned reg)
{
	arm32_guard(a);
	ir_ref target = arm32_read(a, reg);

	arm32_write(a, ARM32_LINK, arm32_constant(a, a->next));
	native_call_to(a->n, target, a->next);
	a->n->carried &= ~(uint32_t)ARM32_STALE;
}

void arm32_trap(struct arm32 *a)
{
	arm32_guard(a);
	emit_trap(a->e, IR_TRAP_INSTRUCTION);
}

void arm32_system_call(struct arm32 *a)
{
	arm32_guard(a);
	emit(a->e, IR_EFFECT, 0, 0, IR_NONE, IR_NONE, 0);
	/* Apple's kernel answers in r1 and the carry flag too. */
	arm32_write_unknown(a, 0);
	arm32_write_unknown(a, 1);
	arm32_write_flags(a, emit_unknown(a->e, IR_FLAGS_SIZE), 0);
}
