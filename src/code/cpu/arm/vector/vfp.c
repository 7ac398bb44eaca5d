/* The coprocessors' instructions, which but for two are those of VFP. */
#include "code/cpu/arm/memory.h"
#include "code/cpu/arm/vector/vector.h"
#include "code/ir/evaluate.h"

static bool is_in_one_register(struct arm32 *a, unsigned place, unsigned size)
{
	a->is_none |= place >= ARM32_VECTOR_BYTES || place % ARM32_QUAD + size > ARM32_QUAD;
	return !a->is_none;
}

ir_ref arm32_read_vector(struct arm32 *a, unsigned place, unsigned size)
{
	is_in_one_register(a, place, size);
	return emit_get(a->e, ARM32_VECTORS + place / ARM32_QUAD, place % ARM32_QUAD, size);
}

void arm32_write_vector(struct arm32 *a, unsigned place, ir_ref value)
{
	if (is_in_one_register(a, place, emit_size_of(a->e, value)))
		arm32_set(a, ARM32_VECTORS + place / ARM32_QUAD, place % ARM32_QUAD, value);
}

void arm32_fill_vector(struct arm32 *a, unsigned place, unsigned bytes, ir_ref value)
{
	unsigned size = emit_size_of(a->e, value);

	is_in_one_register(a, place, bytes);
	for (unsigned at = 0; size && at < bytes; at += size)
		arm32_write_vector(a, place + at, value);
}

uint64_t arm32_real_immediate(unsigned bits, unsigned size)
{
	unsigned exponent = native_bits(bits, 4, 3) ^ 4;
	double real = (double)((16 + (bits & 15)) << exponent) / 128;

	return ir_bits_of(arm32_bit(bits, 7) ? -real : real, size);
}

static unsigned size_of(uint32_t word)
{
	return arm32_bit(word, 8) ? ARM32_DOUBLE : ARM32_WORD;
}

static void transfer(struct arm32 *a, uint32_t word, unsigned place, ir_ref base, uint32_t offset)
{
	unsigned size = size_of(word);

	if (arm32_bit(word, 20))
		arm32_write_vector(a, place, emit_load(a->e, base, arm32_offset(offset), size));
	else
		emit_store(a->e, base, arm32_offset(offset), arm32_read_vector(a, place, size));
}

static void load_or_store(struct arm32 *a, uint32_t word)
{
	unsigned size = size_of(word);
	unsigned place = arm32_place_d(word, size);
	unsigned reg = native_bits(word, 16, 4);
	uint32_t bytes = (word & 0xff) * ARM32_WORD;
	bool ascends = arm32_bit(word, 23);
	bool writes_back = arm32_bit(word, 21);
	bool is_single = arm32_bit(word, 24) && !writes_back;
	uint32_t offset = ascends ? bytes : -bytes;

	arm32_guard(a);
	if (is_single && reg == ARM32_PC && arm32_bit(word, 20)) {
		arm32_write_vector(a, place, native_literal(a->n, (a->pc & ~3U) + offset, size));
		return;
	}
	ir_ref base = arm32_read(a, reg);

	a->is_none |= reg == ARM32_PC;
	if (is_single) {
		transfer(a, word, place, base, offset);
		return;
	}
	a->is_none |= ascends == arm32_bit(word, 24) || bytes < size ||
	              place + bytes / size * size > 32 * size;
	for (unsigned at = 0; at + size <= bytes && !a->is_none; at += size)
		transfer(a, word, place + at, base, ascends ? at : offset + at);
	if (writes_back)
		arm32_write(a, reg, arm32_moved(a, base, offset));
}

static void move_two_words(struct arm32 *a, uint32_t word)
{
	unsigned place = arm32_place_m(word, size_of(word));

	a->is_none |= (word & 0xd0) != 0x10;
	for (unsigned i = 0; i < 2; i++, place += ARM32_WORD) {
		unsigned reg = native_bits(word, 12 + 4 * i, 4);

		if (arm32_bit(word, 20))
			arm32_write(a, reg, arm32_read_vector(a, place, ARM32_WORD));
		else
			arm32_write_vector(a, place, arm32_read(a, reg));
	}
}

static void move_lane(struct arm32 *a, uint32_t word, unsigned reg)
{
	unsigned offset = arm32_bit(word, 21) << 2 | native_bits(word, 5, 2);
	unsigned size = ARM32_WORD;

	if (arm32_bit(word, 22))
		size = 1;
	else if (arm32_bit(word, 5))
		size = 2;
	unsigned place = arm32_place_n(word, ARM32_DOUBLE) + offset / size * size;

	if (arm32_bit(word, 20))
		arm32_write(a, reg,
		            emit_resize(a->e, arm32_read_vector(a, place, size), ARM32_WORD,
		                        !arm32_bit(word, 23)));
	else
		arm32_write_vector(a, place, emit_slice(a->e, arm32_read(a, reg), 0, size));
}

