/* Thumb's IT blocks and its instructions of 2 bytes, after the ARMv7-A manual's chapter A6. */
#include "base/reader.h"
#include "code/cpu/arm/decode_thumb_wide.h"
#include "code/cpu/arm/memory.h"

enum {
	FIRST_WIDE = 0xe800
};

static unsigned low_reg(uint32_t half, unsigned low)
{
	return native_bits(half, low, 3);
}

static struct arm32_shifted plain(unsigned reg)
{
	return (struct arm32_shifted){ reg, ARM32_LSL, 0 };
}

static void shift_add_subtract(struct arm32 *a, uint32_t half, bool sets_flags)
{
	unsigned shift = native_bits(half, 11, 2);
	struct arm32_data data = { ARM32_MOV, low_reg(half, 0), low_reg(half, 3), sets_flags };

	if (shift != ARM32_ROR) {
		arm32_data_shifted(
			a, data, (struct arm32_shifted){ data.n, shift, native_bits(half, 6, 5) });
		return;
	}
	data.opcode = arm32_bit(half, 9) ? ARM32_SUB : ARM32_ADD;
	if (arm32_bit(half, 10))
		arm32_data_immediate(a, data, native_bits(half, 6, 3));
	else
		arm32_data_shifted(a, data, plain(low_reg(half, 6)));
}

static void with_byte(struct arm32 *a, uint32_t half, bool sets_flags)
{
	static const uint8_t opcodes[] = { ARM32_MOV, ARM32_CMP, ARM32_ADD, ARM32_SUB };
	unsigned reg = low_reg(half, 8);

	arm32_data_immediate(
		a, (struct arm32_data){ opcodes[native_bits(half, 11, 2)], reg, reg, sets_flags },
		half & 0xff);
}

static void with_low_registers(struct arm32 *a, uint32_t half, bool sets_flags)
{
	static const uint8_t opcodes[] = {
		ARM32_AND, ARM32_EOR, ARM32_MOV, ARM32_MOV, ARM32_MOV, ARM32_ADC,
		ARM32_SBC, ARM32_MOV, ARM32_TST, ARM32_RSB, ARM32_CMP, ARM32_CMN,
		ARM32_ORR, ARM32_MUL, ARM32_BIC, ARM32_MVN,
	};
	static const uint8_t shifts[] = { [2] = ARM32_LSL, ARM32_LSR, ARM32_ASR, [7] = ARM32_ROR };
	unsigned kind = native_bits(half, 6, 4);
	unsigned d = low_reg(half, 0);
	unsigned m = low_reg(half, 3);
	struct arm32_data data = { opcodes[kind], d, d, sets_flags || opcodes[kind] == ARM32_TST };

	if (data.opcode == ARM32_MOV) {
		arm32_data_shifted_by_register(a, data,
		                               (struct arm32_shifted){ d, shifts[kind], m });
	} else if (data.opcode == ARM32_RSB) {
		data.n = m;
		arm32_data_immediate(a, data, 0);
	} else {
		arm32_data_shifted(a, data, plain(m));
	}
}

static void with_any_registers(struct arm32 *a, uint32_t half)
{
	static const uint8_t opcodes[] = { ARM32_ADD, ARM32_CMP, ARM32_MOV };
	unsigned kind = native_bits(half, 8, 2);
	unsigned d = arm32_bit(half, 7) << 3 | low_reg(half, 0);
	unsigned m = native_bits(half, 3, 4);

	if (kind < ARRAY_SIZE(opcodes))
		arm32_data_shifted(a, (struct arm32_data){ opcodes[kind], d, d, false }, plain(m));
	else if (arm32_bit(half, 7))
		arm32_call_register(a, m);
	else
		arm32_jump_register(a, m);
}

static void access_indexed(struct arm32 *a, uint32_t half)
{
	static const uint8_t sizes[] = { 4, 2, 1, 1, 4, 2, 1, 2 };
	unsigned kind = native_bits(half, 9, 3);

	arm32_access(a, &(struct arm32_access){
				.size = sizes[kind],
				.is_load = kind >= 3,
				.is_signed = kind % 4 == 3,
				.first = low_reg(half, 0),
				.base = low_reg(half, 3),
				.has_index = true,
				.index = plain(low_reg(half, 6)),
			});
}

static void access_near(struct arm32 *a, uint32_t half, unsigned size)
{
	arm32_access(a, &(struct arm32_access){
				.size = size,
				.is_load = arm32_bit(half, 11),
				.first = low_reg(half, 0),
				.base = low_reg(half, 3),
				.immediate = native_bits(half, 6, 5) * size,
			});
}

static void access_from(struct arm32 *a, uint32_t half, unsigned base)
{
	arm32_access(a, &(struct arm32_access){
				.size = ARM32_WORD,
				.is_load = arm32_bit(half, 11),
				.first = low_reg(half, 8),
				.base = base,
				.immediate = (half & 0xff) * ARM32_WORD,
			});
}

static void push_or_pop(struct arm32 *a, uint32_t half)
{
	bool pops = arm32_bit(half, 11);
	uint32_t extra = arm32_bit(half, 8) << (pops ? ARM32_PC : ARM32_LINK);

	arm32_block(a, (struct arm32_block){
			       .is_load = pops,
			       .base = ARM32_STACK,
			       .registers = (half & 0xff) | extra,
			       .descends = !pops,
			       .steps_first = !pops,
			       .writes_back = true,
		       });
}

