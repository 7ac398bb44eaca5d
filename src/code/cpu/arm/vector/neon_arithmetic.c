/*
 * The NEON instructions that compute, lane by lane. Those that saturate, round or estimate give an
 * unknown result. NEON takes a denormal real as zero, which is left out as no part of the source.
 */
#include "code/cpu/arm/vector/lanes.h"

static void compute(struct lanewise *op, enum lane_kind kind, enum ir_code code, unsigned detail)
{
	op->kind = kind;
	op->code = code;
	op->detail = detail;
}

static void use_number(struct lanewise *op, uint64_t number)
{
	op->has_number = true;
	op->number = number;
}

static struct lanewise with_three(uint32_t word, unsigned size)
{
	return (struct lanewise){
		.is_signed = !arm32_bit(word, 24),
		.bytes = arm32_bit(word, 6) ? ARM32_QUAD : ARM32_DOUBLE,
		.d = { arm32_place_d(word, ARM32_DOUBLE), size, false },
		.x = { arm32_place_n(word, ARM32_DOUBLE), size, false },
		.y = { arm32_place_m(word, ARM32_DOUBLE), size, false },
	};
}

static struct lanewise with_two(uint32_t word, unsigned size)
{
	struct lanewise op = with_three(word, size);

	op.x = op.y;
	op.y.size = 0;
	return op;
}

static void lengthen(struct lanewise *op)
{
	op->d.size *= 2;
	op->bytes = ARM32_QUAD;
}

static void narrow(struct lanewise *op)
{
	op->x.size *= 2;
	op->bytes = ARM32_DOUBLE;
}

static struct lanewise bitwise(uint32_t word)
{
	enum {
		AND,
		BIC,
		ORR,
		ORN,
		EOR,
		BSL,
		BIT,
		BIF
	};
	static const uint8_t codes[] = { IR_AND, IR_AND, IR_OR, IR_OR, IR_XOR };
	unsigned kind = arm32_bit(word, 24) << 2 | native_bits(word, 20, 2);
	struct lanewise op = with_three(word, ARM32_WORD);

	if (kind == ORR && op.x.place == op.y.place) {
		op = with_two(word, op.bytes);
		op.kind = LANE_COPY;
	} else if (kind <= EOR) {
		compute(&op, kind == BIC || kind == ORN ? LANE_INVERTED : LANE_OPERATION,
		        codes[kind], 0);
	} else {
		op.kind = LANE_MERGED;
		op.z = kind == BSL ? op.d : op.y;
		if (kind != BSL)
			op.y = kind == BIT ? op.d : op.x;
		if (kind == BIF)
			op.x = op.d;
	}
	return op;
}

static struct lanewise integers(uint32_t word)
{
	struct lanewise op = with_three(word, 1U << native_bits(word, 20, 2));
	unsigned kind = native_bits(word, 8, 4) << 1 | arm32_bit(word, 4);
	bool is_variant = arm32_bit(word, 24);
	enum ir_condition greater = op.is_signed ? IR_GREATER : IR_ABOVE;
	enum ir_condition less = op.is_signed ? IR_LESS : IR_BELOW;
	struct lane_source count = op.x;

	switch (kind) {
	case 3:
		return bitwise(word);
	case 6 ... 7:
		compute(&op, LANE_MASK, IR_COMPARE, kind == 6 ? greater : less ^ 1);
		break;
	case 8:
		op.kind = LANE_SHIFTED;
		op.x = op.y;
		op.y = count;
		break;
	case 12 ... 13:
	case 20 ... 21:
		compute(&op, LANE_CHOICE, IR_COMPARE, kind & 1 ? less : greater);
		op.is_pairwise = kind >= 20;
		break;
	case 16:
		compute(&op, LANE_OPERATION, is_variant ? IR_SUBTRACT : IR_ADD, 0);
		break;
	case 17:
		compute(&op, LANE_MASK, is_variant ? IR_COMPARE : IR_AND, IR_EQUAL);
		break;
	case 18:
		compute(&op, LANE_OPERATION, IR_MULTIPLY, 0);
		op.accumulates = is_variant ? IR_SUBTRACT : IR_ADD;
		break;
	case 19:
		compute(&op, is_variant ? LANE_UNKNOWN : LANE_OPERATION, IR_MULTIPLY, 0);
		break;
	case 23:
		compute(&op, is_variant ? LANE_UNKNOWN : LANE_OPERATION, IR_ADD, 0);
		op.is_pairwise = true;
		break;
	default:
		break;
	}
	return op;
}