static void duplicate(struct arm32 *a, uint32_t word, unsigned reg)
{
	unsigned size = ARM32_WORD >> (arm32_bit(word, 22) << 1 | arm32_bit(word, 5));

	a->is_none |= !size;
	arm32_guard(a);
	arm32_fill_vector(a, arm32_place_n(word, ARM32_DOUBLE),
	                  arm32_bit(word, 21) ? ARM32_QUAD : ARM32_DOUBLE,
	                  emit_slice(a->e, arm32_read(a, reg), 0, size));
}

static void move_status(struct arm32 *a, uint32_t word, unsigned reg)
{
	if (!arm32_bit(word, 20))
		arm32_set(a, ARM32_REAL_FLAGS, 0, emit_unknown(a->e, IR_FLAGS_SIZE));
	else if (reg == ARM32_PC)
		arm32_write_flags(a, emit_get(a->e, ARM32_REAL_FLAGS, 0, IR_FLAGS_SIZE), 0);
	else
		arm32_write_unknown(a, reg);
}

static void move_word(struct arm32 *a, uint32_t word)
{
	unsigned reg = native_bits(word, 12, 4);
	unsigned place = arm32_place_n(word, ARM32_WORD);
	bool is_to_core = arm32_bit(word, 20);

	if (arm32_bit(word, 8) && arm32_bit(word, 23) && !is_to_core)
		duplicate(a, word, reg);
	else if (arm32_bit(word, 8))
		move_lane(a, word, reg);
	else if (native_bits(word, 21, 3) == 7)
		move_status(a, word, reg);
	else if (native_bits(word, 21, 3))
		a->is_none = true;
	else if (is_to_core)
		arm32_write(a, reg, arm32_read_vector(a, place, ARM32_WORD));
	else
		arm32_write_vector(a, place, arm32_read(a, reg));
}

static ir_ref negate(struct arm32 *a, ir_ref value)
{
	return emit_math(a->e, IR_NEGATE, value, IR_NONE);
}

/* A fused product is rounded here before it is added, as in the source that it came from. */
static void arithmetic(struct arm32 *a, uint32_t word, unsigned kind)
{
	enum {
		MLA,
		NMLS,
		MUL,
		ADD,
		DIV,
		FNMS,
		FMA
	};
	unsigned size = size_of(word);
	unsigned d = arm32_place_d(word, size);
	bool is_negative = arm32_bit(word, 6);
	enum ir_code sum = is_negative ? IR_REAL_SUBTRACT : IR_REAL_ADD;

	arm32_guard(a);
	ir_ref x = arm32_read_vector(a, arm32_place_n(word, size), size);
	ir_ref y = arm32_read_vector(a, arm32_place_m(word, size), size);

	if (kind == ADD || kind == DIV) {
		arm32_write_vector(a, d,
		                   emit_binary(a->e, kind == ADD ? sum : IR_REAL_DIVIDE, x, y));
		return;
	}
	ir_ref result = emit_binary(a->e, IR_REAL_MULTIPLY, x, y);

	if (kind == MLA || kind == FMA) {
		result = emit_binary(a->e, sum, arm32_read_vector(a, d, size), result);
	} else {
		if (is_negative)
			result = negate(a, result);
		if (kind != MUL)
			result = emit_binary(a->e, IR_REAL_SUBTRACT, result,
			                     arm32_read_vector(a, d, size));
	}
	arm32_write_vector(a, d, result);
}

/* Between a real and a number with a binary point, in one register. */
static void convert_fixed(struct arm32 *a, uint32_t word)
{
	unsigned size = size_of(word);
	unsigned d = arm32_place_d(word, size);
	unsigned fixed_size = arm32_bit(word, 7) ? ARM32_WORD : 2;
	unsigned whole_bits = native_bits(word, 0, 4) << 1 | arm32_bit(word, 5);
	bool is_signed = !arm32_bit(word, 16);

	if (whole_bits > 8 * fixed_size || (arm32_bit(word, 18) && fixed_size == 2)) {
		arm32_write_vector(a, d, emit_unknown(a->e, size));
		return;
	}
	uint64_t scale = ir_bits_of((double)((uint64_t)1 << (8 * fixed_size - whole_bits)), size);
	ir_ref value;

	if (arm32_bit(word, 18)) {
		value = emit_with_number(a->e, IR_REAL_MULTIPLY, arm32_read_vector(a, d, size),
		                         scale);
		value = emit_convert(a->e, is_signed ? IR_REAL_TO_SIGNED : IR_REAL_TO_UNSIGNED,
		                     ARM32_WORD, value);
		value = emit_resize(a->e, value, size, is_signed);
	} else {
		value = emit_resize(a->e, arm32_read_vector(a, d, fixed_size), ARM32_WORD,
		                    is_signed);
		value = emit_convert(a->e, is_signed ? IR_SIGNED_TO_REAL : IR_UNSIGNED_TO_REAL,
		                     size, value);
		value = emit_with_number(a->e, IR_REAL_DIVIDE, value, scale);
	}
	arm32_write_vector(a, d, value);
}

