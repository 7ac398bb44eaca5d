/* The ARM instruction set. The functions follow the tables of the ARMv7-A manual's chapter A5. */
#include "base/reader.h"
#include "code/cpu/arm/memory.h"
#include "code/cpu/arm/vector/vector.h"

static unsigned reg_at(uint32_t word, unsigned low)
{
	return native_bits(word, low, 4);
}

static struct arm32_shifted shifted_of(uint32_t word)
{
	return (struct arm32_shifted){ reg_at(word, 0), native_bits(word, 5, 2),
		                       native_bits(word, 7, 5) };
}

static struct arm32_data data_of(uint32_t word)
{
	return (struct arm32_data){ native_bits(word, 21, 4), reg_at(word, 12), reg_at(word, 16),
		                    arm32_bit(word, 20) };
}

static struct arm32_product product_of(uint32_t word, bool has_addend)
{
	return (struct arm32_product){ reg_at(word, 16), reg_at(word, 0), reg_at(word, 8),
		                       has_addend ? reg_at(word, 12) : ARM32_NO_REGISTER };
}

static struct arm32_access access_of(uint32_t word, unsigned size)
{
	return (struct arm32_access){
		.size = size,
		.is_load = arm32_bit(word, 20),
		.first = reg_at(word, 12),
		.second = reg_at(word, 12) + 1,
		.base = reg_at(word, 16),
		.subtracts = !arm32_bit(word, 23),
		.is_post_indexed = !arm32_bit(word, 24),
		.writes_back = arm32_bit(word, 21),
	};
}

static void multiply(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 21, 3);
	bool sets_flags = arm32_bit(word, 20);
	struct arm32_product p = product_of(word, kind != 0);

	if (kind < 2 || kind == 3)
		arm32_multiply(a, p, kind == 3, sets_flags);
	else if (kind == 2)
		arm32_multiply_long(a, p, ARM32_LONG_HALVES_ADDED, false);
	else
		arm32_multiply_long(a, p, kind & 1 ? ARM32_LONG_ADDED : ARM32_LONG_ALONE, kind & 2);
	if (sets_flags && kind >= 2)
		arm32_write_flags(a, emit_unknown(a->e, IR_FLAGS_SIZE), 0);
}

static void multiply_halves(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 21, 2);
	enum arm32_part of_n = arm32_bit(word, 5);
	enum arm32_part of_m = arm32_bit(word, 6);

	if (kind == 1)
		arm32_multiply_halves(a, product_of(word, !arm32_bit(word, 5)), ARM32_WHOLE, of_m,
		                      false);
	else
		arm32_multiply_halves(a, product_of(word, kind != 3), of_n, of_m, kind == 2);
}

static void exclusive(struct arm32 *a, uint32_t word)
{
	static const uint8_t sizes[] = { 4, 8, 1, 2 };
	bool is_load = arm32_bit(word, 20);
	unsigned first = reg_at(word, is_load ? 12 : 0);
	struct arm32_access access = {
		.size = sizes[native_bits(word, 21, 2)],
		.is_load = is_load,
		.first = first,
		.second = first + 1,
		.base = reg_at(word, 16),
	};

	a->is_none |= !arm32_bit(word, 23);
	arm32_exclusive(a, &access, reg_at(word, 12));
}

static void access_halves_and_pairs(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 5, 2);
	struct arm32_access access = access_of(word, 2);

	if (kind != 1 && access.is_load) {
		access.size = kind - 1;
		access.is_signed = true;
	} else if (kind != 1) {
		access.size = 8;
		access.is_load = kind == 2;
	}
	access.has_index = !arm32_bit(word, 22);
	access.index.reg = reg_at(word, 0);
	access.immediate = native_bits(word, 8, 4) << 4 | native_bits(word, 0, 4);
	arm32_access(a, &access);
}

static void access_words_and_bytes(struct arm32 *a, uint32_t word)
{
	struct arm32_access access = access_of(word, arm32_bit(word, 22) ? 1 : ARM32_WORD);

	access.has_index = arm32_bit(word, 25);
	access.index = shifted_of(word);
	access.immediate = native_bits(word, 0, 12);
	arm32_access(a, &access);
}

