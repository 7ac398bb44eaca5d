/* Vector instructions with one source. Those that saturate or estimate are not known. */
#include "code/cpu/arm64/lanes.h"

enum {
	U = OPCODE_U,
	HIGH = 2 * U
}; /* the opcodes of reals also have bit 23, as HIGH */

/* These give one lane of the result, or IR_NONE for an instruction that is not known. */
typedef ir_ref lane_function(struct emitter *e, uint32_t word, unsigned index, unsigned size);

static bool each_lane(struct emitter *e, uint32_t word, lane_function *function, unsigned size,
                      unsigned first, unsigned count)
{
	struct lanes lanes = { .count = count };

	for (unsigned i = 0; i < count; i++) {
		lanes.values[i] = function(e, word, i, size);
		if (lanes.values[i] == IR_NONE)
			return false;
	}
	return arm64_set_lanes(e, word, first, &lanes);
}

static bool same_size(struct emitter *e, uint32_t word, lane_function *function, unsigned size)
{
	return each_lane(e, word, function, size, 0, lane_count(word, size));
}

/* For the next two, `size` is that of the narrow lanes. */
static bool narrow(struct emitter *e, uint32_t word, lane_function *function, unsigned size)
{
	return size < 8 && !is_scalar(word) &&
	       each_lane(e, word, function, size, is_full(word) ? 8 / size : 0, 8 / size);
}

static bool widen(struct emitter *e, uint32_t word, lane_function *function, unsigned size)
{
	return size < 8 && !is_scalar(word) && each_lane(e, word, function, size, 0, 8 / size);
}

static ir_ref get_narrow(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	return get_lane(e, field_n(word), index + (is_full(word) ? 8 / size : 0), size);
}

static ir_ref against_zero(struct emitter *e, enum lane_operation operation, ir_ref value,
                           bool is_zero_first)
{
	ir_ref zero = emit_constant(e, emit_size_of(e, value), 0);

	return arm64_lane(e, operation, true, is_zero_first ? zero : value,
	                  is_zero_first ? value : zero, IR_NONE);
}

static ir_ref integer_lane(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	enum {
		CLZ = U | 0x04,
		CMGT = 0x08,
		CMEQ,
		CMLT,
		ABS,
		CMGE = U | 0x08,
		CMLE,
		NEG = U | 0x0b
	};
	ir_ref value = get_lane(e, field_n(word), index, size);

	if (is_scalar(word) && size != 8)
		return IR_NONE;
	switch (unary_opcode(word)) {
	case CLZ:
		return size == 8 ? IR_NONE : emit_math(e, IR_LEADING_ZEROS, value, IR_NONE);
	case CMGT:
	case CMLT:
		return against_zero(e, LANE_GREATER, value, unary_opcode(word) == CMLT);
	case CMGE:
	case CMLE:
		return against_zero(e, LANE_GREATER_EQUAL, value, unary_opcode(word) == CMLE);
	case CMEQ:
		return against_zero(e, LANE_EQUAL, value, false);
	case ABS:
		return against_zero(e, LANE_DISTANCE, value, false);
	case NEG:
		return negated(e, value);
	default:
		return IR_NONE;
	}
}