static void convert(struct arm32 *a, uint32_t word, enum ir_conversion conversion, unsigned from,
                    unsigned to, bool rounds)
{
	arm32_guard(a);
	ir_ref value = arm32_read_vector(a, arm32_place_m(word, from), from);

	if (rounds)
		value = emit_math(a->e, IR_ROUND_TO_EVEN, value, IR_NONE);
	arm32_write_vector(a, arm32_place_d(word, to), emit_convert(a->e, conversion, to, value));
}

static void with_one_operand(struct arm32 *a, uint32_t word)
{
	unsigned kind = native_bits(word, 16, 4);
	unsigned size = size_of(word);
	unsigned d = arm32_place_d(word, size);
	unsigned m = arm32_place_m(word, size);
	bool is_variant = arm32_bit(word, 7);
	ir_ref value;

	switch (kind) {
	case 0:
		value = arm32_read_vector(a, m, size);
		arm32_write_vector(
			a, d, is_variant ? emit_math(a->e, IR_ABSOLUTE, value, IR_NONE) : value);
		break;
	case 1:
		value = arm32_read_vector(a, m, size);
		arm32_write_vector(
			a, d,
			emit_math(a->e, is_variant ? IR_SQUARE_ROOT : IR_NEGATE, value, IR_NONE));
		break;
	case 2 ... 3: /* to and from half precision */
		a->is_none |= size != ARM32_WORD;
		arm32_write_vector(a, d, emit_unknown(a->e, size));
		break;
	case 4 ... 5:
		value = kind == 5 ? emit_constant(a->e, size, 0) : arm32_read_vector(a, m, size);
		arm32_set(a, ARM32_REAL_FLAGS, 0,
		          emit_flags(a->e, IR_FLAGS_REAL, arm32_read_vector(a, d, size), value));
		break;
	case 7:
		a->is_none |= !is_variant;
		convert(a, word, IR_REAL_TO_REAL, size, ARM32_WORD + ARM32_DOUBLE - size, false);
		break;
	case 8:
		convert(a, word, is_variant ? IR_SIGNED_TO_REAL : IR_UNSIGNED_TO_REAL, ARM32_WORD,
		        size, false);
		break;
	case 12 ... 13:
		convert(a, word, kind == 13 ? IR_REAL_TO_SIGNED : IR_REAL_TO_UNSIGNED, size,
		        ARM32_WORD, !is_variant);
		break;
	case 10 ... 11:
	case 14 ... 15:
		convert_fixed(a, word);
		break;
	default:
		a->is_none = true;
	}
}

static void data_processing(struct arm32 *a, uint32_t word)
{
	unsigned kind = arm32_bit(word, 23) << 2 | native_bits(word, 20, 2);
	unsigned size = size_of(word);
	unsigned immediate = native_bits(word, 16, 4) << 4 | native_bits(word, 0, 4);

	if (kind != 7)
		arithmetic(a, word, kind);
	else if (arm32_bit(word, 6))
		with_one_operand(a, word);
	else
		arm32_write_vector(
			a, arm32_place_d(word, size),
			emit_constant(a->e, size, arm32_real_immediate(immediate, size)));
}

/* Programs use the system's coprocessor for the thread pointer, and for ARMv6's barriers. */
static void system_register(struct arm32 *a, uint32_t word)
{
	if ((word & 0x0f100f10) == 0x0e100f10)
		arm32_write_unknown(a, native_bits(word, 12, 4));
	else
		a->is_none = (word & 0x0fff0f10) != 0x0e070f10;
}

void arm32_coprocessor(struct arm32 *a, uint32_t word)
{
	if (native_bits(word, 9, 3) != 5)
		system_register(a, word);
	else if (arm32_bit(word, 25) && arm32_bit(word, 4))
		move_word(a, word);
	else if (arm32_bit(word, 25))
		data_processing(a, word);
	else if (native_bits(word, 21, 4) == 2)
		move_two_words(a, word);
	else
		load_or_store(a, word);
}