static void miscellaneous(struct arm32 *a, uint32_t word)
{
	if ((word & 0x0ffffff0) == 0x012fff10)
		arm32_jump_register(a, reg_at(word, 0));
	else if ((word & 0x0ffffff0) == 0x012fff30)
		arm32_call_register(a, reg_at(word, 0));
	else if ((word & 0x0fff0ff0) == 0x016f0f10)
		arm32_unary(a, ARM32_CLZ, reg_at(word, 12), reg_at(word, 0));
	else if ((word & 0x0ff000f0) == 0x01200070) /* bkpt */
		arm32_trap(a);
	else if ((word & 0x0fff0fff) == 0x010f0000 || (word & 0x0f900ff0) == 0x01000050)
		arm32_write_unknown(a, reg_at(word, 12)); /* mrs, and saturating sums */
	else if ((word & 0x0ff3fff0) == 0x0120f000)       /* msr */
		arm32_write_flags(a, emit_unknown(a->e, IR_FLAGS_SIZE), 0);
	else
		a->is_none = true;
}

/* A comparison that would set no flags encodes something else. */
static bool is_data_processing(uint32_t word)
{
	return (word & 0x01900000) != 0x01000000;
}

static void with_registers(struct arm32 *a, uint32_t word)
{
	struct arm32_shifted m = shifted_of(word);

	if ((word & 0x90) == 0x90) {
		if (native_bits(word, 5, 2))
			access_halves_and_pairs(a, word);
		else if (arm32_bit(word, 24))
			exclusive(a, word);
		else
			multiply(a, word);
	} else if (!is_data_processing(word)) {
		if (arm32_bit(word, 7))
			multiply_halves(a, word);
		else
			miscellaneous(a, word);
	} else if (arm32_bit(word, 4)) {
		m.amount = reg_at(word, 8);
		arm32_data_shifted_by_register(a, data_of(word), m);
	} else {
		arm32_data_shifted(a, data_of(word), m);
	}
}

static void with_immediate(struct arm32 *a, uint32_t word)
{
	uint32_t half = native_bits(word, 16, 4) << 12 | native_bits(word, 0, 12);

	if (is_data_processing(word))
		arm32_data_immediate(a, data_of(word),
		                     arm32_rotated(word & 0xff, 2 * native_bits(word, 8, 4)));
	else if (native_bits(word, 21, 2) == 0)
		arm32_write(a, reg_at(word, 12), arm32_constant(a, half));
	else if (native_bits(word, 21, 2) == 2)
		arm32_move_top(a, reg_at(word, 12), half);
	else if (native_bits(word, 16, 7) != 0x20) /* msr, unless it is a hint */
		arm32_write_flags(a, emit_unknown(a->e, IR_FLAGS_SIZE), 0);
}

static void pack_and_extend(struct arm32 *a, uint32_t word)
{
	static const uint8_t extensions[] = { ARM32_TWO_BYTES, 0, ARM32_BYTE, ARM32_HALF };
	unsigned kind = native_bits(word, 20, 2);
	bool is_unsigned = arm32_bit(word, 22);
	unsigned d = reg_at(word, 12);
	unsigned n = reg_at(word, 16);
	unsigned m = reg_at(word, 0);

	if (!arm32_bit(word, 5) && kind >= 2)
		arm32_saturate(a, !is_unsigned, d, shifted_of(word), native_bits(word, 16, 5));
	else if (!arm32_bit(word, 5) && kind == 0 && !is_unsigned)
		arm32_pack(a, d, n, shifted_of(word));
	else if (native_bits(word, 5, 3) == 3 && kind != 1)
		arm32_extend(a, extensions[kind], !is_unsigned, d, n, m, native_bits(word, 10, 2));
	else if (native_bits(word, 5, 2) == 1 && kind == 3)
		arm32_unary(a, is_unsigned << 1 | arm32_bit(word, 7), d, m);
	else /* sel, and saturated halves */
		arm32_write_unknown(a, d);
}

