/* SSE logic, and the arithmetic of packed integers. */
#include "code/cpu/x86/x86.h"

static ir_ref combine_lane(struct x86 *x, unsigned i)
{
	ir_ref a = x86_first(x, i, x->rule->lane);

	return emit_binary(x->e, x->rule->code, a, x86_second(x, i, x->rule->lane));
}

static void combine(struct x86 *x)
{
	if ((x->rule->code == IR_XOR || x->rule->code == IR_SUBTRACT) && x86_has_same_inputs(x))
		x86_fill_vector(x, 0);
	else
		x86_each_lane(x, combine_lane);
}

static ir_ref and_not_lane(struct x86 *x, unsigned i)
{
	ir_ref inverse = emit_with_number(x->e, IR_XOR, x86_first(x, i, x->rule->lane), UINT64_MAX);

	return emit_binary(x->e, IR_AND, inverse, x86_second(x, i, x->rule->lane));
}

static void and_not(struct x86 *x)
{
	x86_each_lane(x, and_not_lane);
}

static ir_ref compare_lane(struct x86 *x, unsigned i)
{
	unsigned size = x->rule->lane;
	ir_ref a = x86_first(x, i, size);

	return x86_mask(x, emit_compare(x->e, x->rule->detail, a, x86_second(x, i, size)), size);
}

static void compare(struct x86 *x)
{
	if (x86_has_same_inputs(x))
		x86_fill_vector(x, x->rule->detail == IR_EQUAL ? UINT64_MAX : 0);
	else
		x86_each_lane(x, compare_lane);
}

static ir_ref prefer(struct x86 *x, enum ir_condition condition, ir_ref a, ir_ref b)
{
	return emit_select(x->e, emit_compare(x->e, condition, a, b), a, b);
}

static ir_ref extreme_lane(struct x86 *x, unsigned i)
{
	ir_ref a = x86_first(x, i, x->rule->lane);

	return prefer(x, x->rule->detail, a, x86_second(x, i, x->rule->lane));
}

static void extreme(struct x86 *x)
{
	x86_each_lane(x, extreme_lane);
}

static ir_ref absolute_lane(struct x86 *x, unsigned i)
{
	ir_ref value = x86_second(x, i, x->rule->lane);
	ir_ref zero = emit_constant(x->e, x->rule->lane, 0);
	ir_ref negated = emit_binary(x->e, IR_SUBTRACT, zero, value);

	return emit_select(x->e, emit_compare(x->e, IR_LESS, value, zero), negated, value);
}

static void absolute(struct x86 *x)
{
	x86_each_lane(x, absolute_lane);
}

static ir_ref multiply_high_lane(struct x86 *x, unsigned i)
{
	unsigned size = x->rule->lane;
	ir_ref a = x86_first(x, i, size);

	return emit(x->e, IR_MULTIPLY_HIGH, size, x->rule->detail, a, x86_second(x, i, size), 0);
}

static void multiply_high(struct x86 *x)
{
	x86_each_lane(x, multiply_high_lane);
}

static ir_ref multiply_wide_lane(struct x86 *x, unsigned i)
{
	ir_ref a = emit_resize(x->e, x86_first(x, 2 * i, 4), 8, x->rule->detail);
	ir_ref b = emit_resize(x->e, x86_second(x, 2 * i, 4), 8, x->rule->detail);

	return emit_binary(x->e, IR_MULTIPLY, a, b);
}

static void multiply_wide(struct x86 *x)
{
	x86_each_lane(x, multiply_wide_lane);
}