static ir_ref real_lane(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	enum {
		FRINTN = 0x18,
		FRINTM,
		FCVTN,
		FCVTM,
		FCVTA,
		CVTF,
		FRINTA = U | 0x18,
		FRINTX,
		FCMGT = HIGH | 0x0c,
		FCMEQ,
		FCMLT,
		FABS,
		FRINTP = HIGH | 0x18,
		FRINTZ,
		FCVTP,
		FCVTZ,
		FCMGE = HIGH | U | 0x0c,
		FCMLE,
		FNEG = HIGH | U | 0x0f,
		FRINTI = HIGH | U | 0x19,
		FSQRT = HIGH | U | 0x1f,
	};
	static const uint8_t functions[] = {
		[FRINTN] = IR_ROUND_TO_EVEN, [FRINTM] = IR_FLOOR,
		[FCVTN] = IR_ROUND_TO_EVEN,  [FCVTM] = IR_FLOOR,
		[FCVTA] = IR_ROUND_AWAY,     [FRINTA] = IR_ROUND_AWAY,
		[FRINTX] = IR_ROUND_TO_EVEN, [FABS] = IR_ABSOLUTE,
		[FRINTP] = IR_CEILING,       [FRINTZ] = IR_TRUNCATE,
		[FCVTP] = IR_CEILING,        [FCVTZ] = IR_TRUNCATE,
		[FNEG] = IR_NEGATE,          [FRINTI] = IR_ROUND_TO_EVEN,
		[FSQRT] = IR_SQUARE_ROOT,
	};
	unsigned opcode = unary_opcode(word) | (bit_at(word, 23) ? HIGH : 0);
	ir_ref value = get_lane(e, field_n(word), index, size);

	switch (opcode) {
	case FCMGT:
	case FCMLT:
		return against_zero(e, LANE_REAL_GREATER, value, opcode == FCMLT);
	case FCMGE:
	case FCMLE:
		return against_zero(e, LANE_REAL_GREATER_EQUAL, value, opcode == FCMLE);
	case FCMEQ:
		return against_zero(e, LANE_REAL_EQUAL, value, false);
	case CVTF:
	case CVTF | U:
		return arm64_to_real(e, value, 0, size, !is_unsigned(word));
	case FCVTN ... FCVTA:
	case (FCVTN | U)...(FCVTA | U):
	case FCVTP ... FCVTZ:
	case (FCVTP | U)...(FCVTZ | U):
		return arm64_to_integer(e, value, functions[opcode & ~U], 0, size,
		                        !is_unsigned(word));
	case FRINTN ... FRINTM:
	case FRINTA ... FRINTX:
	case FRINTP ... FRINTZ:
	case FRINTI:
	case FABS:
	case FNEG:
	case FSQRT:
		return is_scalar(word) ? IR_NONE : emit_math(e, functions[opcode], value, IR_NONE);
	default:
		return IR_NONE;
	}
}

enum {
	REV64 = 0x00,
	REV16,
	SADDLP,
	CNT = 0x05,
	XTN = 0x12,
	TO_FLOATS = 0x16,
	TO_DOUBLES,
	REV32 = U | 0x00,
	UADDLP = U | 0x02,
	NOT = U | 0x05,
	SHLL = U | 0x13,
	FIRST_OF_REALS = 0x0c,
};

/* Those that move lanes or change their size. */
static ir_ref moved_lane(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	unsigned opcode = unary_opcode(word);
	unsigned part_size = 8U >> (2 * bit_at(word, 12) + is_unsigned(word));
	bool is_signed = !is_unsigned(word);
	ir_ref first;

	switch (opcode) {
	case XTN:
		return get_lane(e, field_n(word), 2 * index, size);
	case TO_FLOATS:
		return emit_convert(e, IR_REAL_TO_REAL, size,
		                    get_lane(e, field_n(word), index, 2 * size));
	case TO_DOUBLES:
		return emit_convert(e, IR_REAL_TO_REAL, 2 * size, get_narrow(e, word, index, size));
	case SHLL:
		return shifted_left(
			e, emit_resize(e, get_narrow(e, word, index, size), 2 * size, false),
			8 * size);
	case SADDLP:
	case UADDLP:
		first = emit_resize(e, get_lane(e, field_n(word), 2 * index, size), 2 * size,
		                    is_signed);
		return emit_binary(e, IR_ADD, first,
		                   emit_resize(e, get_lane(e, field_n(word), 2 * index + 1, size),
		                               2 * size, is_signed));
	default:
		return size < part_size
		               ? get_lane(e, field_n(word), index ^ (part_size / size - 1), size)
		               : IR_NONE;
	}
}

/* cnt, not and rbit */
static ir_ref bits_lane(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	ir_ref value = get_lane(e, field_n(word), index, size);

	if (size > 1)
		return inverted(e, value);
	return emit_math(e, is_unsigned(word) ? IR_REVERSE_BITS : IR_COUNT_ONES, value, IR_NONE);
}

