/* Instructions on one float or double. Those on half precision are not known. */
#include "code/cpu/arm64/lanes.h"

static ir_ref get_real(struct emitter *e, uint32_t word, unsigned vector)
{
	return get_lane(e, vector, 0, real_lane_size(word));
}

/* fmov between a general register and a lane */
static bool move(struct emitter *e, uint32_t word, unsigned index)
{
	if (bit_at(word, 16) && index)
		set_lane(e, field_d(word), index,
		         get_or_zero(e, field_n(word), integer_size(word)));
	else if (bit_at(word, 16))
		set_scalar(e, field_d(word), get_or_zero(e, field_n(word), integer_size(word)));
	else
		set_or_drop(e, field_d(word),
		            get_lane(e, field_n(word), index, integer_size(word)));
	return true;
}

static bool convert(struct emitter *e, uint32_t word)
{
	enum {
		TO_INTEGER,
		TO_REAL,
		TO_INTEGER_AWAY,
		MOVE
	};
	static const uint8_t roundings[] = { IR_ROUND_TO_EVEN, IR_CEILING, IR_FLOOR, IR_TRUNCATE };
	unsigned kind = native_bits(word, 17, 2);
	unsigned mode = native_bits(word, 19, 2);
	enum ir_math rounding = kind == TO_INTEGER_AWAY ? IR_ROUND_AWAY : roundings[mode];
	unsigned fraction_bits = bit_at(word, 21) ? 0 : 64 - native_bits(word, 10, 6);
	unsigned size = integer_size(word);
	bool is_signed = !bit_at(word, 16);

	if ((kind != TO_INTEGER && mode) || fraction_bits > 8 * size ||
	    (fraction_bits && kind != TO_REAL && rounding != IR_TRUNCATE))
		return false;
	if (kind == MOVE)
		return size == real_lane_size(word) && move(e, word, 0);
	if (kind == TO_REAL)
		set_scalar(e, field_d(word),
		           arm64_to_real(e, get_or_zero(e, field_n(word), size), fraction_bits,
		                         real_lane_size(word), is_signed));
	else
		set_or_drop(e, field_d(word),
		            arm64_to_integer(e, get_real(e, word, field_n(word)), rounding,
		                             fraction_bits, size, is_signed));
	return true;
}

/* These give the result, or IR_NONE for an instruction that is not known. */

static ir_ref one_source(struct emitter *e, uint32_t word)
{
	enum {
		FMOV,
		FABS,
		FNEG,
		FSQRT,
		TO_FLOAT,
		TO_DOUBLE,
		FRINTN = 8,
		FRINTP,
		FRINTM,
		FRINTZ,
		FRINTA,
		FRINTX = 14,
		FRINTI
	};
	/* Programs leave the CPU's mode of rounding at its default. */
	static const uint8_t functions[] = {
		[FABS] = IR_ABSOLUTE,        [FNEG] = IR_NEGATE,       [FSQRT] = IR_SQUARE_ROOT,
		[FRINTN] = IR_ROUND_TO_EVEN, [FRINTP] = IR_CEILING,    [FRINTM] = IR_FLOOR,
		[FRINTZ] = IR_TRUNCATE,      [FRINTA] = IR_ROUND_AWAY, [FRINTX] = IR_ROUND_TO_EVEN,
		[FRINTI] = IR_ROUND_TO_EVEN,
	};
	unsigned opcode = native_bits(word, 15, 6);
	unsigned size = opcode == TO_FLOAT ? 4 : 8;
	ir_ref value = get_real(e, word, field_n(word));

	switch (opcode) {
	case FMOV:
		return value;
	case TO_FLOAT:
	case TO_DOUBLE:
		return size == real_lane_size(word) ? IR_NONE
		                                    : emit_convert(e, IR_REAL_TO_REAL, size, value);
	case FABS ... FSQRT:
	case FRINTN ... FRINTA:
	case FRINTX ... FRINTI:
		return emit_math(e, functions[opcode], value, IR_NONE);
	default:
		return IR_NONE;
	}
}

