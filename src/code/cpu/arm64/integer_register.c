/* Integer instructions whose operands are all registers. */
#include "code/cpu/arm64/instruction.h"

enum shift {
	LSL,
	LSR,
	ASR,
	ROR
};

enum {
	CARRY_SET = 2,
	CARRY_CLEAR = 3
}; /* conditions */

static ir_ref shifted_by(struct emitter *e, enum shift shift, ir_ref value, ir_ref count)
{
	if (shift == LSL)
		return emit_binary(e, IR_SHIFT_LEFT, value, count);
	if (shift == ASR)
		return emit_signed(e, IR_SHIFT_RIGHT, value, count);
	ir_ref down = emit_binary(e, IR_SHIFT_RIGHT, value, count);

	if (shift == LSR)
		return down;
	return emit_binary(e, IR_OR, down, emit_binary(e, IR_SHIFT_LEFT, value, negated(e, count)));
}

/* IR_NONE for a count that is too large. */
static ir_ref get_shifted(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	unsigned count = native_bits(word, 10, 6);
	ir_ref value = get_or_zero(e, field_m(word), size);

	if (count >= 8 * size)
		return IR_NONE;
	return count ? shifted_by(e, native_bits(word, 22, 2), value, emit_constant(e, 4, count))
	             : value;
}

static bool logical(struct emitter *e, uint32_t word)
{
	static const uint8_t codes[] = { IR_AND, IR_OR, IR_XOR, IR_AND };
	enum ir_code code = codes[native_bits(word, 29, 2)];
	ir_ref value = get_shifted(e, word);

	if (value == IR_NONE)
		return false;
	if (bit_at(word, 21))
		value = inverted(e, value);
	if (code == IR_AND || field_n(word) != ARM64_ZERO)
		value = emit_binary(e, code, get_or_zero(e, field_n(word), integer_size(word)),
		                    value);
	if (native_bits(word, 29, 2) == 3)
		arm64_set_logical_flags(e, value);
	set_or_drop(e, field_d(word), value);
	return true;
}

static ir_ref flags_of(struct emitter *e, uint32_t word, ir_ref a, ir_ref b)
{
	return emit_flags(e, bit_at(word, 30) ? IR_FLAGS_DIFFERENCE : IR_FLAGS_ARM_SUM, a, b);
}

static bool add_or_subtract(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	bool is_extended = bit_at(word, 21);
	bool sets_flags = bit_at(word, 29);
	unsigned scale = native_bits(word, 10, 3);
	unsigned shift = native_bits(word, 22, 2);

	if (is_extended ? shift || scale > 4 : shift == ROR)
		return false;
	ir_ref a = is_extended ? get_or_stack(e, field_n(word), size)
	                       : get_or_zero(e, field_n(word), size);
	ir_ref b = is_extended ? shifted_left(e, get_extended(e, word, size), scale)
	                       : get_shifted(e, word);

	if (b == IR_NONE)
		return false;
	if (sets_flags)
		emit_set(e, ARM64_FLAGS, 0, flags_of(e, word, a, b));
	if (field_d(word) != ARM64_ZERO || (is_extended && !sets_flags))
		set_or_stack(e, field_d(word),
		             emit_binary(e, bit_at(word, 30) ? IR_SUBTRACT : IR_ADD, a, b));
	return true;
}

/* adc and sbc */
static bool with_carry(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	bool subtracts = bit_at(word, 30);
	enum ir_code code = subtracts ? IR_SUBTRACT : IR_ADD;
	ir_ref a = get_or_zero(e, field_n(word), size);
	ir_ref b = get_or_zero(e, field_m(word), size);
	ir_ref carry =
		emit_resize(e, arm64_test(e, subtracts ? CARRY_CLEAR : CARRY_SET), size, false);

	if (bit_at(word, 29)) {
		/* Adding with a carry is subtracting the inverse with a borrow. */
		ir_ref subtrahend = subtracts ? b : inverted(e, b);
		ir_ref borrow = arm64_test(e, CARRY_CLEAR);

		emit_set(
			e, ARM64_FLAGS, 0,
			emit(e, IR_FLAGS, IR_FLAGS_SIZE, IR_FLAGS_BORROWED, a, subtrahend, borrow));
	}
	set_or_drop(e, field_d(word), emit_binary(e, code, emit_binary(e, code, a, b), carry));
	return !native_bits(word, 10, 6);
}

/* ccmp and ccmn */
static bool compare_if(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	ir_ref a = get_or_zero(e, field_n(word), size);
	ir_ref flags;

	if (!bit_at(word, 11))
		flags = flags_of(e, word, a, get_or_zero(e, field_m(word), size));
	else if (bit_at(word, 30))
		flags = flags_of(e, word, a, emit_constant(e, size, field_m(word)));
	else
		flags = arm64_flags_of_adding(e, a, field_m(word));
	arm64_set_flags_if(e, word, flags);
	return (word & 0x20000410) == 0x20000000;
}

