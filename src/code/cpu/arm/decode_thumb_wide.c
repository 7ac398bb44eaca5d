/* The functions follow the tables of the ARMv7-A manual's section A6.3. */
#include "code/cpu/arm/decode_thumb_wide.h"

#include "base/reader.h"
#include "code/cpu/arm/memory.h"
#include "code/cpu/arm/vector/vector.h"

static unsigned reg_at(uint32_t word, unsigned low)
{
	return native_bits(word, low, 4);
}

static unsigned shift_amount(uint32_t word)
{
	return native_bits(word, 12, 3) << 2 | native_bits(word, 6, 2);
}

static uint32_t twelve_bits(uint32_t word)
{
	return arm32_bit(word, 26) << 11 | native_bits(word, 12, 3) << 8 | (word & 0xff);
}

static void block(struct arm32 *a, uint32_t word)
{
	bool descends = arm32_bit(word, 24);

	a->is_none |= descends == arm32_bit(word, 23); /* for the kernel */
	arm32_block(a, (struct arm32_block){
			       .is_load = arm32_bit(word, 20),
			       .base = reg_at(word, 16),
			       .registers = word & UINT16_MAX,
			       .descends = descends,
			       .steps_first = descends,
			       .writes_back = arm32_bit(word, 21),
		       });
}

static void pair_or_exclusive(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 4, 4);
	struct arm32_access access = {
		.size = 8,
		.is_load = arm32_bit(word, 20),
		.first = reg_at(word, 12),
		.second = reg_at(word, 8),
		.base = reg_at(word, 16),
		.immediate = (word & 0xff) * ARM32_WORD,
	};

	if (arm32_bit(word, 24) || arm32_bit(word, 21)) {
		access.subtracts = !arm32_bit(word, 23);
		access.is_post_indexed = !arm32_bit(word, 24);
		access.writes_back = arm32_bit(word, 21);
		arm32_access(a, &access);
	} else if (!arm32_bit(word, 23)) {
		access.size = ARM32_WORD;
		arm32_exclusive(a, &access, reg_at(word, 8));
	} else if (kind < 2 && access.is_load) {
		arm32_table_jump(a, access.base, reg_at(word, 0), kind + 1);
	} else if (kind == 4 || kind == 5 || kind == 7) {
		access.size = 1U << (kind - 4);
		access.immediate = 0;
		arm32_exclusive(a, &access, reg_at(word, 0));
	} else {
		a->is_none = true;
	}
}

/* pc as the result makes a comparison, and as the first operand a move. */
static bool data_of(struct arm32 *a, uint32_t word, struct arm32_data *ret)
{
	static const struct {
		bool exists;
		uint8_t usual, without_result, without_operand;
	} opcodes[16] = {
		[0] = { true, ARM32_AND, ARM32_TST, ARM32_AND },
		[1] = { true, ARM32_BIC, ARM32_BIC, ARM32_BIC },
		[2] = { true, ARM32_ORR, ARM32_ORR, ARM32_MOV },
		[3] = { true, ARM32_ORN, ARM32_ORN, ARM32_MVN },
		[4] = { true, ARM32_EOR, ARM32_TEQ, ARM32_EOR },
		[8] = { true, ARM32_ADD, ARM32_CMN, ARM32_ADD },
		[10] = { true, ARM32_ADC, ARM32_ADC, ARM32_ADC },
		[11] = { true, ARM32_SBC, ARM32_SBC, ARM32_SBC },
		[13] = { true, ARM32_SUB, ARM32_CMP, ARM32_SUB },
		[14] = { true, ARM32_RSB, ARM32_RSB, ARM32_RSB },
	};
	unsigned row = native_bits(word, 21, 4);

	*ret = (struct arm32_data){ opcodes[row].usual, reg_at(word, 8), reg_at(word, 16),
		                    arm32_bit(word, 20) };
	if (ret->d == ARM32_PC)
		ret->opcode = opcodes[row].without_result;
	else if (ret->n == ARM32_PC)
		ret->opcode = opcodes[row].without_operand;
	a->is_none |= !opcodes[row].exists || (ret->d == ARM32_PC && !ret->sets_flags);
	a->is_none |= ret->n == ARM32_PC && ret->opcode == opcodes[row].usual;
	return !a->is_none;
}

static void with_shifted(struct arm32 *a, uint32_t word)
{
	struct arm32_shifted m = { reg_at(word, 0), native_bits(word, 4, 2), shift_amount(word) };
	struct arm32_data data;

	if ((word & 0x01f00010) == 0x00c00000)
		arm32_pack(a, reg_at(word, 8), reg_at(word, 16), m);
	else if (data_of(a, word, &data))
		arm32_data_shifted(a, data, m);
}

