/* SSE instructions that only move bytes: whole registers, single elements and shuffles. */
#include "code/cpu/x86/x86.h"

enum {
	HALF = IR_REGISTER_SIZE / 2,
};

static void move_whole(struct x86 *x)
{
	x86_write(x, x->operands[0], x86_second(x, 0, IR_REGISTER_SIZE));
}

/* Into a vector register, the rest becomes zero. */
static void move_low(struct x86 *x)
{
	ir_ref value = x86_second(x, 0, x->rule->lane);

	if (x->operands[0].kind == X86_VECTOR)
		value = emit_resize(x->e, value, IR_REGISTER_SIZE, false);
	x86_write(x, x->operands[0], value);
}

static ir_ref second_lane(struct x86 *x, unsigned i)
{
	return x86_second(x, i, x->rule->lane);
}

/* Between registers, the rest is kept. */
static void move_scalar(struct x86 *x)
{
	if (x->operands[0].kind == X86_VECTOR && x->operands[1].kind == X86_VECTOR)
		x86_each_lane(x, second_lane);
	else
		move_low(x);
}

/* `detail` is the half that is written, and `code` the half of a register that is read. */
static ir_ref half_lane(struct x86 *x, unsigned i)
{
	return i == x->rule->detail ? x86_second(x, x->rule->code, HALF) : IR_NONE;
}

static void move_half(struct x86 *x)
{
	if (x->operands[0].kind == X86_MEMORY)
		x86_write(x, x->operands[0], x86_second(x, x->rule->detail, HALF));
	else
		x86_write_lanes(x, 2, HALF, half_lane);
}

/* Element `from` of an input, for element `i` of the result. */
static ir_ref pick(struct x86 *x, bool is_second, unsigned from, unsigned i)
{
	if (from == i && (!is_second || x86_has_same_inputs(x)))
		return IR_NONE;
	return is_second ? x86_second(x, from, x->rule->lane) : x86_first(x, from, x->rule->lane);
}

static unsigned lane_count(const struct x86 *x)
{
	return IR_REGISTER_SIZE / x->rule->lane;
}

/* `detail` is the half of both inputs that is used. */
static ir_ref interleave_lane(struct x86 *x, unsigned i)
{
	return pick(x, i % 2, i / 2 + x->rule->detail * lane_count(x) / 2, i);
}

static void interleave(struct x86 *x)
{
	x86_each_lane(x, interleave_lane);
}

/* The immediate has one bit for each of two elements, or two for each of four. */
static unsigned chosen(const struct x86 *x, unsigned i)
{
	unsigned width = x->rule->lane == HALF ? 1 : 2;

	return native_bits((uint32_t)x->immediate, i * width, width);
}

static ir_ref shuffle_two_lane(struct x86 *x, unsigned i)
{
	return pick(x, i >= lane_count(x) / 2, chosen(x, i), i);
}

static void shuffle_two(struct x86 *x)
{
	x86_each_lane(x, shuffle_two_lane);
}

/* Of eight elements, only the half in `detail` is shuffled. */
static ir_ref shuffle_one_lane(struct x86 *x, unsigned i)
{
	unsigned half = i / 4;

	return pick(x, true, half == x->rule->detail ? 4 * half + chosen(x, i % 4) : i, i);
}

static void shuffle_one(struct x86 *x)
{
	if (x->operands[2].kind == X86_IMMEDIATE)
		x86_each_lane(x, shuffle_one_lane);
	else
		x86_unknown(x);
}

/* `detail` is the element of each pair that is doubled. */
static ir_ref duplicate_lane(struct x86 *x, unsigned i)
{
	return pick(x, true, i - i % 2 + x->rule->detail, i);
}

static void duplicate(struct x86 *x)
{
	x86_each_lane(x, duplicate_lane);
}

static void broadcast(struct x86 *x)
{
	ir_ref value = x86_second(x, 0, x->rule->lane);

	for (unsigned i = 0; i < lane_count(x); i++)
		x86_write_part(x, x->operands[0], i * x->rule->lane, value);
}

static ir_ref blend_lane(struct x86 *x, unsigned i)
{
	return pick(x, x->immediate >> i & 1, i, i);
}

static void blend(struct x86 *x)
{
	x86_each_lane(x, blend_lane);
}