/* csel, csinc, csinv and csneg */
static bool choose(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	unsigned condition = native_bits(word, 12, 4);
	bool inverts = bit_at(word, 30);
	bool increments = bit_at(word, 10);
	bool is_cset = field_n(word) == ARM64_ZERO && field_m(word) == ARM64_ZERO && increments &&
	               !inverts;
	ir_ref otherwise;

	if (word & 0x20000800)
		return false;
	if (is_cset && condition < ARM64_ALWAYS) {
		set_or_drop(e, field_d(word), arm64_test(e, condition ^ 1));
		return true;
	}
	if (field_m(word) == ARM64_ZERO)
		otherwise = emit_constant(e, size, (uint64_t)increments - inverts);
	else if (!inverts)
		otherwise = plus(e, get_or_zero(e, field_m(word), size), increments);
	else if (increments)
		otherwise = negated(e, get_or_zero(e, field_m(word), size));
	else
		otherwise = inverted(e, get_or_zero(e, field_m(word), size));
	ir_ref then = get_or_zero(e, field_n(word), size);

	set_or_drop(e, field_d(word), emit_select(e, arm64_test(e, condition), then, otherwise));
	return true;
}

/* Divisions, and shifts by a register */
static bool two_sources(struct emitter *e, uint32_t word)
{
	enum {
		UDIV = 2,
		SDIV,
		LSLV = 8,
		RORV = 11
	};
	unsigned opcode = native_bits(word, 10, 6);
	unsigned size = integer_size(word);
	ir_ref a = get_or_zero(e, field_n(word), size);
	ir_ref value;

	if (opcode == UDIV || opcode == SDIV)
		value = emit(e, IR_DIVIDE, size, opcode == SDIV, a,
		             get_or_zero(e, field_m(word), size), 0);
	else if (opcode >= LSLV && opcode <= RORV)
		value = shifted_by(e, opcode - LSLV, a, get_or_zero(e, field_m(word), 4));
	else
		return false;
	set_or_drop(e, field_d(word), value);
	return true;
}

static ir_ref bytes_reversed_in_parts(struct emitter *e, ir_ref value, unsigned part_size)
{
	ir_ref result = IR_NONE;

	for (unsigned offset = 0; offset < emit_size_of(e, value); offset += part_size) {
		ir_ref part = emit_math(e, IR_REVERSE_BYTES,
		                        emit_slice(e, value, offset, part_size), IR_NONE);

		result = offset ? emit_join(e, result, part) : part;
	}
	return result;
}

static bool is_pointer_authentication(uint32_t word)
{
	return (word & 0xffffe000) == 0xdac10000 || (word & 0xffffe3e0) == 0xdac123e0 ||
	       (word & 0xfffffbe0) == 0xdac143e0;
}

static bool one_source(struct emitter *e, uint32_t word)
{
	enum {
		RBIT,
		REV16,
		REV32,
		REV64,
		CLZ,
		CLS
	};
	unsigned opcode = native_bits(word, 10, 11);
	unsigned size = integer_size(word);

	if (opcode > CLS || (opcode == REV64 && size == 4))
		return is_pointer_authentication(word);
	ir_ref value = get_or_zero(e, field_n(word), size);

	if (opcode == RBIT) {
		value = emit_math(e, IR_REVERSE_BITS, value, IR_NONE);
	} else if (opcode == CLZ) {
		value = emit_math(e, IR_LEADING_ZEROS, value, IR_NONE);
	} else if (opcode == CLS) {
		value = emit_binary(e, IR_XOR, value, shifted_right(e, value, 8 * size - 1, true));
		value = plus(e, emit_math(e, IR_LEADING_ZEROS, value, IR_NONE), UINT64_MAX);
	} else {
		value = bytes_reversed_in_parts(e, value, 1U << opcode);
	}
	set_or_drop(e, field_d(word), value);
	return true;
}

static bool multiply(struct emitter *e, uint32_t word)
{
	enum {
		PLAIN,
		LONG,
		HIGH,
		RESERVED
	};
	unsigned kind = native_bits(word, 21, 2);
	unsigned size = integer_size(word);
	unsigned read_size = kind == LONG ? 4 : size;
	bool is_signed = !bit_at(word, 23);
	bool subtracts = bit_at(word, 15);

	if (native_bits(word, 29, 2) || kind == RESERVED ||
	    (kind == PLAIN ? !is_signed : size == 4) || (kind == HIGH && subtracts))
		return false;
	ir_ref a = emit_resize(e, get_or_zero(e, field_n(word), read_size), size, is_signed);
	ir_ref b = emit_resize(e, get_or_zero(e, field_m(word), read_size), size, is_signed);

	if (kind == HIGH) {
		set_or_drop(e, field_d(word), emit(e, IR_MULTIPLY_HIGH, size, is_signed, a, b, 0));
		return field_a(word) == ARM64_ZERO;
	}
	ir_ref value = emit_binary(e, IR_MULTIPLY, a, b);

	if (subtracts || field_a(word) != ARM64_ZERO)
		value = emit_binary(e, subtracts ? IR_SUBTRACT : IR_ADD,
		                    get_or_zero(e, field_a(word), size), value);
	set_or_drop(e, field_d(word), value);
	return true;
}

bool arm64_integer_register(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;

	if (!bit_at(word, 28))
		return bit_at(word, 24) ? add_or_subtract(e, word) : logical(e, word);
	if (bit_at(word, 24))
		return multiply(e, word);
	switch (native_bits(word, 21, 3)) {
	case 0:
		return with_carry(e, word);
	case 2:
		return compare_if(e, word);
	case 4:
		return choose(e, word);
	case 6:
		if (bit_at(word, 29))
			return false;
		return bit_at(word, 30) ? one_source(e, word) : two_sources(e, word);
	default:
		return false;
	}
}