static void multiply_signed(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 20, 3);
	struct arm32_product p = product_of(word, reg_at(word, 12) != ARM32_PC);

	if (kind == 1 || kind == 3) {
		arm32_divide(a, p, kind == 1);
	} else if (kind == 5) {
		arm32_multiply_high(a, p, arm32_bit(word, 7), arm32_bit(word, 5));
	} else { /* two products at once */
		arm32_write_unknown(a, p.d);
		if (kind == 4)
			arm32_write_unknown(a, p.addend);
	}
}

static void media(struct arm32 *a, uint32_t word)
{
	unsigned d = reg_at(word, 12);
	unsigned low = native_bits(word, 7, 5);
	unsigned high = native_bits(word, 16, 5);

	if (native_bits(word, 23, 2) == 0) /* parallel sums */
		arm32_write_unknown(a, d);
	else if (native_bits(word, 23, 2) == 1)
		pack_and_extend(a, word);
	else if (native_bits(word, 23, 2) == 2)
		multiply_signed(a, word);
	else if ((word & 0x00200060) == 0x00200040)
		arm32_extract(a, !arm32_bit(word, 22), d, reg_at(word, 0), low, high + 1);
	else if ((word & 0x00600060) == 0x00400000)
		arm32_insert(a, d, reg_at(word, 0), low, high);
	else if ((word & 0x007000e0) == 0x007000e0) /* udf */
		arm32_trap(a);
	else if ((word & 0x007000e0) == 0) /* usad8 */
		arm32_write_unknown(a, reg_at(word, 16));
	else
		a->is_none = true;
}

static void block(struct arm32 *a, uint32_t word)
{
	a->is_none |= arm32_bit(word, 22); /* for the kernel */
	arm32_block(a, (struct arm32_block){
			       .is_load = arm32_bit(word, 20),
			       .base = reg_at(word, 16),
			       .registers = word & UINT16_MAX,
			       .descends = !arm32_bit(word, 23),
			       .steps_first = arm32_bit(word, 24),
			       .writes_back = arm32_bit(word, 21),
		       });
}

static uint32_t target_of(const struct arm32 *a, uint32_t word)
{
	return a->pc + (uint32_t)sign_extend(native_bits(word, 0, 24) << 2, 26);
}

static void unconditional(struct arm32 *a, uint32_t word)
{
	bool is_preload = (word & 0x0c30f000) == 0x0410f000;
	bool is_barrier = (word & 0x0fffff80) == 0x057ff000;

	if (native_bits(word, 25, 3) == 5)
		arm32_call(a, target_of(a, word) + 2 * arm32_bit(word, 24) + 1);
	else if (native_bits(word, 25, 3) == 1)
		arm32_neon_data(a, word);
	else if ((word & 0x0f100000) == 0x04000000)
		arm32_neon_memory(a, word);
	else
		a->is_none = !is_preload && !is_barrier;
}

static void conditional(struct arm32 *a, uint32_t word)
{
	switch (native_bits(word, 24, 4)) {
	case 0 ... 1:
		with_registers(a, word);
		break;
	case 2 ... 3:
		with_immediate(a, word);
		break;
	case 4 ... 7:
		if (arm32_bit(word, 25) && arm32_bit(word, 4))
			media(a, word);
		else
			access_words_and_bytes(a, word);
		break;
	case 8 ... 9:
		block(a, word);
		break;
	case 10:
		arm32_jump(a, target_of(a, word));
		break;
	case 11:
		arm32_call(a, target_of(a, word));
		break;
	case 12 ... 14:
		arm32_coprocessor(a, word);
		break;
	default:
		arm32_system_call(a);
	}
}

unsigned arm_step(struct native *n)
{
	uint32_t word = (uint32_t)span_uint(n->code, 0, ARM32_WORD);
	unsigned condition = word >> 28;

	if (n->code.size < ARM32_WORD || n->address % ARM32_WORD)
		return 0;
	struct arm32 a = arm32_begin(n, false, ARM32_WORD, condition);

	if (condition > ARM32_ALWAYS)
		unconditional(&a, word);
	else
		conditional(&a, word);
	return arm32_end(&a, ARM32_WORD);
}
