/* SSE arithmetic, comparisons and conversions of reals. */
#include "code/cpu/x86/x86.h"

enum {
	ROUND_AS_CONTROLLED = 4, /* in the immediate; games leave the control at "to even" */
	CONVERT_ROUNDS = 1,      /* in a rule's `code`: it does not just drop the fraction */
};

static ir_ref arithmetic_lane(struct x86 *x, unsigned i)
{
	ir_ref a = x86_first(x, i, x->rule->lane);

	return emit_binary(x->e, x->rule->code, a, x86_second(x, i, x->rule->lane));
}

static void arithmetic(struct x86 *x)
{
	x86_each_lane(x, arithmetic_lane);
}

/* Neighbours are combined: those of the first input, then those of the second. */
static ir_ref horizontal_lane(struct x86 *x, unsigned i)
{
	unsigned size = x->rule->lane;
	unsigned offset = 2 * i * size;
	struct x86_operand input =
		x->operands[offset < IR_REGISTER_SIZE ? x->form->first : x->form->second];
	ir_ref a = x86_read_part(x, input, offset % IR_REGISTER_SIZE, size);

	return emit_binary(x->e, x->rule->code, a,
	                   x86_read_part(x, input, offset % IR_REGISTER_SIZE + size, size));
}

static void horizontal(struct x86 *x)
{
	x86_each_lane(x, horizontal_lane);
}

/* Exactly `a < b ? a : b`, also for a NaN. */
static ir_ref extreme_lane(struct x86 *x, unsigned i)
{
	ir_ref a = x86_first(x, i, x->rule->lane);
	ir_ref b = x86_second(x, i, x->rule->lane);

	return emit_select(
		x->e, emit(x->e, IR_REAL_COMPARE, IR_TRUTH_SIZE, x->rule->detail, a, b, 0), a, b);
}

static void extreme(struct x86 *x)
{
	x86_each_lane(x, extreme_lane);
}

static ir_ref root_lane(struct x86 *x, unsigned i)
{
	return emit_math(x->e, IR_SQUARE_ROOT, x86_second(x, i, x->rule->lane), IR_NONE);
}

static void root(struct x86 *x)
{
	x86_each_lane(x, root_lane);
}

static ir_ref round_lane(struct x86 *x, unsigned i)
{
	static const uint8_t modes[] = { IR_ROUND_TO_EVEN, IR_FLOOR, IR_CEILING, IR_TRUNCATE };
	unsigned mode = x->immediate & ROUND_AS_CONTROLLED ? 0 : x->immediate % 4;

	return emit_math(x->e, modes[mode], x86_second(x, i, x->rule->lane), IR_NONE);
}

static void round_to_whole(struct x86 *x)
{
	x86_each_lane(x, round_lane);
}

/* Bit 2 of the predicate negates it, and with VEX bit 3 reverses its answer for a NaN. */
static ir_ref mask_lane(struct x86 *x, unsigned i)
{
	static const uint8_t predicates[] = { IR_ORDER_EQUAL, IR_ORDER_LESS,
		                              IR_ORDER_LESS | IR_ORDER_EQUAL, IR_ORDER_NAN };
	unsigned size = x->rule->lane;
	unsigned orders = predicates[x->immediate % 4];
	ir_ref a = x86_first(x, i, size);
	ir_ref b = x86_second(x, i, size);

	if (x->immediate & 4)
		orders ^= IR_ORDER_ANY;
	if (x->immediate & 8 && x->form->is_vex)
		orders ^= IR_ORDER_NAN;
	return x86_mask(x, emit(x->e, IR_REAL_COMPARE, IR_TRUTH_SIZE, orders, a, b, 0), size);
}

static void compare_to_mask(struct x86 *x)
{
	x86_each_lane(x, mask_lane);
}

static void compare_to_flags(struct x86 *x)
{
	ir_ref a = x86_first(x, 0, x->rule->lane);

	x86_set_flags(x, emit_flags(x->e, IR_FLAGS_REAL, a, x86_second(x, 0, x->rule->lane)));
	x->n->carried |= X86_FLAGS_ARE_REAL;
}

static ir_ref to_integer(struct x86 *x, ir_ref real, unsigned size)
{
	if (x->rule->code == CONVERT_ROUNDS)
		real = emit_math(x->e, IR_ROUND_TO_EVEN, real, IR_NONE);
	return emit_convert(x->e, IR_REAL_TO_SIGNED, size, real);
}

static void to_general(struct x86 *x)
{
	x86_write(x, x->operands[0],
	          to_integer(x, x86_second(x, 0, x->rule->lane), x->operands[0].size));
}

static ir_ref from_general_lane(struct x86 *x, unsigned i)
{
	return emit_convert(x->e, IR_SIGNED_TO_REAL, x->rule->lane,
	                    x86_second(x, i, x->operands[x->form->second].size));
}

static void from_general(struct x86 *x)
{
	x86_each_lane(x, from_general_lane);
}

