/* The instructions that extend, extract, insert and reorder parts of a word. */
#include "code/cpu/arm/integer.h"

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

	value = arm32_rotate(a, value, 8 * bytes);
	if (kind != ARM32_TWO_BYTES) {
		value = extend_part(a, value, 0, kind == ARM32_HALF ? 2 : 1, ARM32_WORD, is_signed);
		if (n != ARM32_PC)
			value = emit_binary(a->e, IR_ADD, arm32_read(a, n), value);
		arm32_write(a, d, value);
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
		value = arm32_shift_right(a, arm32_shift_left(a, value, 32 - low - width),
		                          32 - width, true);
	else
		value = emit_with_number(a->e, IR_AND, arm32_shift_right(a, value, low, false),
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
	ir_ref inserted = n == ARM32_PC ? IR_NONE : arm32_shift_left(a, arm32_read(a, n), low);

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
		value = arm32_rotate(a, value, 16);
	else if (kind == ARM32_REVSH)
		value = arm32_shift_right(a, value, 16, true);
	arm32_write(a, d, value);
}
