/* Shifts, and the data-processing instructions. */
#include "code/cpu/arm/integer.h"

ir_ref arm32_shift_left(struct arm32 *a, ir_ref value, unsigned amount)
{
	return amount ? emit_with_number(a->e, IR_SHIFT_LEFT, value, amount) : value;
}

ir_ref arm32_shift_right(struct arm32 *a, ir_ref value, unsigned amount, bool is_signed)
{
	if (!amount)
		return value;
	return emit(a->e, IR_SHIFT_RIGHT, emit_size_of(a->e, value), is_signed, value,
	            arm32_constant(a, amount), 0);
}

ir_ref arm32_rotate(struct arm32 *a, ir_ref value, unsigned amount)
{
	if (!amount)
		return value;
	ir_ref low = arm32_shift_right(a, value, amount, false);

	return emit_binary(a->e, IR_OR, low, arm32_shift_left(a, value, 32 - amount));
}

static ir_ref invert(struct arm32 *a, ir_ref value)
{
	uint32_t number;

	if (arm32_is_constant(a, value, &number))
		return arm32_constant(a, ~number);
	return emit_with_number(a->e, IR_XOR, value, UINT32_MAX);
}

ir_ref arm32_read_shifted(struct arm32 *a, struct arm32_shifted m)
{
	ir_ref value = arm32_read(a, m.reg);

	switch (m.shift) {
	case ARM32_LSL:
		return arm32_shift_left(a, value, m.amount);
	case ARM32_LSR:
		return m.amount ? arm32_shift_right(a, value, m.amount, false)
		                : arm32_constant(a, 0);
	case ARM32_ASR:
		return arm32_shift_right(a, value, m.amount ? m.amount : 31, true);
	default:
		if (m.amount)
			return arm32_rotate(a, value, m.amount);
		value = arm32_shift_right(a, value, 1, false);
		return emit_binary(a->e, IR_OR, value,
		                   arm32_shift_left(a, arm32_test(a, ARM32_CARRY_SET), 31));
	}
}

/* The CPU counts with a whole byte, and shifts of 64 bits rely on that. */
static ir_ref shift_by(struct arm32 *a, enum arm32_shift shift, ir_ref value, ir_ref count)
{
	bool is_signed = shift == ARM32_ASR;
	ir_ref shifted = emit(a->e, shift == ARM32_LSL ? IR_SHIFT_LEFT : IR_SHIFT_RIGHT, ARM32_WORD,
	                      is_signed, value, count, 0);

	if (shift == ARM32_ROR) {
		ir_ref rest = emit_binary(a->e, IR_SUBTRACT, arm32_constant(a, 32), count);

		return emit_binary(a->e, IR_OR, shifted,
		                   emit_binary(a->e, IR_SHIFT_LEFT, value, rest));
	}
	ir_ref emptied = is_signed ? arm32_shift_right(a, value, 31, true) : arm32_constant(a, 0);

	return emit_select(a->e, emit_with_number(a->e, IR_AND, count, 0xe0), emptied, shifted);
}

void arm32_write_logical_flags(struct arm32 *a, ir_ref result)
{
	arm32_write_flags(a, emit_flags(a->e, IR_FLAGS_DIFFERENCE, result, arm32_constant(a, 0)),
	                  ARM32_STALE);
}

static bool is_comparison(struct arm32_data data)
{
	return data.opcode >= ARM32_TST && data.opcode <= ARM32_CMN;
}

static ir_ref logical(struct arm32 *a, struct arm32_data data, ir_ref y)
{
	static const uint8_t codes[] = {
		[ARM32_AND] = IR_AND, [ARM32_TST] = IR_AND,      [ARM32_BIC] = IR_AND,
		[ARM32_EOR] = IR_XOR, [ARM32_TEQ] = IR_XOR,      [ARM32_ORR] = IR_OR,
		[ARM32_ORN] = IR_OR,  [ARM32_MUL] = IR_MULTIPLY,
	};

	if (data.opcode == ARM32_BIC || data.opcode == ARM32_MVN || data.opcode == ARM32_ORN)
		y = invert(a, y);
	if (data.opcode != ARM32_MOV && data.opcode != ARM32_MVN)
		y = emit_binary(a->e, codes[data.opcode], arm32_read(a, data.n), y);
	if (data.sets_flags)
		arm32_write_logical_flags(a, y);
	return y;
}

static void write_borrowed_flags(struct arm32 *a, ir_ref x, ir_ref y, ir_ref borrow)
{
	arm32_write_flags(a, emit(a->e, IR_FLAGS, IR_FLAGS_SIZE, IR_FLAGS_BORROWED, x, y, borrow),
	                  0);
}

static ir_ref add_with_carry(struct arm32 *a, ir_ref x, ir_ref y, bool sets_flags)
{
	ir_ref sum = emit_binary(a->e, IR_ADD, x, y);

	sum = emit_binary(a->e, IR_ADD, sum, arm32_test(a, ARM32_CARRY_SET));
	if (sets_flags) {
		y = invert(a, y);
		write_borrowed_flags(a, x, y, arm32_test(a, ARM32_CARRY_CLEAR));
	}
	return sum;
}

static ir_ref subtract(struct arm32 *a, ir_ref x, ir_ref y, bool borrows, bool sets_flags)
{
	ir_ref difference = emit_binary(a->e, IR_SUBTRACT, x, y);

	if (!borrows) {
		if (sets_flags)
			arm32_write_flags(a, emit_flags(a->e, IR_FLAGS_DIFFERENCE, x, y), 0);
		return difference;
	}
	ir_ref borrow = arm32_test(a, ARM32_CARRY_CLEAR);

	if (sets_flags)
		write_borrowed_flags(a, x, y, borrow);
	return emit_binary(a->e, IR_SUBTRACT, difference, borrow);
}