/* A count past the element's last bit leaves only zeros, or copies of the sign. */
static ir_ref shift_lane(struct x86 *x, unsigned i)
{
	struct emitter *e = x->e;
	const struct x86_rule *rule = x->rule;
	unsigned last_bit = 8 * rule->lane - 1;

	if (x->form->immediate.size) {
		unsigned count = (uint8_t)x->immediate;

		if (count > last_bit && rule->detail != IR_SIGNED)
			return emit_constant(e, rule->lane, 0);
		ir_ref value = x86_second(x, i, rule->lane);

		return emit(e, rule->code, rule->lane, rule->detail, value,
		            emit_constant(e, 4, MINIMUM(count, last_bit)), 0);
	}
	ir_ref value = x86_first(x, i, rule->lane);
	ir_ref count = x86_second(x, 0, 8);
	ir_ref limit = emit_constant(e, 8, last_bit);

	if (rule->detail == IR_SIGNED)
		return emit_signed(e, rule->code, value, prefer(x, IR_BELOW, count, limit));
	ir_ref shifted = emit_binary(e, rule->code, value, count);
	ir_ref zero = emit_constant(e, rule->lane, 0);

	return emit_select(e, emit_compare(e, IR_ABOVE, count, limit), zero, shifted);
}

static void shift(struct x86 *x)
{
	x86_each_lane(x, shift_lane);
}

/* `code` is the size of an input element. */
static ir_ref extend_lane(struct x86 *x, unsigned i)
{
	return emit_resize(x->e, x86_second(x, i, x->rule->code), x->rule->lane, x->rule->detail);
}

static void extend(struct x86 *x)
{
	x86_each_lane(x, extend_lane);
}

/* Signed elements of both inputs are clamped to what half their size holds. */
static ir_ref narrow_lane(struct x86 *x, unsigned i)
{
	unsigned size = 2 * x->rule->lane;
	unsigned count = IR_REGISTER_SIZE / size;
	uint64_t highest = ir_mask(x->rule->lane) >> x->rule->detail;
	uint64_t lowest = x->rule->detail == IR_SIGNED ? ~highest : 0;
	ir_ref value = i < count ? x86_first(x, i, size) : x86_second(x, i - count, size);

	value = prefer(x, IR_LESS, value, emit_constant(x->e, size, highest));
	value = prefer(x, IR_GREATER, value, emit_constant(x->e, size, lowest));
	return emit_slice(x->e, value, 0, x->rule->lane);
}

static void narrow(struct x86 *x)
{
	x86_each_lane(x, narrow_lane);
}

static void gather_signs(struct x86 *x)
{
	unsigned size = x->rule->lane;
	ir_ref zero = emit_constant(x->e, size, 0);
	ir_ref signs = emit_compare(x->e, IR_LESS, x86_second(x, 0, size), zero);

	for (unsigned i = 1; i < IR_REGISTER_SIZE / size; i++) {
		ir_ref sign = emit_compare(x->e, IR_LESS, x86_second(x, i, size), zero);

		signs = emit_binary(x->e, IR_OR, signs,
		                    emit_with_number(x->e, IR_SHIFT_LEFT, sign, i));
	}
	x86_write(x, x->operands[0], emit_resize(x->e, signs, x->operands[0].size, false));
}

static void test(struct x86 *x)
{
	ir_ref low = combine_lane(x, 0);

	x86_set_result_flags(x, emit_binary(x->e, IR_OR, low, combine_lane(x, 1)),
	                     !(x86_wanted_flags(x) & ~X86_ZERO));
}

