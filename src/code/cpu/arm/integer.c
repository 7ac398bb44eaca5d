#include "code/cpu/arm/integer.h"

enum {
	CARRY_SET = 2,
	CARRY_CLEAR = 3
}; /* conditions */

#define SIGN_BIT 0x80000000U

static ir_ref shift_left(struct arm32 *a, ir_ref value, unsigned amount)
{
	return amount ? emit_with_number(a->e, IR_SHIFT_LEFT, value, amount) : value;
}

static ir_ref shift_right(struct arm32 *a, ir_ref value, unsigned amount, bool is_signed)
{
	if (!amount)
		return value;
	return emit(a->e, IR_SHIFT_RIGHT, emit_size_of(a->e, value), is_signed, value,
	            arm32_constant(a, amount), 0);
}

static ir_ref rotate(struct arm32 *a, ir_ref value, unsigned amount)
{
	if (!amount)
		return value;
	ir_ref low = shift_right(a, value, amount, false);

	return emit_binary(a->e, IR_OR, low, shift_left(a, value, 32 - amount));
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
		return shift_left(a, value, m.amount);
	case ARM32_LSR:
		return m.amount ? shift_right(a, value, m.amount, false) : arm32_constant(a, 0);
	case ARM32_ASR:
		return shift_right(a, value, m.amount ? m.amount : 31, true);
	default:
		if (m.amount)
			return rotate(a, value, m.amount);
		value = shift_right(a, value, 1, false);
		return emit_binary(a->e, IR_OR, value, shift_left(a, arm32_test(a, CARRY_SET), 31));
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
	ir_ref emptied = is_signed ? shift_right(a, value, 31, true) : arm32_constant(a, 0);

	return emit_select(a->e, emit_with_number(a->e, IR_AND, count, 0xe0), emptied, shifted);
}

static void write_logical_flags(struct arm32 *a, ir_ref result)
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
		write_logical_flags(a, y);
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

	sum = emit_binary(a->e, IR_ADD, sum, arm32_test(a, CARRY_SET));
	if (sets_flags) {
		y = invert(a, y);
		write_borrowed_flags(a, x, y, arm32_test(a, CARRY_CLEAR));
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
	ir_ref borrow = arm32_test(a, CARRY_CLEAR);

	if (sets_flags)
		write_borrowed_flags(a, x, y, borrow);
	return emit_binary(a->e, IR_SUBTRACT, difference, borrow);
}

