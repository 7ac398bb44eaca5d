#include "code/cpu/arm/vector/lanes.h"

static ir_ref shifted(struct emitter *e, ir_ref x, ir_ref y, bool is_signed)
{
	unsigned size = emit_size_of(e, x);
	ir_ref count = emit_resize(e, emit_slice(e, y, 0, 1), ARM32_WORD, true);
	ir_ref none = emit_constant(e, ARM32_WORD, 0);
	ir_ref last = emit_constant(e, ARM32_WORD, 8 * size - 1);
	ir_ref zero = emit_constant(e, size, 0);
	ir_ref back = emit_binary(e, IR_SUBTRACT, none, count);
	ir_ref left = emit_binary(e, IR_SHIFT_LEFT, x, count);
	ir_ref right = emit(e, IR_SHIFT_RIGHT, size, is_signed, x, back, 0);
	ir_ref emptied = is_signed ? emit_signed(e, IR_SHIFT_RIGHT, x, last) : zero;

	left = emit_select(e, emit_compare(e, IR_GREATER, count, last), zero, left);
	right = emit_select(e, emit_compare(e, IR_GREATER, back, last), emptied, right);
	return emit_select(e, emit_compare(e, IR_LESS, count, none), right, left);
}

static ir_ref lane_result(struct emitter *e, const struct lanewise *op, ir_ref x, ir_ref y,
                          ir_ref z)
{
	unsigned size = emit_size_of(e, x);
	ir_ref other;

	switch (op->kind) {
	case LANE_INVERTED:
		y = emit_with_number(e, IR_XOR, y, UINT64_MAX);
		return emit_binary(e, op->code, x, y);
	case LANE_OPERATION:
		return emit(e, op->code, size, op->detail, x, y, 0);
	case LANE_MASK:
		x = emit(e, op->code, op->code == IR_AND ? size : IR_TRUTH_SIZE, op->detail, x, y,
		         0);
		other = emit_constant(e, size, 0);
		return emit_select(e, x, emit_constant(e, size, UINT64_MAX), other);
	case LANE_CHOICE:
		return emit_select(e, emit_compare(e, op->detail, x, y), x, y);
	case LANE_NEGATED:
		return emit_binary(e, IR_SUBTRACT, y, x);
	case LANE_ABSOLUTE:
		other = emit_binary(e, IR_SUBTRACT, y, x);
		return emit_select(e, emit_compare(e, IR_LESS, x, y), other, x);
	case LANE_SHIFTED:
		return shifted(e, x, y, op->is_signed);
	case LANE_MERGED:
		x = emit_binary(e, IR_AND, x, z);
		y = emit_binary(e, IR_AND, y, emit_with_number(e, IR_XOR, z, UINT64_MAX));
		return emit_binary(e, IR_OR, x, y);
	default:
		return x;
	}
}

static ir_ref read_lane(struct arm32 *a, const struct lanewise *op, struct lane_source source,
                        unsigned lane)
{
	if (!source.size)
		return IR_NONE;
	ir_ref value = arm32_read_vector(
		a, source.place + (source.is_scalar ? 0 : lane * source.size), source.size);

	return emit_resize(a->e, value, MAXIMUM(source.size, op->d.size), op->is_signed);
}

void arm32_each_lane(struct arm32 *a, const struct lanewise *op)
{
	unsigned count = op->bytes / op->d.size;
	ir_ref results[ARM32_QUAD];

	a->is_none |= op->d.place % op->bytes != 0;
	a->is_none |= op->kind != LANE_COPY && MAXIMUM(op->d.size, op->x.size) > ARM32_DOUBLE;
	if (op->kind == LANE_UNKNOWN || a->is_none) {
		arm32_write_vector(a, op->d.place, emit_unknown(a->e, op->bytes));
		return;
	}
	for (unsigned i = 0; i < count; i++) {
		struct lane_source pair = op->y.size && 2 * i >= count ? op->y : op->x;
		unsigned first = 2 * i % (op->bytes / pair.size);
		ir_ref x = op->is_pairwise ? read_lane(a, op, pair, first)
		                           : read_lane(a, op, op->x, i);
		ir_ref y;

		if (op->has_number)
			y = emit_constant(a->e, emit_size_of(a->e, x), op->number);
		else if (op->is_pairwise)
			y = read_lane(a, op, pair, first + 1);
		else
			y = read_lane(a, op, op->y, i);
		x = lane_result(a->e, op, x, y, read_lane(a, op, op->z, i));
		results[i] = emit_slice(a->e, x, 0, op->d.size);
		if (op->accumulates)
			results[i] = emit_binary(a->e, op->accumulates, read_lane(a, op, op->d, i),
			                         results[i]);
	}
	for (unsigned i = 0; i < count; i++)
		arm32_write_vector(a, op->d.place + i * op->d.size, results[i]);
}
