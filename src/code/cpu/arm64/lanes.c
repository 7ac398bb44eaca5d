#include "code/cpu/arm64/lanes.h"

#include "code/ir/evaluate.h"

#include <math.h>

static ir_ref mask_of(struct emitter *e, ir_ref truth, unsigned size)
{
	ir_ref all = emit_constant(e, size, UINT64_MAX);

	return emit_select(e, truth, all, emit_constant(e, size, 0));
}

static ir_ref real_mask(struct emitter *e, unsigned orders, ir_ref a, ir_ref b)
{
	return mask_of(e, emit(e, IR_REAL_COMPARE, IR_TRUTH_SIZE, orders, a, b, 0),
	               emit_size_of(e, a));
}

static ir_ref absolute(struct emitter *e, ir_ref real)
{
	return emit_math(e, IR_ABSOLUTE, real, IR_NONE);
}

static ir_ref bits_chosen(struct emitter *e, ir_ref mask, ir_ref if_set, ir_ref if_clear)
{
	ir_ref set = emit_binary(e, IR_AND, if_set, mask);

	return emit_binary(e, IR_OR, set, emit_binary(e, IR_AND, if_clear, inverted(e, mask)));
}

static ir_ref distance(struct emitter *e, enum ir_condition greater, ir_ref a, ir_ref b)
{
	ir_ref up = emit_binary(e, IR_SUBTRACT, a, b);
	ir_ref down = emit_binary(e, IR_SUBTRACT, b, a);

	return emit_select(e, emit_compare(e, greater, a, b), up, down);
}

/* The count is the lowest byte of `b`, and one past the lane's width shifts all bits out. */
static ir_ref shift(struct emitter *e, bool is_signed, ir_ref a, ir_ref b)
{
	unsigned size = emit_size_of(e, a);
	ir_ref left = emit_resize(e, emit_slice(e, b, 0, 1), 4, true);
	ir_ref right = negated(e, left);
	ir_ref width = emit_constant(e, 4, 8 * size);
	ir_ref zero = emit_constant(e, size, 0);
	ir_ref emptied = is_signed ? shifted_right(e, a, 8 * size - 1, true) : zero;
	ir_ref up = emit_binary(e, IR_SHIFT_LEFT, a, left);
	ir_ref down = emit(e, IR_SHIFT_RIGHT, size, is_signed, a, right, 0);

	up = emit_select(e, emit_compare(e, IR_BELOW, left, width), up, zero);
	down = emit_select(e, emit_compare(e, IR_BELOW, right, width), down, emptied);
	return emit_select(e, emit_compare(e, IR_LESS, left, emit_constant(e, 4, 0)), down, up);
}

static ir_ref real_lane(struct emitter *e, enum lane_operation operation, ir_ref a, ir_ref b)
{
	if (operation >= LANE_REAL_LARGER) {
		a = absolute(e, a);
		b = absolute(e, b);
	}
	switch (operation) {
	case LANE_REAL_ADD ... LANE_REAL_DIVIDE:
		return emit_binary(e, IR_REAL_ADD + (operation - LANE_REAL_ADD), a, b);
	case LANE_REAL_MAXIMUM:
		return emit_math(e, IR_MAXIMUM, a, b);
	case LANE_REAL_MINIMUM:
		return emit_math(e, IR_MINIMUM, a, b);
	case LANE_REAL_MAXIMUM_NUMBER:
		return emit_math(e, IR_MAXIMUM_NUMBER, a, b);
	case LANE_REAL_MINIMUM_NUMBER:
		return emit_math(e, IR_MINIMUM_NUMBER, a, b);
	case LANE_REAL_DISTANCE:
		return absolute(e, emit_binary(e, IR_REAL_SUBTRACT, a, b));
	case LANE_REAL_GREATER:
	case LANE_REAL_LARGER:
		return real_mask(e, IR_ORDER_GREATER, a, b);
	case LANE_REAL_EQUAL:
		return real_mask(e, IR_ORDER_EQUAL, a, b);
	default:
		return real_mask(e, IR_ORDER_GREATER | IR_ORDER_EQUAL, a, b);
	}
}

