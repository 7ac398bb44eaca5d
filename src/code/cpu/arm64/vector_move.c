/* Vector instructions that move lanes or fill them with a constant. */
#include "code/cpu/arm64/lanes.h"

/* dup, ins, smov and umov */
bool arm64_vector_copy(struct native *n, uint32_t word)
{
	enum {
		DUP_LANE,
		DUP_GENERAL,
		INS_GENERAL = 3,
		SMOV = 5,
		UMOV = 7
	};
	struct emitter *e = &n->e;
	unsigned opcode = native_bits(word, 11, 4);
	unsigned size = field_m(word) & -field_m(word);
	unsigned general_size = is_full(word) ? 8 : 4;

	if (word & 0x00c08000 || !size || size > 8)
		return false;
	unsigned index = field_m(word) / 2 / size;

	if (is_scalar(word)) {
		set_scalar(e, field_d(word), get_lane(e, field_n(word), index, size));
		return !bit_at(word, 29) && opcode == DUP_LANE;
	}
	if (bit_at(word, 29)) {
		set_lane(e, field_d(word), index, get_lane(e, field_n(word), opcode / size, size));
		return is_full(word);
	}
	switch (opcode) {
	case DUP_LANE:
		arm64_fill(e, field_d(word), vector_size(word),
		           get_lane(e, field_n(word), index, size));
		return lane_count(word, size);
	case DUP_GENERAL:
		arm64_fill(e, field_d(word), vector_size(word),
		           get_or_zero(e, field_n(word), size));
		return lane_count(word, size);
	case INS_GENERAL:
		set_lane(e, field_d(word), index, get_or_zero(e, field_n(word), size));
		return is_full(word);
	case SMOV:
		set_or_drop(e, field_d(word),
		            emit_resize(e, get_lane(e, field_n(word), index, size), general_size,
		                        true));
		return size < general_size;
	case UMOV:
		set_or_drop(e, field_d(word), get_lane(e, field_n(word), index, size));
		return is_full(word) == (size == 8);
	default:
		return false;
	}
}

/* Counts through the lanes of `n`, and on through those of `m`. */
static ir_ref lane_of_both(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	unsigned count = vector_size(word) / size;

	return get_lane(e, index < count ? field_n(word) : field_m(word), index % count, size);
}

/* ext, in the widest lanes that it keeps whole */
static bool extract(struct emitter *e, uint32_t word)
{
	unsigned offset = native_bits(word, 11, 4);
	unsigned size = 1U << __builtin_ctz(offset | 8);
	struct lanes lanes = { .count = vector_size(word) / size };

	if (native_bits(word, 22, 2) || bit_at(word, 15) || offset >= vector_size(word))
		return false;
	for (unsigned i = 0; i < lanes.count; i++)
		lanes.values[i] = lane_of_both(e, word, offset / size + i, size);
	return arm64_set_lanes(e, word, 0, &lanes);
}

/* uzp, trn and zip */
static bool interleave(struct emitter *e, uint32_t word)
{
	enum {
		RESERVED,
		UZP,
		TRN,
		ZIP
	};
	unsigned kind = native_bits(word, 12, 2);
	unsigned second = bit_at(word, 14);
	unsigned size = integer_lane_size(word);
	struct lanes lanes = { .count = lane_count(word, size) };

	for (unsigned i = 0; i < lanes.count; i++) {
		unsigned index = i % 2 * lanes.count;

		if (kind == UZP)
			index = 2 * i + second;
		else if (kind == TRN)
			index += i - i % 2 + second;
		else
			index += (second * lanes.count + i) / 2;
		lanes.values[i] = lane_of_both(e, word, index, size);
	}
	return kind != RESERVED && arm64_set_lanes(e, word, 0, &lanes);
}

/* tbl and tbx. The indexes are nearly always constants, and the choices then fold away. */
static bool look_up(struct emitter *e, uint32_t word)
{
	unsigned half_count = 2 * (native_bits(word, 13, 2) + 1);
	struct lanes lanes = { .count = vector_size(word) };

	for (unsigned i = 0; i < lanes.count; i++) {
		ir_ref index = get_lane(e, field_m(word), i, 1);
		ir_ref wanted = shifted_right(e, index, 3, false);
		ir_ref bit_offset = shifted_left(e, index, 3);
		ir_ref value = bit_at(word, 12) ? get_lane(e, field_d(word), i, 1)
		                                : emit_constant(e, 1, 0);

		for (unsigned half = 0; half < half_count; half++) {
			ir_ref bytes = get_lane(e, (field_n(word) + half / 2) % ARM64_VECTOR_COUNT,
			                        half % 2, 8);
			ir_ref byte = emit_slice(
				e, emit_binary(e, IR_SHIFT_RIGHT, bytes, bit_offset), 0, 1);

			value = emit_select(
				e, emit_compare(e, IR_EQUAL, wanted, emit_constant(e, 1, half)),
				byte, value);
		}
		lanes.values[i] = value;
	}
	return !native_bits(word, 22, 2) && arm64_set_lanes(e, word, 0, &lanes);
}

bool arm64_vector_permute(struct native *n, uint32_t word)
{
	if (is_scalar(word) || bit_at(word, 15))
		return false;
	if (bit_at(word, 29))
		return extract(&n->e, word);
	return bit_at(word, 11) ? interleave(&n->e, word) : look_up(&n->e, word);
}

/* Values of the `cmode` field, or the first of several. */
enum {
	WORDS = 0,
	HALF_WORDS = 8,
	WORDS_WITH_ONES = 12,
	BYTES = 14,
	REALS = 15
};

/* Four bytes of the constant. */
static uint32_t repeated_word(unsigned mode, uint32_t byte)
{
	if (mode < HALF_WORDS)
		return byte << 8 * (mode / 2);
	if (mode < WORDS_WITH_ONES)
		return (byte << 8 * (mode / 2 % 2)) * 0x10001;
	if (mode < BYTES)
		return ((byte + 1) << 8 * (1 + mode % 2)) - 1;
	return byte * 0x1010101;
}

static uint64_t byte_for_each_bit(unsigned bits)
{
	uint64_t number = 0;

	for (unsigned i = 0; i < 8; i++)
		number |= (uint64_t)(bit_at(bits, i) * 0xff) << 8 * i;
	return number;
}

/* movi, mvni, fmov, and orr and bic with a constant */
bool arm64_vector_immediate(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;
	unsigned mode = native_bits(word, 12, 4);
	unsigned byte = native_bits(word, 16, 3) << 5 | field_n(word);
	bool is_other =
		bit_at(word, 29); /* inverts, or in the last two modes has lanes of 8 bytes */
	ir_ref value;

	if (is_scalar(word) || bit_at(word, 11) || (mode == REALS && is_other && !is_full(word)))
		return false;
	if (mode == REALS)
		value = arm64_real_constant(e, byte, is_other ? 8 : 4);
	else if (mode == BYTES && is_other)
		value = emit_constant(e, 8, byte_for_each_bit(byte));
	else
		value = emit_constant(e, 4,
		                      repeated_word(mode, byte) ^ (is_other ? UINT32_MAX : 0));
	if (mode >= WORDS_WITH_ONES || mode % 2 == 0) {
		arm64_fill(e, field_d(word), vector_size(word), value);
		return true;
	}
	struct lanes lanes = { .count = lane_count(word, 4) };

	for (unsigned i = 0; i < lanes.count; i++)
		lanes.values[i] = emit_binary(e, is_other ? IR_AND : IR_OR,
		                              get_lane(e, field_d(word), i, 4), value);
	return arm64_set_lanes(e, word, 0, &lanes);
}