static ir_ref blend_by_sign_lane(struct x86 *x, unsigned i)
{
	unsigned size = x->rule->lane;
	ir_ref mask =
		emit_get(x->e, x->form->is_vex ? x->operands[3].reg : X86_VECTORS, i * size, size);
	ir_ref is_negative = emit_compare(x->e, IR_LESS, mask, emit_constant(x->e, size, 0));
	ir_ref then = x86_second(x, i, size);

	return emit_select(x->e, is_negative, then, x86_first(x, i, size));
}

static void blend_by_sign(struct x86 *x)
{
	x86_each_lane(x, blend_by_sign_lane);
}

static ir_ref insert_lane(struct x86 *x, unsigned i)
{
	return i == x->immediate % lane_count(x) ? x86_second(x, 0, x->rule->lane) : IR_NONE;
}

static void insert(struct x86 *x)
{
	x86_each_lane(x, insert_lane);
}

/* The immediate has four bits that clear elements, then the place to write and the one to read. */
static ir_ref insert_float_lane(struct x86 *x, unsigned i)
{
	uint32_t control = (uint32_t)x->immediate;
	bool is_loaded = x->operands[x->form->second].kind == X86_MEMORY;

	if (native_bits(control, i, 1))
		return emit_constant(x->e, 4, 0);
	if (i != native_bits(control, 4, 2))
		return IR_NONE;
	return x86_second(x, is_loaded ? 0 : native_bits(control, 6, 2), 4);
}

static void insert_float(struct x86 *x)
{
	x86_each_lane(x, insert_float_lane);
}

static void extract(struct x86 *x)
{
	ir_ref value = x86_second(x, x->immediate % lane_count(x), x->rule->lane);

	x86_write(x, x->operands[0], emit_resize(x->e, value, x->operands[0].size, false));
}

/*
 * The result is the 16 bytes from `start` in `low` followed by `high`, with zeros around them and
 * for an input that is absent. It moves in the largest pieces that `start` allows.
 */
static void write_window(struct x86 *x, struct x86_operand low, struct x86_operand high,
                         unsigned start)
{
	unsigned size = 1U << __builtin_ctz(start | HALF);
	unsigned count = IR_REGISTER_SIZE / size;
	ir_ref pieces[IR_REGISTER_SIZE];

	for (unsigned i = 0; i < count; i++) {
		unsigned offset = start + i * size;
		struct x86_operand input = offset < IR_REGISTER_SIZE ? low : high;

		if (input.kind == X86_ABSENT || offset >= 2 * IR_REGISTER_SIZE)
			pieces[i] = emit_constant(x->e, size, 0);
		else
			pieces[i] = x86_read_part(x, input, offset % IR_REGISTER_SIZE, size);
	}
	for (unsigned i = 0; i < count; i++)
		x86_write_part(x, x->operands[0], i * size, pieces[i]);
}

static void shift_bytes(struct x86 *x)
{
	const struct x86_operand zeros = { 0 };
	unsigned count = MINIMUM((uint8_t)x->immediate, IR_REGISTER_SIZE);

	if (x->rule->code == IR_SHIFT_RIGHT)
		write_window(x, x->operands[x->form->second], zeros, count);
	else
		write_window(x, zeros, x->operands[x->form->second], IR_REGISTER_SIZE - count);
}

static void align(struct x86 *x)
{
	write_window(x, x->operands[x->form->second], x->operands[x->form->first],
	             (uint8_t)x->immediate);
}