/* Elements of 1, 2 and 4 bytes, or of 2 and 4. */
#define SIZE_RULES(name, ...) \
	X86_VECTOR_RULE(name##B, __VA_ARGS__, .lane = 1), WORD_RULES(name, __VA_ARGS__)
#define WORD_RULES(name, ...)                             \
	X86_VECTOR_RULE(name##W, __VA_ARGS__, .lane = 2), \
		X86_VECTOR_RULE(name##D, __VA_ARGS__, .lane = 4)
#define LOGIC_RULES(name, ...)                                     \
	X86_VECTOR_RULE(name##PS, __VA_ARGS__, .lane = 4),         \
		X86_VECTOR_RULE(name##PD, __VA_ARGS__, .lane = 8), \
		X86_VECTOR_RULE(P##name, __VA_ARGS__, .lane = 4)
#define EXTEND_RULES(name, from, to)                        \
	X86_VECTOR_RULE(PMOVZX##name, extend, from, 0, to), \
		X86_VECTOR_RULE(PMOVSX##name, extend, from, IR_SIGNED, to)

const struct x86_rule x86_packed_rules[] = {
	LOGIC_RULES(AND, combine, IR_AND),
	LOGIC_RULES(OR, combine, IR_OR),
	LOGIC_RULES(XOR, combine, IR_XOR),
	LOGIC_RULES(ANDN, and_not),
	SIZE_RULES(PADD, combine, IR_ADD),
	X86_VECTOR_RULE(PADDQ, combine, IR_ADD, .lane = 8),
	SIZE_RULES(PSUB, combine, IR_SUBTRACT),
	X86_VECTOR_RULE(PSUBQ, combine, IR_SUBTRACT, .lane = 8),
	WORD_RULES(PMULL, combine, IR_MULTIPLY),
	X86_VECTOR_RULE(PMULHUW, multiply_high, .lane = 2),
	X86_VECTOR_RULE(PMULHW, multiply_high, .detail = IR_SIGNED, .lane = 2),
	X86_VECTOR_RULE(PMULUDQ, multiply_wide, .lane = 8),
	X86_VECTOR_RULE(PMULDQ, multiply_wide, .detail = IR_SIGNED, .lane = 8),
	SIZE_RULES(PCMPEQ, compare, .detail = IR_EQUAL),
	X86_VECTOR_RULE(PCMPEQQ, compare, .detail = IR_EQUAL, .lane = 8),
	SIZE_RULES(PCMPGT, compare, .detail = IR_GREATER),
	X86_VECTOR_RULE(PCMPGTQ, compare, .detail = IR_GREATER, .lane = 8),
	SIZE_RULES(PMINS, extreme, .detail = IR_LESS),
	SIZE_RULES(PMAXS, extreme, .detail = IR_GREATER),
	SIZE_RULES(PMINU, extreme, .detail = IR_BELOW),
	SIZE_RULES(PMAXU, extreme, .detail = IR_ABOVE),
	SIZE_RULES(PABS, absolute),
	WORD_RULES(PSLL, shift, IR_SHIFT_LEFT),
	X86_VECTOR_RULE(PSLLQ, shift, IR_SHIFT_LEFT, .lane = 8),
	WORD_RULES(PSRL, shift, IR_SHIFT_RIGHT),
	X86_VECTOR_RULE(PSRLQ, shift, IR_SHIFT_RIGHT, .lane = 8),
	WORD_RULES(PSRA, shift, IR_SHIFT_RIGHT, IR_SIGNED),
	EXTEND_RULES(BW, 1, 2),
	EXTEND_RULES(BD, 1, 4),
	EXTEND_RULES(BQ, 1, 8),
	EXTEND_RULES(WD, 2, 4),
	EXTEND_RULES(WQ, 2, 8),
	EXTEND_RULES(DQ, 4, 8),
	X86_VECTOR_RULE(PACKUSWB, narrow, .lane = 1),
	X86_VECTOR_RULE(PACKUSDW, narrow, .lane = 2),
	X86_VECTOR_RULE(PACKSSWB, narrow, .detail = IR_SIGNED, .lane = 1),
	X86_VECTOR_RULE(PACKSSDW, narrow, .detail = IR_SIGNED, .lane = 2),
	X86_VECTOR_RULE(PMOVMSKB, gather_signs, .lane = 1),
	X86_VECTOR_RULE(MOVMSKPS, gather_signs, .lane = 4),
	X86_VECTOR_RULE(MOVMSKPD, gather_signs, .lane = 8),
	X86_VECTOR_RULE(PTEST, test, IR_AND, .lane = 8),
	{ 0 },
};