static void compare(struct arm32 *a, ir_ref x, ir_ref y, bool is_negative)
{
	uint32_t number;

	/* These two numbers are their own negatives, for which the flags of a sum differ. */
	if (is_negative && arm32_is_constant(a, y, &number) && number != 0 && number != SIGN_BIT) {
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
	arm32_write_flags(a, flags, ARM32_STALE_OVERFLOW);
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

static ir_ref read_long(struct arm32 *a, unsigned reg, bool is_signed)
{
	return emit_resize(a->e, arm32_read(a, reg), 8, is_signed);
}

static ir_ref long_product(struct arm32 *a, struct arm32_product p, bool is_signed)
{
	ir_ref x = read_long(a, p.n, is_signed);

	return emit_binary(a->e, IR_MULTIPLY, x, read_long(a, p.m, is_signed));
}

static ir_ref accumulate(struct arm32 *a, unsigned addend, ir_ref product, bool subtracts)
{
	if (addend == ARM32_NO_REGISTER)
		return product;
	return emit_binary(a->e, subtracts ? IR_SUBTRACT : IR_ADD, arm32_read(a, addend), product);
}

static void write_long(struct arm32 *a, struct arm32_product p, ir_ref value, bool adds)
{
	if (adds) {
		ir_ref low = arm32_read(a, p.addend);

		value = emit_binary(a->e, IR_ADD, emit_join(a->e, low, arm32_read(a, p.d)), value);
	}
	arm32_write(a, p.addend, emit_slice(a->e, value, 0, ARM32_WORD));
	arm32_write(a, p.d, emit_slice(a->e, value, ARM32_WORD, ARM32_WORD));
}

void arm32_multiply(struct arm32 *a, struct arm32_product p, bool subtracts, bool sets_flags)
{
	if (sets_flags)
		arm32_guard(a);
	ir_ref x = arm32_read(a, p.n);
	ir_ref product = emit_binary(a->e, IR_MULTIPLY, x, arm32_read(a, p.m));
	ir_ref result = accumulate(a, p.addend, product, subtracts);

	if (sets_flags)
		write_logical_flags(a, result);
	arm32_write(a, p.d, result);
}

void arm32_multiply_long(struct arm32 *a, struct arm32_product p, enum arm32_long kind,
                         bool is_signed)
{
	arm32_guard(a);
	ir_ref result = long_product(a, p, is_signed);

	if (kind == ARM32_LONG_HALVES_ADDED) {
		result = emit_binary(a->e, IR_ADD, result, read_long(a, p.addend, false));
		result = emit_binary(a->e, IR_ADD, result, read_long(a, p.d, false));
	}
	write_long(a, p, result, kind == ARM32_LONG_ADDED);
}

void arm32_multiply_high(struct arm32 *a, struct arm32_product p, bool subtracts, bool rounds)
{
	ir_ref result;

	if (!subtracts && !rounds) {
		ir_ref x = arm32_read(a, p.n);

		result = emit_signed(a->e, IR_MULTIPLY_HIGH, x, arm32_read(a, p.m));
		arm32_write(a, p.d, accumulate(a, p.addend, result, false));
		return;
	}
	ir_ref start = emit_constant(a->e, 8, rounds ? SIGN_BIT : 0);

	result = emit_binary(a->e, subtracts ? IR_SUBTRACT : IR_ADD, start,
	                     long_product(a, p, true));
	result = emit_slice(a->e, result, ARM32_WORD, ARM32_WORD);
	arm32_write(a, p.d, accumulate(a, p.addend, result, false));
}

static ir_ref read_part(struct arm32 *a, unsigned reg, enum arm32_part part, unsigned size)
{
	ir_ref value = arm32_read(a, reg);

	if (part != ARM32_WHOLE)
		value = emit_slice(a->e, value, part == ARM32_TOP ? 2 : 0, 2);
	return emit_resize(a->e, value, size, true);
}

void arm32_multiply_halves(struct arm32 *a, struct arm32_product p, enum arm32_part of_n,
                           enum arm32_part of_m, bool is_long)
{
	unsigned size = is_long || of_n == ARM32_WHOLE ? 8 : ARM32_WORD;
	ir_ref x = read_part(a, p.n, of_n, size);
	ir_ref product = emit_binary(a->e, IR_MULTIPLY, x, read_part(a, p.m, of_m, size));

	if (is_long) {
		write_long(a, p, product, true);
		return;
	}
	if (of_n == ARM32_WHOLE)
		product = emit_slice(a->e, shift_right(a, product, 16, true), 0, ARM32_WORD);
	arm32_write(a, p.d, accumulate(a, p.addend, product, false));
}

void arm32_divide(struct arm32 *a, struct arm32_product p, bool is_signed)
{
	arm32_guard(a);
	ir_ref x = arm32_read(a, p.n);

	arm32_write(a, p.d, emit(a->e, IR_DIVIDE, ARM32_WORD, is_signed, x, arm32_read(a, p.m), 0));
}

static ir_ref extend_part(struct arm32 *a, ir_ref value, unsigned offset, unsigned size,
                          unsigned new_size, bool is_signed)
{
	return emit_resize(a->e, emit_slice(a->e, value, offset, size), new_size, is_signed);
}

void arm32_extend(struct arm32 *a, enum arm32_extension kind, bool is_signed, unsigned d,
                  unsigned n, unsigned m, unsigned bytes)
{
	ir_ref value = arm32_read(a, m);
	ir_ref halves[2];

	value = rotate(a, value, 8 * bytes);
	if (kind != ARM32_TWO_BYTES) {
		value = extend_part(a, value, 0, kind == ARM32_HALF ? 2 : 1, ARM32_WORD, is_signed);
		arm32_write(a, d,
		            accumulate(a, n == ARM32_PC ? ARM32_NO_REGISTER : n, value, false));
		return;
	}
	if (n == ARM32_PC && !is_signed) {
		arm32_write(a, d, emit_with_number(a->e, IR_AND, value, 0x00ff00ff));
		return;
	}
	for (unsigned i = 0; i < 2; i++) {
		halves[i] = extend_part(a, value, 2 * i, 1, 2, is_signed);
		if (n != ARM32_PC)
			halves[i] =
				emit_binary(a->e, IR_ADD, emit_get(a->e, n, 2 * i, 2), halves[i]);
	}
	arm32_write(a, d, emit_join(a->e, halves[0], halves[1]));
}

static uint32_t low_bits(unsigned count)
{
	return (uint32_t)(((uint64_t)1 << count) - 1);
}

void arm32_extract(struct arm32 *a, bool is_signed, unsigned d, unsigned n, unsigned low,
                   unsigned width)
{
	if (low + width > 32) {
		a->is_none = true;
		return;
	}
	ir_ref value = arm32_read(a, n);

	if (is_signed)
		value = shift_right(a, shift_left(a, value, 32 - low - width), 32 - width, true);
	else
		value = emit_with_number(a->e, IR_AND, shift_right(a, value, low, false),
		                         low_bits(width));
	arm32_write(a, d, value);
}

static ir_ref merge(struct arm32 *a, ir_ref kept, ir_ref inserted, uint32_t mask)
{
	kept = emit_with_number(a->e, IR_AND, kept, ~mask);
	if (inserted == IR_NONE)
		return kept;
	return emit_binary(a->e, IR_OR, kept, emit_with_number(a->e, IR_AND, inserted, mask));
}

void arm32_insert(struct arm32 *a, unsigned d, unsigned n, unsigned low, unsigned high)
{
	ir_ref inserted = n == ARM32_PC ? IR_NONE : shift_left(a, arm32_read(a, n), low);

	a->is_none |= high < low;
	arm32_write(a, d,
	            merge(a, arm32_read(a, d), inserted, low_bits(high + 1) & ~low_bits(low)));
}

void arm32_pack(struct arm32 *a, unsigned d, unsigned n, struct arm32_shifted m)
{
	ir_ref kept = arm32_read(a, n);
	uint32_t mask = m.shift == ARM32_LSL ? ~low_bits(16) : low_bits(16);

	arm32_write(a, d, merge(a, kept, arm32_read_shifted(a, m), mask));
}

void arm32_saturate(struct arm32 *a, bool is_signed, unsigned d, struct arm32_shifted n,
                    unsigned width)
{
	ir_ref value = arm32_read_shifted(a, n);
	ir_ref greatest = arm32_constant(a, low_bits(width));
	ir_ref least = arm32_constant(a, is_signed ? ~low_bits(width) : 0);
	ir_ref raised = emit_select(a->e, emit_compare(a->e, IR_LESS, value, least), least, value);

	arm32_write(a, d,
	            emit_select(a->e, emit_compare(a->e, IR_GREATER, value, greatest), greatest,
	                        raised));
}

void arm32_unary(struct arm32 *a, enum arm32_unary kind, unsigned d, unsigned m)
{
	static const uint8_t functions[] = {
		[ARM32_REV] = IR_REVERSE_BYTES, [ARM32_REV16] = IR_REVERSE_BYTES,
		[ARM32_RBIT] = IR_REVERSE_BITS, [ARM32_REVSH] = IR_REVERSE_BYTES,
		[ARM32_CLZ] = IR_LEADING_ZEROS,
	};
	ir_ref value = emit_math(a->e, functions[kind], arm32_read(a, m), IR_NONE);

	if (kind == ARM32_REV16)
		value = rotate(a, value, 16);
	else if (kind == ARM32_REVSH)
		value = shift_right(a, value, 16, true);
	arm32_write(a, d, value);
}