const struct x86_rule x86_shuffle_rules[] = {
	X86_VECTOR_RULE(MOVAPS, move_whole),
	X86_VECTOR_RULE(MOVUPS, move_whole),
	X86_VECTOR_RULE(MOVAPD, move_whole),
	X86_VECTOR_RULE(MOVUPD, move_whole),
	X86_VECTOR_RULE(MOVDQA, move_whole),
	X86_VECTOR_RULE(MOVDQU, move_whole),
	X86_VECTOR_RULE(LDDQU, move_whole),
	X86_VECTOR_RULE(MOVNTPS, move_whole),
	X86_VECTOR_RULE(MOVNTPD, move_whole),
	X86_VECTOR_RULE(MOVNTDQ, move_whole),
	X86_VECTOR_RULE(MOVD, move_low, .lane = 4),
	X86_VECTOR_RULE(MOVQ, move_low, .lane = 8),
	X86_VECTOR_RULE(MOVSS, move_scalar, .lane = 4, .is_scalar = true),
	X86_VECTOR_RULE(MOVSD, move_scalar, .lane = 8, .is_scalar = true),
	X86_VECTOR_RULE(MOVLPS, move_half),
	X86_VECTOR_RULE(MOVLPD, move_half),
	X86_VECTOR_RULE(MOVHPS, move_half, .detail = 1),
	X86_VECTOR_RULE(MOVHPD, move_half, .detail = 1),
	X86_VECTOR_RULE(MOVLHPS, move_half, .detail = 1),
	X86_VECTOR_RULE(MOVHLPS, move_half, .code = 1),
	X86_VECTOR_RULE(UNPCKLPS, interleave, .lane = 4),
	X86_VECTOR_RULE(UNPCKLPD, interleave, .lane = 8),
	X86_VECTOR_RULE(UNPCKHPS, interleave, .lane = 4, .detail = 1),
	X86_VECTOR_RULE(UNPCKHPD, interleave, .lane = 8, .detail = 1),
	X86_VECTOR_RULE(PUNPCKLBW, interleave, .lane = 1),
	X86_VECTOR_RULE(PUNPCKLWD, interleave, .lane = 2),
	X86_VECTOR_RULE(PUNPCKLDQ, interleave, .lane = 4),
	X86_VECTOR_RULE(PUNPCKLQDQ, interleave, .lane = 8),
	X86_VECTOR_RULE(PUNPCKHBW, interleave, .lane = 1, .detail = 1),
	X86_VECTOR_RULE(PUNPCKHWD, interleave, .lane = 2, .detail = 1),
	X86_VECTOR_RULE(PUNPCKHDQ, interleave, .lane = 4, .detail = 1),
	X86_VECTOR_RULE(PUNPCKHQDQ, interleave, .lane = 8, .detail = 1),
	X86_VECTOR_RULE(SHUFPS, shuffle_two, .lane = 4),
	X86_VECTOR_RULE(SHUFPD, shuffle_two, .lane = 8),
	X86_VECTOR_RULE(PSHUFD, shuffle_one, .lane = 4),
	X86_VECTOR_RULE(PSHUFLW, shuffle_one, .lane = 2),
	X86_VECTOR_RULE(PSHUFHW, shuffle_one, .lane = 2, .detail = 1),
	X86_RULE(VPERMILPS, shuffle_one, .lane = 4),
	X86_RULE(VPERMILPD, shuffle_one, .lane = 8),
	X86_VECTOR_RULE(MOVSLDUP, duplicate, .lane = 4),
	X86_VECTOR_RULE(MOVSHDUP, duplicate, .lane = 4, .detail = 1),
	X86_VECTOR_RULE(MOVDDUP, broadcast, .lane = 8),
	X86_RULE(VBROADCASTSS, broadcast, .lane = 4),
	X86_RULE(VPBROADCASTB, broadcast, .lane = 1),
	X86_RULE(VPBROADCASTW, broadcast, .lane = 2),
	X86_RULE(VPBROADCASTD, broadcast, .lane = 4),
	X86_RULE(VPBROADCASTQ, broadcast, .lane = 8),
	X86_VECTOR_RULE(BLENDPS, blend, .lane = 4),
	X86_VECTOR_RULE(BLENDPD, blend, .lane = 8),
	X86_VECTOR_RULE(PBLENDW, blend, .lane = 2),
	X86_RULE(VPBLENDD, blend, .lane = 4),
	X86_VECTOR_RULE(BLENDVPS, blend_by_sign, .lane = 4),
	X86_VECTOR_RULE(BLENDVPD, blend_by_sign, .lane = 8),
	X86_VECTOR_RULE(PBLENDVB, blend_by_sign, .lane = 1),
	X86_VECTOR_RULE(PINSRB, insert, .lane = 1),
	X86_VECTOR_RULE(PINSRW, insert, .lane = 2),
	X86_VECTOR_RULE(PINSRD, insert, .lane = 4),
	X86_VECTOR_RULE(PINSRQ, insert, .lane = 8),
	X86_VECTOR_RULE(INSERTPS, insert_float, .lane = 4),
	X86_VECTOR_RULE(PEXTRB, extract, .lane = 1),
	X86_VECTOR_RULE(PEXTRW, extract, .lane = 2),
	X86_VECTOR_RULE(PEXTRD, extract, .lane = 4),
	X86_VECTOR_RULE(PEXTRQ, extract, .lane = 8),
	X86_VECTOR_RULE(EXTRACTPS, extract, .lane = 4),
	X86_VECTOR_RULE(PSLLDQ, shift_bytes, IR_SHIFT_LEFT),
	X86_VECTOR_RULE(PSRLDQ, shift_bytes, IR_SHIFT_RIGHT),
	X86_VECTOR_RULE(PALIGNR, align),
	{ 0 },
};
