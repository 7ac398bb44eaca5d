/* What the vector instructions share. Each is a plain operation, done for every lane. */
#pragma once

#include "code/cpu/arm64/instruction.h"

enum {
	ARM64_VECTOR_COUNT = 32
};

arm64_group arm64_vector_across, arm64_vector_by_element, arm64_vector_copy, arm64_vector_different,
	arm64_vector_immediate, arm64_vector_permute, arm64_vector_same, arm64_vector_shift,
	arm64_vector_unary;

/* Of `a` and `b`. A comparison gives all ones or zeros. */
enum lane_operation {
	LANE_NONE,
	LANE_ADD,
	LANE_SUBTRACT,
	LANE_MULTIPLY,
	LANE_AND,
	LANE_OR,
	LANE_XOR,
	LANE_CLEAR,
	LANE_OR_NOT,
	LANE_MAXIMUM,
	LANE_MINIMUM,
	LANE_DISTANCE,
	LANE_SHIFT, /* to the left, or by a negative count to the right */
	LANE_GREATER,
	LANE_GREATER_EQUAL,
	LANE_EQUAL,
	LANE_SHARES_BITS,

	LANE_REAL_ADD,
	LANE_REAL_SUBTRACT,
	LANE_REAL_MULTIPLY,
	LANE_REAL_DIVIDE,
	LANE_REAL_MAXIMUM,
	LANE_REAL_MINIMUM,
	LANE_REAL_MAXIMUM_NUMBER,
	LANE_REAL_MINIMUM_NUMBER,
	LANE_REAL_DISTANCE,
	LANE_REAL_GREATER,
	LANE_REAL_GREATER_EQUAL,
	LANE_REAL_EQUAL,
	LANE_REAL_LARGER, /* these two compare the absolute values */
	LANE_REAL_LARGER_EQUAL,

	/* These also read the `old` lane of the destination. */
	LANE_ADD_PRODUCT,
	LANE_SUBTRACT_PRODUCT,
	LANE_ADD_DISTANCE,
	LANE_REAL_ADD_PRODUCT, /* rounds twice, as the source does, where the CPU rounds once */
	LANE_REAL_SUBTRACT_PRODUCT,
	LANE_CHOOSE_BY_OLD,
	LANE_INSERT_IF_SET,
	LANE_INSERT_IF_CLEAR,
};

ir_ref arm64_lane(struct emitter *e, enum lane_operation operation, bool is_signed, ir_ref a,
                  ir_ref b, ir_ref old);

/* An instruction reads all of its lanes before it writes any, since its registers may be the same.
 */
struct lanes {
	unsigned count;
	ir_ref values[IR_REGISTER_SIZE];
};

/* Writes register `d` from lane `first` on, and zeroes the rest above. False for no lanes. */
bool arm64_set_lanes(struct emitter *e, uint32_t word, unsigned first, const struct lanes *lanes);
/* Writes `value` to each lane of the first `width` bytes, and zeroes the rest. */
void arm64_fill(struct emitter *e, unsigned vector, unsigned width, ir_ref value);

/* `rounding` is an ir_math. The real has `fraction_bits` of the integer after its point. */
ir_ref arm64_to_integer(struct emitter *e, ir_ref real, enum ir_math rounding,
                        unsigned fraction_bits, unsigned size, bool is_signed);
ir_ref arm64_to_real(struct emitter *e, ir_ref integer, unsigned fraction_bits, unsigned size,
                     bool is_signed);
/* The real that the 8 bits of an fmov stand for. */
ir_ref arm64_real_constant(struct emitter *e, unsigned bits, unsigned size);

static inline bool is_scalar(uint32_t word)
{
	return bit_at(word, 28);
}

static inline bool is_unsigned(uint32_t word)
{
	return bit_at(word, 29);
}

enum {
	OPCODE_U = 0x20
};

/* Of an instruction with one source, together with its U bit. */
static inline unsigned unary_opcode(uint32_t word)
{
	return native_bits(word, 12, 5) | (is_unsigned(word) ? OPCODE_U : 0);
}

/* The Q bit. Where lanes change size, it chooses the upper half for the narrow ones. */
static inline bool is_full(uint32_t word)
{
	return bit_at(word, 30);
}

static inline unsigned vector_size(uint32_t word)
{
	return is_full(word) ? IR_REGISTER_SIZE : 8;
}

static inline unsigned integer_lane_size(uint32_t word)
{
	return 1U << native_bits(word, 22, 2);
}

static inline unsigned real_lane_size(uint32_t word)
{
	return bit_at(word, 22) ? 8 : 4;
}

/* 0 for a vector of one lane, which no instruction has. */
static inline unsigned lane_count(uint32_t word, unsigned size)
{
	if (is_scalar(word))
		return 1;
	return size < vector_size(word) ? vector_size(word) / size : 0;
}