static struct lanewise reals(uint32_t word)
{
	struct lanewise op = with_three(word, ARM32_WORD);
	unsigned kind = native_bits(word, 8, 2) << 1 | arm32_bit(word, 4);
	bool is_variant = arm32_bit(word, 24);
	bool is_second = arm32_bit(word, 21);
	enum ir_code sum = is_second ? IR_REAL_SUBTRACT : IR_REAL_ADD;

	if (arm32_bit(word, 20))
		return op;
	if ((kind == 1 && !is_variant) || kind == 3) {
		compute(&op, LANE_OPERATION, IR_REAL_MULTIPLY, 0);
		op.accumulates = is_variant ? 0 : sum;
	} else if (kind == 2 && !(is_variant && is_second)) {
		compute(&op, LANE_OPERATION, sum, 0);
		op.is_pairwise = is_variant;
	} else if (kind == 4) {
		compute(&op, LANE_MASK, IR_REAL_COMPARE,
		        (is_variant ? IR_ORDER_GREATER : 0) | (is_second ? 0 : IR_ORDER_EQUAL));
	} else if (kind == 6) {
		compute(&op, LANE_OPERATION, IR_MATH, is_second ? IR_MINIMUM : IR_MAXIMUM);
		op.is_pairwise = is_variant;
	}
	return op;
}

static struct lanewise of_different_lengths(uint32_t word)
{
	struct lanewise op = with_three(word, 1U << native_bits(word, 20, 2));
	unsigned kind = native_bits(word, 8, 4);

	if (kind == 4 || kind == 6) {
		narrow(&op);
		return op;
	}
	lengthen(&op);
	if (kind < 4) {
		compute(&op, LANE_OPERATION, kind & 2 ? IR_SUBTRACT : IR_ADD, 0);
		op.x.size <<= kind & 1;
	} else if (kind == 8 || kind == 10 || kind == 12) {
		compute(&op, LANE_OPERATION, IR_MULTIPLY, 0);
		if (kind != 12)
			op.accumulates = kind == 8 ? IR_ADD : IR_SUBTRACT;
	}
	return op;
}

static struct lanewise by_scalar(uint32_t word)
{
	static const uint8_t accumulations[][2] = { { IR_ADD, IR_REAL_ADD },
		                                    { IR_SUBTRACT, IR_REAL_SUBTRACT },
		                                    { 0, 0 } };
	unsigned size = arm32_bit(word, 21) ? ARM32_WORD : 2;
	struct lanewise op = with_three(word, size);
	unsigned row = native_bits(word, 10, 2);
	bool is_real = arm32_bit(word, 8);
	bool is_long = arm32_bit(word, 9) && row < ARRAY_SIZE(accumulations);

	op.y.is_scalar = true;
	op.y.place = native_bits(word, 0, size == 2 ? 3 : 4) * ARM32_DOUBLE +
	             arm32_bit(word, 5) * ARM32_WORD + (size == 2 ? arm32_bit(word, 3) * 2 : 0);
	op.bytes = arm32_bit(word, 24) ? ARM32_QUAD : ARM32_DOUBLE;
	if (is_long)
		lengthen(&op);
	if (row < ARRAY_SIZE(accumulations) && !(is_real && (is_long || size == 2))) {
		compute(&op, LANE_OPERATION, is_real ? IR_REAL_MULTIPLY : IR_MULTIPLY, 0);
		op.accumulates = accumulations[row][is_real];
	}
	return op;
}

static struct lanewise shifts(uint32_t word)
{
	unsigned field = arm32_bit(word, 7) << 6 | native_bits(word, 16, 6);
	unsigned bits = 1U << (31 - __builtin_clz(field));
	unsigned left = field - bits;
	unsigned right = bits - left;
	unsigned kind = native_bits(word, 8, 4);
	struct lanewise op = with_two(word, bits / 8);

	if (kind <= 1) {
		/* The IR has no shift by all of a lane's bits. */
		bool empties = right == bits && !op.is_signed;

		compute(&op, LANE_OPERATION, empties ? IR_AND : IR_SHIFT_RIGHT, op.is_signed);
		use_number(&op, empties ? 0 : MINIMUM(right, bits - 1));
		op.accumulates = kind ? IR_ADD : 0;
	} else if (kind == 5 && op.is_signed) {
		compute(&op, LANE_OPERATION, IR_SHIFT_LEFT, 0);
		use_number(&op, left);
	} else if (kind == 8 || kind == 9) {
		narrow(&op);
		if (kind == 8 && op.is_signed && !arm32_bit(word, 6))
			compute(&op, LANE_OPERATION, IR_SHIFT_RIGHT, 0);
		use_number(&op, right);
	} else if (kind == 10 && bits < 64) {
		lengthen(&op);
		compute(&op, left ? LANE_OPERATION : LANE_COPY, IR_SHIFT_LEFT, 0);
		use_number(&op, left);
	}
	return op;
}