static void block(struct arm32 *a, uint32_t half)
{
	bool is_load = arm32_bit(half, 11);
	unsigned base = low_reg(half, 8);

	arm32_block(a, (struct arm32_block){
			       .is_load = is_load,
			       .base = base,
			       .registers = half & 0xff,
			       .writes_back = !is_load || !arm32_bit(half, base),
		       });
}

static void branch_on_zero(struct arm32 *a, uint32_t half)
{
	uint32_t offset = arm32_bit(half, 9) << 6 | native_bits(half, 3, 5) << 1;

	arm32_guard(a);
	ir_ref value = arm32_read(a, low_reg(half, 0));
	ir_ref is_taken = emit_compare(a->e, arm32_bit(half, 11) ? IR_NOT_EQUAL : IR_EQUAL, value,
	                               arm32_constant(a, 0));

	native_branch(a->n, is_taken, (a->pc + offset) | 1);
}

static void miscellaneous(struct arm32 *a, uint32_t half)
{
	struct arm32_data on_stack = { arm32_bit(half, 7) ? ARM32_SUB : ARM32_ADD, ARM32_STACK,
		                       ARM32_STACK, false };

	switch (native_bits(half, 8, 4)) {
	case 0:
		arm32_data_immediate(a, on_stack, native_bits(half, 0, 7) * ARM32_WORD);
		break;
	case 1:
	case 3:
	case 9:
	case 11:
		branch_on_zero(a, half);
		break;
	case 2:
		arm32_extend(a, arm32_bit(half, 6) ? ARM32_BYTE : ARM32_HALF, !arm32_bit(half, 7),
		             low_reg(half, 0), ARM32_PC, low_reg(half, 3), 0);
		break;
	case 4 ... 5:
	case 12 ... 13:
		push_or_pop(a, half);
		break;
	case 10:
		a->is_none |= native_bits(half, 6, 2) == ARM32_RBIT;
		arm32_unary(a, native_bits(half, 6, 2), low_reg(half, 0), low_reg(half, 3));
		break;
	case 14: /* bkpt */
		arm32_trap(a);
		break;
	case 15: /* it, or with no mask a hint */
		if (native_bits(half, 0, 4))
			a->n->carried = (a->n->carried & ~(uint32_t)ARM32_IT_STATE) | (half & 0xff);
		break;
	default:
		a->is_none = true;
	}
}

static void branch(struct arm32 *a, uint32_t half)
{
	unsigned condition = native_bits(half, 8, 4);

	if (condition == ARM32_ALWAYS) { /* udf */
		arm32_trap(a);
	} else if (condition > ARM32_ALWAYS) {
		arm32_system_call(a);
	} else {
		a->condition = condition;
		arm32_jump(a, (a->pc + (uint32_t)sign_extend((half & 0xff) << 1, 9)) | 1);
	}
}

static void narrow(struct arm32 *a, uint32_t half, bool sets_flags)
{
	struct arm32_data address = { ARM32_ADD, low_reg(half, 8),
		                      arm32_bit(half, 11) ? ARM32_STACK : ARM32_PC, false };

	switch (half >> 12) {
	case 0 ... 1:
		shift_add_subtract(a, half, sets_flags);
		break;
	case 2 ... 3:
		with_byte(a, half, sets_flags);
		break;
	case 4:
		if (arm32_bit(half, 11))
			access_from(a, half, ARM32_PC);
		else if (arm32_bit(half, 10))
			with_any_registers(a, half);
		else
			with_low_registers(a, half, sets_flags);
		break;
	case 5:
		access_indexed(a, half);
		break;
	case 6:
		access_near(a, half, ARM32_WORD);
		break;
	case 7:
		access_near(a, half, 1);
		break;
	case 8:
		access_near(a, half, 2);
		break;
	case 9:
		access_from(a, half, ARM32_STACK);
		break;
	case 10:
		arm32_data_immediate(a, address, (half & 0xff) * ARM32_WORD);
		break;
	case 11:
		miscellaneous(a, half);
		break;
	case 12:
		block(a, half);
		break;
	case 13:
		branch(a, half);
		break;
	default:
		arm32_jump(a,
		           (a->pc + (uint32_t)sign_extend(native_bits(half, 0, 11) << 1, 12)) | 1);
	}
}

/* The state has the next instruction's condition above a mask, whose lowest set bit ends it. */
static uint32_t advance_it(uint32_t state)
{
	return state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
}

unsigned thumb_step(struct native *n)
{
	uint32_t half = (uint32_t)span_uint(n->code, 0, 2);
	uint32_t it_state = n->carried & ARM32_IT_STATE;
	unsigned length = half >= FIRST_WIDE ? 4 : 2;

	if (n->code.size < length || n->address % 2)
		return 0;
	struct arm32 a = arm32_begin(n, true, length, it_state ? it_state >> 4 : ARM32_ALWAYS);

	n->carried = (n->carried & ~(uint32_t)ARM32_IT_STATE) | advance_it(it_state);
	if (length == 2)
		narrow(&a, half, !it_state);
	else
		arm32_thumb_wide(&a, half << 16 | (uint32_t)span_uint(n->code, 2, 2));
	return arm32_end(&a, length);
}