static void with_modified_immediate(struct arm32 *a, uint32_t word)
{
	static const uint32_t repeats[] = { 1, 0x00010001, 0x01000100, 0x01010101 };
	uint32_t bits = twelve_bits(word);
	struct arm32_data data;

	if (!data_of(a, word, &data))
		return;
	if (bits >> 8 < ARRAY_SIZE(repeats))
		arm32_data_immediate(a, data, (bits & 0xff) * repeats[bits >> 8]);
	else
		arm32_data_immediate(a, data, arm32_rotated((bits & 0x7f) | 0x80, bits >> 7));
}

static void with_plain_immediate(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 20, 5);
	unsigned d = reg_at(word, 8);
	unsigned n = reg_at(word, 16);
	unsigned last = native_bits(word, 0, 5);
	struct arm32_shifted source = { n, native_bits(word, 20, 2), shift_amount(word) };

	switch (d == ARM32_PC ? 1 : kind) {
	case 0:
	case 10:
		arm32_data_immediate(
			a, (struct arm32_data){ kind ? ARM32_SUB : ARM32_ADD, d, n, false },
			twelve_bits(word));
		break;
	case 4:
		arm32_write(a, d, arm32_constant(a, n << 12 | twelve_bits(word)));
		break;
	case 12:
		arm32_move_top(a, d, n << 12 | twelve_bits(word));
		break;
	case 16:
	case 18:
	case 24:
	case 26:
		if (source.shift == ARM32_ASR && !source.amount) /* of two halves */
			arm32_write_unknown(a, d);
		else
			arm32_saturate(a, kind < 24, d, source, last);
		break;
	case 20:
	case 28:
		arm32_extract(a, kind == 20, d, n, source.amount, last + 1);
		break;
	case 22:
		arm32_insert(a, d, n, source.amount, last);
		break;
	default:
		a->is_none = true;
	}
}

static void system_control(struct arm32 *a, uint32_t word)
{
	bool is_hint = (word & 0xfffff700) == 0xf3af8000;
	bool is_barrier = (word & 0xffffff80) == 0xf3bf8f00;

	if ((word & 0xfff0f000) == 0xf7f0a000) /* udf */
		arm32_trap(a);
	else if ((word & 0xfffff0ff) == 0xf3ef8000) /* mrs */
		arm32_write_unknown(a, reg_at(word, 8));
	else if ((word & 0xfff0f3ff) == 0xf3808000) /* msr */
		arm32_write_flags(a, emit_unknown(a->e, IR_FLAGS_SIZE), 0);
	else
		a->is_none = !is_hint && !is_barrier;
}

static void branch(struct arm32 *a, uint32_t word)
{
	uint32_t sign = arm32_bit(word, 26);
	uint32_t first = arm32_bit(word, 13);
	uint32_t second = arm32_bit(word, 11);
	uint32_t low = native_bits(word, 0, 11) << 1;
	uint32_t far =
		(uint32_t)sign_extend(sign << 24 | (first == sign) << 23 | (second == sign) << 22 |
	                                      native_bits(word, 16, 10) << 12 | low,
	                              25);
	uint32_t near = (uint32_t)sign_extend(
		sign << 20 | second << 19 | first << 18 | native_bits(word, 16, 6) << 12 | low, 21);
	bool links = arm32_bit(word, 14);
	bool stays_thumb = arm32_bit(word, 12);

	if (links && stays_thumb) {
		arm32_call(a, (a->pc + far) | 1);
	} else if (links && arm32_bit(word, 0)) {
		a->is_none = true;
	} else if (links) {
		arm32_call(a, (a->pc & ~3U) + far);
	} else if (stays_thumb) {
		arm32_jump(a, (a->pc + far) | 1);
	} else if (native_bits(word, 22, 4) < ARM32_ALWAYS) {
		a->condition = native_bits(word, 22, 4);
		arm32_jump(a, (a->pc + near) | 1);
	} else {
		system_control(a, word);
	}
}

static void access_single(struct arm32 *a, uint32_t word)
{
	struct arm32_access access = {
		.size = 1U << native_bits(word, 21, 2),
		.is_load = arm32_bit(word, 20),
		.is_signed = arm32_bit(word, 24),
		.first = reg_at(word, 12),
		.base = reg_at(word, 16),
		.immediate = native_bits(word, 0, 12),
	};

	if (access.base == ARM32_PC || arm32_bit(word, 23)) {
		access.subtracts = !arm32_bit(word, 23);
		a->is_none |= access.base == ARM32_PC && !access.is_load;
	} else if (arm32_bit(word, 11)) {
		access.immediate = word & 0xff;
		access.is_post_indexed = !arm32_bit(word, 10);
		access.subtracts = !arm32_bit(word, 9);
		access.writes_back = arm32_bit(word, 8);
		a->is_none |= access.is_post_indexed && !access.writes_back;
		a->is_none |= access.first == ARM32_PC && !access.subtracts && !access.writes_back;
	} else {
		access.has_index = true;
		access.index = (struct arm32_shifted){ reg_at(word, 0), ARM32_LSL,
			                               native_bits(word, 4, 2) };
		a->is_none |= native_bits(word, 6, 5) != 0;
	}
	a->is_none |= access.size > (access.is_signed ? 2 : ARM32_WORD);
	bool is_preload = access.is_load && access.first == ARM32_PC && access.size < ARM32_WORD &&
	                  !access.writes_back;

	if (!is_preload)
		arm32_access(a, &access);
}