static ir_ref two_sources(struct emitter *e, uint32_t word)
{
	enum {
		FNMUL = 8
	};
	static const uint8_t operations[] = {
		LANE_REAL_MULTIPLY,       LANE_REAL_DIVIDE,         LANE_REAL_ADD,
		LANE_REAL_SUBTRACT,       LANE_REAL_MAXIMUM,        LANE_REAL_MINIMUM,
		LANE_REAL_MAXIMUM_NUMBER, LANE_REAL_MINIMUM_NUMBER, [FNMUL] = LANE_REAL_MULTIPLY,
	};
	unsigned opcode = native_bits(word, 12, 4);

	if (opcode > FNMUL)
		return IR_NONE;
	ir_ref a = get_real(e, word, field_n(word));
	ir_ref value = arm64_lane(e, operations[opcode], false, a, get_real(e, word, field_m(word)),
	                          IR_NONE);

	return opcode == FNMUL ? emit_math(e, IR_NEGATE, value, IR_NONE) : value;
}

/* The CPU rounds once. This rounds the product too, as the source code does. */
static ir_ref multiply_add(struct emitter *e, uint32_t word)
{
	bool negates_addend = bit_at(word, 21);
	bool negates_product = bit_at(word, 15) != negates_addend;
	ir_ref a = get_real(e, word, field_n(word));
	ir_ref product = emit_binary(e, IR_REAL_MULTIPLY, a, get_real(e, word, field_m(word)));
	ir_ref addend = get_real(e, word, field_a(word));

	if (!negates_product)
		return emit_binary(e, negates_addend ? IR_REAL_SUBTRACT : IR_REAL_ADD, product,
		                   addend);
	if (negates_addend)
		addend = emit_math(e, IR_NEGATE, addend, IR_NONE);
	return emit_binary(e, IR_REAL_SUBTRACT, addend, product);
}

static ir_ref choose(struct emitter *e, uint32_t word)
{
	ir_ref condition = arm64_test(e, native_bits(word, 12, 4));
	ir_ref then = get_real(e, word, field_n(word));

	return emit_select(e, condition, then, get_real(e, word, field_m(word)));
}

static ir_ref result_of(struct emitter *e, uint32_t word)
{
	if (bit_at(word, 24))
		return multiply_add(e, word);
	if (bit_at(word, 11))
		return bit_at(word, 10) ? choose(e, word) : two_sources(e, word);
	if (native_bits(word, 5, 8) == 0x80)
		return arm64_real_constant(e, native_bits(word, 13, 8), real_lane_size(word));
	return native_bits(word, 10, 5) == 0x10 ? one_source(e, word) : IR_NONE;
}

static ir_ref compare(struct emitter *e, uint32_t word, bool with_zero)
{
	ir_ref a = get_real(e, word, field_n(word));
	ir_ref b = with_zero ? emit_constant(e, real_lane_size(word), 0)
	                     : get_real(e, word, field_m(word));

	return emit_flags(e, IR_FLAGS_REAL, a, b);
}

bool arm64_real(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;

	if ((word & 0xfffefc00) == 0x9eae0000)
		return move(e, word, 1);
	if (bit_at(word, 29) || bit_at(word, 23))
		return false;
	if (!bit_at(word, 24) && (!bit_at(word, 21) || !native_bits(word, 10, 6)))
		return convert(e, word);
	if (bit_at(word, 31))
		return false;
	if ((word & 0x0100fc07) == 0x2000) {
		emit_set(e, ARM64_FLAGS, 0, compare(e, word, bit_at(word, 3)));
		return true;
	}
	if ((word & 0x01000c00) == 0x400) {
		arm64_set_flags_if(e, word, compare(e, word, false));
		return true;
	}
	ir_ref value = result_of(e, word);

	if (value != IR_NONE)
		set_scalar(e, field_d(word), value);
	return value != IR_NONE;
}