bool arm64_vector_unary(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;
	unsigned size = integer_lane_size(word);

	if (native_bits(word, 17, 3))
		return false;
	switch (unary_opcode(word)) {
	case REV64:
	case REV32:
	case REV16:
		return !is_scalar(word) && same_size(e, word, moved_lane, size);
	case SADDLP:
	case UADDLP:
		return !is_scalar(word) && size < 8 &&
		       each_lane(e, word, moved_lane, size, 0, lane_count(word, size) / 2);
	case CNT:
		return !is_scalar(word) && size == 1 && same_size(e, word, bits_lane, 1);
	case NOT:
		return !is_scalar(word) && size <= 2 &&
		       same_size(e, word, bits_lane, size == 1 ? 4 : 1);
	case XTN:
		return narrow(e, word, moved_lane, size);
	case SHLL:
		return widen(e, word, moved_lane, size);
	case TO_FLOATS:
		return size == 2 && narrow(e, word, moved_lane, 4);
	case TO_DOUBLES:
		return size == 2 && widen(e, word, moved_lane, 4);
	default:
		if (native_bits(word, 12, 5) >= FIRST_OF_REALS)
			return same_size(e, word, real_lane, real_lane_size(word));
		return same_size(e, word, integer_lane, size);
	}
}

enum {
	SHR = 0x00,
	SRA = 0x02,
	SRI = 0x08,
	SHL = 0x0a,
	SHRN = 0x10,
	SHIFT_LONG = 0x14,
	FIXED_TO_REAL = 0x1c,
	REAL_TO_FIXED = 0x1f
};

/* Unlike IR_SHIFT_RIGHT, this can shift all bits out. */
static ir_ref shifted_out(struct emitter *e, ir_ref value, unsigned count, bool is_signed)
{
	unsigned size = emit_size_of(e, value);

	if (count < 8 * size)
		return shifted_right(e, value, count, is_signed);
	return is_signed ? shifted_right(e, value, count - 1, true) : emit_constant(e, size, 0);
}

static ir_ref shifted_lane(struct emitter *e, uint32_t word, unsigned index, unsigned size)
{
	unsigned opcode = native_bits(word, 11, 5);
	unsigned left = native_bits(word, 16, 7) - 8 * size;
	unsigned right = 8 * size - left;
	bool is_signed = !is_unsigned(word);

	if (opcode == SHIFT_LONG)
		return shifted_left(
			e, emit_resize(e, get_narrow(e, word, index, size), 2 * size, is_signed),
			left);
	if (opcode == SHRN)
		return emit_slice(
			e,
			shifted_right(e, get_lane(e, field_n(word), index, 2 * size), right, false),
			0, size);
	ir_ref value = get_lane(e, field_n(word), index, size);

	if (opcode == FIXED_TO_REAL)
		return arm64_to_real(e, value, right, size, is_signed);
	if (opcode == REAL_TO_FIXED)
		return arm64_to_integer(e, value, IR_TRUNCATE, right, size, is_signed);
	value = opcode == SHL ? shifted_left(e, value, left)
	                      : shifted_out(e, value, right, is_signed);
	if (opcode == SHR || (opcode == SHL && is_signed))
		return value;
	ir_ref old = get_lane(e, field_d(word), index, size);
	uint64_t low_bits = ((uint64_t)1 << left) - 1;

	if (opcode == SRA)
		return emit_binary(e, IR_ADD, old, value);
	return emit_binary(e, IR_OR,
	                   emit_with_number(e, IR_AND, old, opcode == SRI ? ~low_bits : low_bits),
	                   value);
}

/* Shifts by a constant, whose highest bit gives the size of the lanes. */
bool arm64_vector_shift(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;
	unsigned opcode = native_bits(word, 11, 5);
	unsigned size = 1U << (31 - __builtin_clz(native_bits(word, 19, 5)));

	if (size > 8 || (opcode == SRI && !is_unsigned(word)))
		return false;
	switch (opcode) {
	case SHR:
	case SRA:
	case SRI:
	case SHL:
		return (!is_scalar(word) || size == 8) && same_size(e, word, shifted_lane, size);
	case SHRN:
		return !is_unsigned(word) && narrow(e, word, shifted_lane, size);
	case SHIFT_LONG:
		return widen(e, word, shifted_lane, size);
	case FIXED_TO_REAL:
	case REAL_TO_FIXED:
		return size >= 4 && same_size(e, word, shifted_lane, size);
	default:
		return false;
	}
}