static void compare(struct arm32 *a, ir_ref x, ir_ref y, bool is_negative)
{
	uint32_t number;

	/* These two numbers are their own negatives, for which the flags of a sum differ. */
	if (is_negative && arm32_is_constant(a, y, &number) && number != 0 &&
	    number != ARM32_SIGN_BIT) {
		y = arm32_constant(a, -number);
		is_negative = false;
	}
	arm32_write_flags(
		a, emit_flags(a->e, is_negative ? IR_FLAGS_ARM_SUM : IR_FLAGS_DIFFERENCE, x, y), 0);
}

/* Sets the flags too, if the instruction does. */
static ir_ref compute(struct arm32 *a, struct arm32_data data, ir_ref y)
{
	ir_ref x;

	switch (data.opcode) {
	case ARM32_ADD:
		x = arm32_read(a, data.n);
		if (data.sets_flags)
			arm32_write_flags(a, emit_flags(a->e, IR_FLAGS_ARM_SUM, x, y), 0);
		return emit_binary(a->e, IR_ADD, x, y);
	case ARM32_ADC:
		return add_with_carry(a, arm32_read(a, data.n), y, data.sets_flags);
	case ARM32_SUB:
	case ARM32_SBC:
		return subtract(a, arm32_read(a, data.n), y, data.opcode == ARM32_SBC,
		                data.sets_flags);
	case ARM32_RSB:
	case ARM32_RSC:
		return subtract(a, y, arm32_read(a, data.n), data.opcode == ARM32_RSC,
		                data.sets_flags);
	case ARM32_CMP:
	case ARM32_CMN:
		compare(a, arm32_read(a, data.n), y, data.opcode == ARM32_CMN);
		return IR_NONE;
	default:
		return logical(a, data, y);
	}
}

static void guard_unless_simple(struct arm32 *a, struct arm32_data data)
{
	if (!is_comparison(data) && (data.sets_flags || data.d == ARM32_PC))
		arm32_guard(a);
}

static void process(struct arm32 *a, struct arm32_data data, ir_ref operand)
{
	ir_ref result = compute(a, data, operand);

	if (is_comparison(data))
		return;
	if (data.d != ARM32_PC || data.sets_flags) /* with both, it would leave an exception */
		arm32_write(a, data.d, result);
	else if (a->thumb)
		arm32_jump_to(a, emit_with_number(a->e, IR_OR, result, 1), false);
	else
		arm32_jump_to(a, result, false);
}

void arm32_data_immediate(struct arm32 *a, struct arm32_data data, uint32_t immediate)
{
	guard_unless_simple(a, data);
	if (data.n == ARM32_PC && !data.sets_flags &&
	    (data.opcode == ARM32_ADD || data.opcode == ARM32_SUB)) {
		immediate = (a->pc & ~3U) + (data.opcode == ARM32_ADD ? immediate : -immediate);
		data.opcode = ARM32_MOV;
		process(a, data, emit_from_pc(a->e, ARM32_WORD, immediate));
		return;
	}
	process(a, data, arm32_constant(a, immediate));
}

/* A shift of 64 bits by one passes the bit between its halves in the carry flag. */
static void shift_into_carry(struct arm32 *a, unsigned d, struct arm32_shifted m)
{
	ir_ref value = arm32_read(a, m.reg);
	ir_ref result = arm32_read_shifted(a, m);
	ir_ref flags;

	if (m.shift == ARM32_LSL) {
		flags = emit_flags(a->e, IR_FLAGS_ARM_SUM, value, value);
	} else {
		ir_ref zero = arm32_constant(a, 0);
		ir_ref with_carry = emit_flags(a->e, IR_FLAGS_DIFFERENCE, result, zero);
		ir_ref without = emit_flags(a->e, IR_FLAGS_ARM_SUM, result, zero);

		flags = emit_select(a->e, emit_with_number(a->e, IR_AND, value, 1), with_carry,
		                    without);
	}
	arm32_write_flags(a, flags, ARM32_STALE_SIGNED);
	arm32_write(a, d, result);
}

void arm32_data_shifted(struct arm32 *a, struct arm32_data data, struct arm32_shifted m)
{
	bool moves = data.opcode == ARM32_MOV;
	bool copies = moves && !data.sets_flags && m.shift == ARM32_LSL && !m.amount;

	guard_unless_simple(a, data);
	if (copies && data.d == ARM32_PC && m.reg == ARM32_LINK)
		arm32_jump_register(a, ARM32_LINK);
	else if (moves && data.sets_flags && (m.amount == 1 || (m.shift == ARM32_ROR && !m.amount)))
		shift_into_carry(a, data.d, m);
	else
		process(a, data, arm32_read_shifted(a, m));
	if (copies && data.d == ARM32_LINK && m.reg == ARM32_PC && !a->thumb)
		a->n->carried |= ARM32_LINKED;
}

void arm32_data_shifted_by_register(struct arm32 *a, struct arm32_data data, struct arm32_shifted m)
{
	guard_unless_simple(a, data);
	ir_ref value = arm32_read(a, m.reg);

	process(a, data, shift_by(a, m.shift, value, arm32_read(a, m.amount)));
}

void arm32_move_top(struct arm32 *a, unsigned d, uint32_t immediate)
{
	ir_ref low = emit_with_number(a->e, IR_AND, arm32_read(a, d), UINT16_MAX);

	arm32_write(a, d, emit_with_number(a->e, IR_OR, low, immediate << 16));
}