ir_ref arm64_lane(struct emitter *e, enum lane_operation operation, bool is_signed, ir_ref a,
                  ir_ref b, ir_ref old)
{
	unsigned size = emit_size_of(e, a);
	enum ir_condition greater = is_signed ? IR_GREATER : IR_ABOVE;

	switch (operation) {
	case LANE_ADD ... LANE_XOR:
		return emit_binary(e, IR_ADD + (operation - LANE_ADD), a, b);
	case LANE_CLEAR:
		return emit_binary(e, IR_AND, a, inverted(e, b));
	case LANE_OR_NOT:
		return emit_binary(e, IR_OR, a, inverted(e, b));
	case LANE_MAXIMUM:
		return emit_select(e, emit_compare(e, greater, a, b), a, b);
	case LANE_MINIMUM:
		return emit_select(e, emit_compare(e, greater, a, b), b, a);
	case LANE_DISTANCE:
		return distance(e, greater, a, b);
	case LANE_SHIFT:
		return shift(e, is_signed, a, b);
	case LANE_GREATER:
		return mask_of(e, emit_compare(e, greater, a, b), size);
	case LANE_GREATER_EQUAL:
		return mask_of(e,
		               emit_compare(e, is_signed ? IR_GREATER_EQUAL : IR_ABOVE_EQUAL, a, b),
		               size);
	case LANE_EQUAL:
		return mask_of(e, emit_compare(e, IR_EQUAL, a, b), size);
	case LANE_SHARES_BITS:
		return mask_of(e, emit_binary(e, IR_AND, a, b), size);
	case LANE_ADD_PRODUCT:
		return emit_binary(e, IR_ADD, old, emit_binary(e, IR_MULTIPLY, a, b));
	case LANE_SUBTRACT_PRODUCT:
		return emit_binary(e, IR_SUBTRACT, old, emit_binary(e, IR_MULTIPLY, a, b));
	case LANE_ADD_DISTANCE:
		return emit_binary(e, IR_ADD, old, distance(e, greater, a, b));
	case LANE_REAL_ADD_PRODUCT:
		return emit_binary(e, IR_REAL_ADD, old, emit_binary(e, IR_REAL_MULTIPLY, a, b));
	case LANE_REAL_SUBTRACT_PRODUCT:
		return emit_binary(e, IR_REAL_SUBTRACT, old,
		                   emit_binary(e, IR_REAL_MULTIPLY, a, b));
	case LANE_CHOOSE_BY_OLD:
		return bits_chosen(e, old, a, b);
	case LANE_INSERT_IF_SET:
		return bits_chosen(e, b, a, old);
	case LANE_INSERT_IF_CLEAR:
		return bits_chosen(e, b, old, a);
	default:
		return real_lane(e, operation, a, b);
	}
}

bool arm64_set_lanes(struct emitter *e, uint32_t word, unsigned first, const struct lanes *lanes)
{
	for (unsigned i = 0; i < lanes->count; i++)
		set_lane(e, field_d(word), first + i, lanes->values[i]);
	if (lanes->count)
		clear_vector_from(e, field_d(word),
		                  (first + lanes->count) * emit_size_of(e, lanes->values[0]));
	return lanes->count;
}

void arm64_fill(struct emitter *e, unsigned vector, unsigned width, ir_ref value)
{
	unsigned size = emit_size_of(e, value);

	for (unsigned offset = 0; size && offset < width; offset += size)
		emit_set(e, ARM64_VECTORS + vector, offset, value);
	clear_vector_from(e, vector, width);
}

static ir_ref power_of_two(struct emitter *e, unsigned exponent, unsigned size)
{
	return emit_constant(e, size, ir_bits_of(ldexp(1, (int)exponent), size));
}

ir_ref arm64_to_integer(struct emitter *e, ir_ref real, enum ir_math rounding,
                        unsigned fraction_bits, unsigned size, bool is_signed)
{
	if (fraction_bits)
		real = emit_binary(e, IR_REAL_MULTIPLY, real,
		                   power_of_two(e, fraction_bits, emit_size_of(e, real)));
	if (rounding != IR_TRUNCATE)
		real = emit_math(e, rounding, real, IR_NONE);
	return emit_convert(e, is_signed ? IR_REAL_TO_SIGNED : IR_REAL_TO_UNSIGNED, size, real);
}

ir_ref arm64_to_real(struct emitter *e, ir_ref integer, unsigned fraction_bits, unsigned size,
                     bool is_signed)
{
	ir_ref real =
		emit_convert(e, is_signed ? IR_SIGNED_TO_REAL : IR_UNSIGNED_TO_REAL, size, integer);

	return fraction_bits
	               ? emit_binary(e, IR_REAL_DIVIDE, real, power_of_two(e, fraction_bits, size))
	               : real;
}

ir_ref arm64_real_constant(struct emitter *e, unsigned bits, unsigned size)
{
	int exponent = (int)sign_extend(native_bits(bits, 4, 3), 3) + 1;
	double real = ldexp(1 + native_bits(bits, 0, 4) / 16.0, exponent);

	return emit_constant(e, size, ir_bits_of(bit_at(bits, 7) ? -real : real, size));
}