static void compare_or_negate(struct lanewise *op, unsigned kind, bool is_real)
{
	enum {
		ABS = 6,
		NEG
	};
	static const uint8_t tests[][2] = {
		{ IR_GREATER, IR_ORDER_GREATER },
		{ IR_GREATER_EQUAL, IR_ORDER_GREATER | IR_ORDER_EQUAL },
		{ IR_EQUAL, IR_ORDER_EQUAL },
		{ IR_LESS_EQUAL, IR_ORDER_LESS | IR_ORDER_EQUAL },
		{ IR_LESS, IR_ORDER_LESS },
	};

	if (is_real && op->d.size != ARM32_WORD)
		return;
	if (is_real && kind >= ABS) {
		compute(op, LANE_OPERATION, IR_MATH, kind == ABS ? IR_ABSOLUTE : IR_NEGATE);
		return;
	}
	use_number(op, 0);
	if (kind < ARRAY_SIZE(tests))
		compute(op, LANE_MASK, is_real ? IR_REAL_COMPARE : IR_COMPARE,
		        tests[kind][is_real]);
	else if (kind >= ABS)
		op->kind = kind == ABS ? LANE_ABSOLUTE : LANE_NEGATED;
}

/* `kind` has bits 16 and 17 above bits 7 to 10. */
static struct lanewise of_one_operand(uint32_t word, unsigned kind)
{
	struct lanewise op = with_two(word, 1U << native_bits(word, 18, 2));

	switch (kind) {
	case 4 ... 5:
	case 12 ... 13:
		compute(&op, LANE_OPERATION, IR_ADD, 0);
		op.d.size *= 2;
		op.is_pairwise = true;
		op.is_signed = !(kind & 1);
		op.accumulates = kind >= 12 ? IR_ADD : 0;
		break;
	case 9 ... 10:
		compute(&op, LANE_OPERATION, IR_MATH, kind == 9 ? IR_LEADING_ZEROS : IR_COUNT_ONES);
		break;
	case 11:
		op = with_two(word, ARM32_WORD);
		compute(&op, LANE_OPERATION, IR_XOR, 0);
		use_number(&op, UINT64_MAX);
		break;
	case 16 ... 31:
		compare_or_negate(&op, kind & 7, kind & 8);
		break;
	case 36 ... 37:
	case 44:
		narrow(&op);
		if (kind == 36 && !arm32_bit(word, 6))
			op.kind = LANE_COPY;
		break;
	case 38:
		lengthen(&op);
		compute(&op, LANE_OPERATION, IR_SHIFT_LEFT, 0);
		use_number(&op, 8 * op.x.size);
		break;
	case 46:
		lengthen(&op);
		break;
	case 60 ... 63: /* in the order of ir_conversion */
		if (op.d.size == ARM32_WORD)
			compute(&op, LANE_OPERATION, IR_CONVERT, kind - 60);
		break;
	default:
		break;
	}
	return op;
}

/* False for an instruction that only moves lanes, which is then lifted already. */
static bool with_two_registers(struct arm32 *a, uint32_t word, struct lanewise *ret)
{
	unsigned kind = native_bits(word, 16, 2) << 4 | native_bits(word, 7, 4);

	if (!arm32_bit(word, 24)) {
		arm32_neon_extract(a, word);
	} else if (native_bits(word, 10, 2) == 3) {
		arm32_neon_duplicate(a, word);
	} else if (native_bits(word, 10, 2) == 2) { /* a look-up in a table */
		arm32_write_vector(a, arm32_place_d(word, ARM32_DOUBLE),
		                   emit_unknown(a->e, ARM32_DOUBLE));
	} else if (kind < 3) {
		arm32_neon_reverse(a, word);
	} else if (kind / 4 == 8) {
		arm32_neon_permute(a, word);
	} else {
		a->is_none |= native_bits(word, 18, 2) == 3;
		*ret = of_one_operand(word, kind);
		return !a->is_none;
	}
	return false;
}

void arm32_neon_data(struct arm32 *a, uint32_t word)
{
	struct lanewise op;

	arm32_guard(a);
	if ((word & 0x00b80090) == 0x00800010) {
		arm32_neon_immediate(a, word);
		return;
	}
	if (!arm32_bit(word, 23))
		op = native_bits(word, 10, 2) == 3 ? reals(word) : integers(word);
	else if (arm32_bit(word, 4))
		op = shifts(word);
	else if (native_bits(word, 20, 2) != 3)
		op = arm32_bit(word, 6) ? by_scalar(word) : of_different_lengths(word);
	else if (!with_two_registers(a, word, &op))
		return;
	arm32_each_lane(a, &op);
}
