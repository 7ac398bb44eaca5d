/* Integer instructions with an immediate. */
#include "code/cpu/arm64/instruction.h"

enum {
	PAGE_BITS = 12
};

static uint64_t ones(unsigned count)
{
	return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* adr and adrp */
static bool address(struct native *n, uint32_t word)
{
	uint64_t offset = signed_bits(word, 5, 19) << 2 | native_bits(word, 29, 2);
	unsigned scale = bit_at(word, 31) ? PAGE_BITS : 0;
	uint64_t target = ((n->address >> scale) + offset) << scale;

	set_or_drop(&n->e, field_d(word),
	            emit(&n->e, IR_CONSTANT, 8, scale ? IR_PAGE : IR_FROM_PC, IR_NONE, IR_NONE,
	                 target));
	return true;
}

static bool add_or_subtract(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	uint64_t number = native_bits(word, 10, 12) << (bit_at(word, 22) ? 12 : 0);
	bool subtracts = bit_at(word, 30);
	ir_ref value = get_or_stack(e, field_n(word), size);

	if (bit_at(word, 29)) {
		ir_ref flags = subtracts ? emit_flags(e, IR_FLAGS_DIFFERENCE, value,
		                                      emit_constant(e, size, number))
		                         : arm64_flags_of_adding(e, value, number);

		emit_set(e, ARM64_FLAGS, 0, flags);
		if (field_d(word) == ARM64_ZERO)
			return true;
	}
	if (number)
		value = emit_with_number(e, subtracts ? IR_SUBTRACT : IR_ADD, value, number);
	set_or_stack(e, field_d(word), value);
	return true;
}

/* A rotated run of ones, repeated. 0 for fields that stand for none. */
static uint64_t logical_number(uint32_t word)
{
	unsigned run = native_bits(word, 10, 6);
	unsigned widths = (unsigned)bit_at(word, 22) << 6 | (~run & 0x3f);

	if (widths < 2)
		return 0;
	unsigned width = 1U << (31 - __builtin_clz(widths));
	unsigned rotation = native_bits(word, 16, 6) % width;
	uint64_t number = ones(run % width + 1);

	if (number == ones(width) || width > 8 * integer_size(word))
		return 0;
	number = (number >> rotation | number << (width - rotation) % width) & ones(width);
	for (; width < 64; width *= 2)
		number |= number << width;
	return number;
}

static bool logical(struct emitter *e, uint32_t word)
{
	static const uint8_t codes[] = { IR_AND, IR_OR, IR_XOR, IR_AND };
	enum ir_code code = codes[native_bits(word, 29, 2)];
	unsigned size = integer_size(word);
	uint64_t number = logical_number(word);
	ir_ref value;

	if (!number)
		return false;
	if (code == IR_OR && field_n(word) == ARM64_ZERO)
		value = emit_constant(e, size, number);
	else if (code == IR_AND && number == UINT32_MAX)
		value = emit_resize(e, get_or_zero(e, field_n(word), 4), size, false);
	else
		value = emit_with_number(e, code, get_or_zero(e, field_n(word), size), number);
	if (native_bits(word, 29, 2) == 3) {
		arm64_set_logical_flags(e, value);
		set_or_drop(e, field_d(word), value);
	} else {
		set_or_stack(e, field_d(word), value);
	}
	return true;
}

static bool move_wide(struct emitter *e, uint32_t word)
{
	enum {
		MOVN,
		RESERVED,
		MOVZ,
		MOVK
	};
	unsigned kind = native_bits(word, 29, 2);
	unsigned size = integer_size(word);
	unsigned shift = 16 * native_bits(word, 21, 2);
	uint64_t number = (uint64_t)native_bits(word, 5, 16) << shift;
	ir_ref value;

	if (kind == RESERVED || shift >= 8 * size)
		return false;
	if (kind == MOVK) {
		value = get_or_zero(e, field_d(word), size);
		value = emit_with_number(e, IR_AND, value, ~(ones(16) << shift));
		value = emit_with_number(e, IR_OR, value, number);
	} else {
		value = emit_constant(e, size, kind == MOVN ? ~number : number);
	}
	set_or_drop(e, field_d(word), value);
	return true;
}

/* `count` bits of register `n` from bit `low` on, extended. */
static ir_ref bit_field(struct emitter *e, uint32_t word, unsigned low, unsigned count,
                        bool is_signed)
{
	unsigned size = integer_size(word);

	if (!low && (count == 8 || count == 16 || count == 32))
		return emit_resize(e, get_or_zero(e, field_n(word), count / 8), size, is_signed);
	unsigned read_size = low + count <= 32 ? 4 : 8;
	unsigned above = 8 * read_size - low - count;
	ir_ref value = get_or_zero(e, field_n(word), read_size);

	if (is_signed || !above)
		value = shifted_right(e, shifted_left(e, value, above), above + low, is_signed);
	else
		value = emit_with_number(e, IR_AND, shifted_right(e, value, low, false),
		                         ones(count));
	return emit_resize(e, value, size, is_signed);
}

/* The shifts, the extensions, and moving a field of bits. */
static bool move_bits(struct emitter *e, uint32_t word)
{
	enum {
		SIGNED,
		INSERT,
		UNSIGNED,
		RESERVED
	};
	unsigned kind = native_bits(word, 29, 2);
	unsigned size = integer_size(word);
	unsigned rotation = native_bits(word, 16, 6);
	unsigned top = native_bits(word, 10, 6);
	bool moves_down = top >= rotation;
	unsigned from = moves_down ? rotation : 0;
	unsigned to = moves_down ? 0 : 8 * size - rotation;
	unsigned count = top + 1 - from;
	ir_ref value;

	if (kind == RESERVED || bit_at(word, 22) != (size == 8) || (rotation | top) >= 8 * size)
		return false;
	/* A plain shift to the left, unless only a 32-bit value is wanted. */
	if (to && to + count == 8 * size && count != 32)
		value = get_or_zero(e, field_n(word), size);
	else
		value = bit_field(e, word, from, count, kind == SIGNED);
	value = shifted_left(e, value, to);
	if (kind == INSERT) {
		ir_ref old = get_or_zero(e, field_d(word), size);

		value = emit_binary(e, IR_OR,
		                    emit_with_number(e, IR_AND, old, ~(ones(count) << to)), value);
	}
	set_or_drop(e, field_d(word), value);
	return true;
}

/* extr and ror */
static bool extract(struct emitter *e, uint32_t word)
{
	unsigned size = integer_size(word);
	unsigned count = native_bits(word, 10, 6);

	if (word & 0x60200000 || bit_at(word, 22) != (size == 8) || count >= 8 * size)
		return false;
	ir_ref value = shifted_right(e, get_or_zero(e, field_m(word), size), count, false);

	if (count)
		value = emit_binary(
			e, IR_OR, value,
			shifted_left(e, get_or_zero(e, field_n(word), size), 8 * size - count));
	set_or_drop(e, field_d(word), value);
	return true;
}

bool arm64_integer_immediate(struct native *n, uint32_t word)
{
	switch (native_bits(word, 23, 3)) {
	case 0:
	case 1:
		return address(n, word);
	case 2:
		return add_or_subtract(&n->e, word);
	case 4:
		return logical(&n->e, word);
	case 5:
		return move_wide(&n->e, word);
	case 6:
		return move_bits(&n->e, word);
	case 7:
		return extract(&n->e, word);
	default:
		return false;
	}
}