/* In these conversions `lane` is the size of the result, and `detail` that of the input. */
static void convert_lanes(struct x86 *x, x86_lane *lane)
{
	unsigned count = IR_REGISTER_SIZE / MAXIMUM(x->rule->lane, x->rule->detail);

	x86_write_lanes(x, x->rule->is_scalar ? 1 : count, x->rule->lane, lane);
}

static ir_ref resize_lane(struct x86 *x, unsigned i)
{
	return emit_convert(x->e, IR_REAL_TO_REAL, x->rule->lane,
	                    x86_second(x, i, x->rule->detail));
}

static void resize(struct x86 *x)
{
	convert_lanes(x, resize_lane);
}

static ir_ref from_integer_lane(struct x86 *x, unsigned i)
{
	return emit_convert(x->e, IR_SIGNED_TO_REAL, x->rule->lane,
	                    x86_second(x, i, x->rule->detail));
}

static void from_integers(struct x86 *x)
{
	convert_lanes(x, from_integer_lane);
}

static ir_ref to_integer_lane(struct x86 *x, unsigned i)
{
	return to_integer(x, x86_second(x, i, x->rule->detail), x->rule->lane);
}

static void to_integers(struct x86 *x)
{
	convert_lanes(x, to_integer_lane);
}

/* One float, one double, four floats and two doubles. */
#define REAL_RULES(name, ...)                                                         \
	X86_VECTOR_RULE(name##SS, __VA_ARGS__, .lane = 4, .is_scalar = true),         \
		X86_VECTOR_RULE(name##SD, __VA_ARGS__, .lane = 8, .is_scalar = true), \
		X86_VECTOR_RULE(name##PS, __VA_ARGS__, .lane = 4),                    \
		X86_VECTOR_RULE(name##PD, __VA_ARGS__, .lane = 8)

const struct x86_rule x86_real_rules[] = {
	REAL_RULES(ADD, arithmetic, IR_REAL_ADD),
	REAL_RULES(SUB, arithmetic, IR_REAL_SUBTRACT),
	REAL_RULES(MUL, arithmetic, IR_REAL_MULTIPLY),
	REAL_RULES(DIV, arithmetic, IR_REAL_DIVIDE),
	REAL_RULES(MIN, extreme, .detail = IR_ORDER_LESS),
	REAL_RULES(MAX, extreme, .detail = IR_ORDER_GREATER),
	REAL_RULES(SQRT, root),
	REAL_RULES(ROUND, round_to_whole),
	REAL_RULES(CMP, compare_to_mask),
	X86_VECTOR_RULE(HADDPS, horizontal, IR_REAL_ADD, .lane = 4),
	X86_VECTOR_RULE(HADDPD, horizontal, IR_REAL_ADD, .lane = 8),
	X86_VECTOR_RULE(HSUBPS, horizontal, IR_REAL_SUBTRACT, .lane = 4),
	X86_VECTOR_RULE(HSUBPD, horizontal, IR_REAL_SUBTRACT, .lane = 8),
	X86_VECTOR_RULE(COMISS, compare_to_flags, .lane = 4),
	X86_VECTOR_RULE(COMISD, compare_to_flags, .lane = 8),
	X86_VECTOR_RULE(UCOMISS, compare_to_flags, .lane = 4),
	X86_VECTOR_RULE(UCOMISD, compare_to_flags, .lane = 8),
	X86_VECTOR_RULE(CVTTSS2SI, to_general, .lane = 4),
	X86_VECTOR_RULE(CVTTSD2SI, to_general, .lane = 8),
	X86_VECTOR_RULE(CVTSS2SI, to_general, CONVERT_ROUNDS, .lane = 4),
	X86_VECTOR_RULE(CVTSD2SI, to_general, CONVERT_ROUNDS, .lane = 8),
	X86_VECTOR_RULE(CVTSI2SS, from_general, .lane = 4, .is_scalar = true),
	X86_VECTOR_RULE(CVTSI2SD, from_general, .lane = 8, .is_scalar = true),
	X86_VECTOR_RULE(CVTSS2SD, resize, .detail = 4, .lane = 8, .is_scalar = true),
	X86_VECTOR_RULE(CVTSD2SS, resize, .detail = 8, .lane = 4, .is_scalar = true),
	X86_VECTOR_RULE(CVTPS2PD, resize, .detail = 4, .lane = 8),
	X86_VECTOR_RULE(CVTPD2PS, resize, .detail = 8, .lane = 4),
	X86_VECTOR_RULE(CVTDQ2PS, from_integers, .detail = 4, .lane = 4),
	X86_VECTOR_RULE(CVTDQ2PD, from_integers, .detail = 4, .lane = 8),
	X86_VECTOR_RULE(CVTTPS2DQ, to_integers, .detail = 4, .lane = 4),
	X86_VECTOR_RULE(CVTTPD2DQ, to_integers, .detail = 8, .lane = 4),
	X86_VECTOR_RULE(CVTPS2DQ, to_integers, CONVERT_ROUNDS, .detail = 4, .lane = 4),
	X86_VECTOR_RULE(CVTPD2DQ, to_integers, CONVERT_ROUNDS, .detail = 8, .lane = 4),
	{ 0 },
};
