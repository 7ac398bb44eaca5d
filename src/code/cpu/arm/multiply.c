/* Products and quotients. */
#include "code/cpu/arm/integer.h"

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
	a->is_none |= subtracts && p.addend == ARM32_NO_REGISTER;
	if (sets_flags)
		arm32_guard(a);
	ir_ref x = arm32_read(a, p.n);
	ir_ref product = emit_binary(a->e, IR_MULTIPLY, x, arm32_read(a, p.m));
	ir_ref result = accumulate(a, p.addend, product, subtracts);

	if (sets_flags)
		arm32_write_logical_flags(a, result);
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

	a->is_none |= subtracts && p.addend == ARM32_NO_REGISTER;
	if (!subtracts && !rounds) {
		ir_ref x = arm32_read(a, p.n);

		result = emit_signed(a->e, IR_MULTIPLY_HIGH, x, arm32_read(a, p.m));
		arm32_write(a, p.d, accumulate(a, p.addend, result, false));
		return;
	}
	ir_ref start = emit_constant(a->e, 8, rounds ? ARM32_SIGN_BIT : 0);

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
		product = emit_slice(a->e, arm32_shift_right(a, product, 16, true), 0, ARM32_WORD);
	arm32_write(a, p.d, accumulate(a, p.addend, product, false));
}

void arm32_divide(struct arm32 *a, struct arm32_product p, bool is_signed)
{
	arm32_guard(a);
	ir_ref x = arm32_read(a, p.n);

	arm32_write(a, p.d, emit(a->e, IR_DIVIDE, ARM32_WORD, is_signed, x, arm32_read(a, p.m), 0));
}