static void with_registers(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 20, 4);
	unsigned form = native_bits(word, 4, 4);
	unsigned d = reg_at(word, 8);
	unsigned n = reg_at(word, 16);
	unsigned m = reg_at(word, 0);

	if (reg_at(word, 12) != ARM32_PC || d == ARM32_PC)
		a->is_none = true;
	else if (kind < 8 && form == 0)
		arm32_data_shifted_by_register(a, (struct arm32_data){ ARM32_MOV, d, n, kind & 1 },
		                               (struct arm32_shifted){ n, kind / 2, m });
	else if (kind < 6 && form >= 8)
		arm32_extend(a, kind / 2, !(kind & 1), d, n, m, form & 3);
	else if (kind == 9 && form / 4 == 2)
		arm32_unary(a, form & 3, d, m);
	else if (kind == 11 && form == 8)
		arm32_unary(a, ARM32_CLZ, d, m);
	else /* parallel and saturating sums, and sel */
		arm32_write_unknown(a, d);
}

static void multiply(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 20, 3);
	unsigned addend = reg_at(word, 12);
	struct arm32_product p = { reg_at(word, 8), reg_at(word, 16), reg_at(word, 0),
		                   addend == ARM32_PC ? ARM32_NO_REGISTER : addend };
	bool is_variant = arm32_bit(word, 4);

	a->is_none |= native_bits(word, 6, 2) != 0;
	if (kind == 0)
		arm32_multiply(a, p, is_variant, false);
	else if (kind == 1)
		arm32_multiply_halves(a, p, arm32_bit(word, 5), is_variant, false);
	else if (kind == 3)
		arm32_multiply_halves(a, p, ARM32_WHOLE, is_variant, false);
	else if (kind == 5 || kind == 6)
		arm32_multiply_high(a, p, kind == 6, is_variant);
	else /* two products at once, and usad8 */
		arm32_write_unknown(a, p.d);
}

static void multiply_long(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 20, 3);
	unsigned form = native_bits(word, 4, 4);
	struct arm32_product p = { reg_at(word, 8), reg_at(word, 16), reg_at(word, 0),
		                   reg_at(word, 12) };

	if ((kind == 1 || kind == 3) && form == 15) {
		arm32_divide(a, p, kind == 1);
	} else if (kind % 2 == 0 && form == 0) {
		arm32_multiply_long(a, p, kind >= 4 ? ARM32_LONG_ADDED : ARM32_LONG_ALONE,
		                    !(kind & 2));
	} else if (kind == 6 && form == 6) {
		arm32_multiply_long(a, p, ARM32_LONG_HALVES_ADDED, false);
	} else if (kind == 4 && form / 4 == 2) {
		arm32_multiply_halves(a, p, arm32_bit(word, 5), arm32_bit(word, 4), true);
	} else { /* two products at once */
		arm32_write_unknown(a, p.d);
		arm32_write_unknown(a, p.addend);
	}
}

void arm32_thumb_wide(struct arm32 *a, uint32_t word)
{
	switch (word >> 24) {
	case 0xe8 ... 0xe9:
		if (arm32_bit(word, 22))
			pair_or_exclusive(a, word);
		else
			block(a, word);
		break;
	case 0xea ... 0xeb:
		with_shifted(a, word);
		break;
	case 0xec ... 0xee:
		arm32_coprocessor(a, word);
		break;
	case 0xef:
	case 0xff:
		arm32_neon_data(a, 0xf2000000 | arm32_bit(word, 28) << 24 | (word & 0xffffff));
		break;
	case 0xf0 ... 0xf7:
		if (arm32_bit(word, 15))
			branch(a, word);
		else if (arm32_bit(word, 25))
			with_plain_immediate(a, word);
		else
			with_modified_immediate(a, word);
		break;
	case 0xf8 ... 0xf9:
		if (arm32_bit(word, 24) && !arm32_bit(word, 20))
			arm32_neon_memory(a, 0xf4000000 | (word & 0xffffff));
		else
			access_single(a, word);
		break;
	case 0xfa:
		with_registers(a, word);
		break;
	case 0xfb:
		if (arm32_bit(word, 23))
			multiply_long(a, word);
		else
			multiply(a, word);
		break;
	default:
		a->is_none = true;
	}
}
