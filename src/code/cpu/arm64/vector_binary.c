/* Vector instructions with two sources. Those that saturate, halve or estimate are not known. */
#include "code/cpu/arm64/lanes.h"

/* Which forms an instruction has. */
enum {
	PAIRWISE = 1,   /* of neighbouring lanes */
	SCALAR = 2,     /* also of one lane; for integers, only of 8 bytes */
	LONG_LANES = 4, /* also of integers of 8 bytes */
	WIDENS = 8,
};

struct rule {
	uint8_t operation;
	uint8_t forms;
};

static ir_ref lane_result(struct emitter *e, uint32_t word, struct rule rule, unsigned index,
                          ir_ref a, ir_ref b)
{
	ir_ref old = IR_NONE;

	if (rule.operation >= LANE_ADD_PRODUCT)
		old = get_lane(e, field_d(word), index, emit_size_of(e, a));
	return arm64_lane(e, rule.operation, !is_unsigned(word), a, b, old);
}

static bool same_size(struct emitter *e, uint32_t word, struct rule rule, unsigned size)
{
	struct lanes lanes = { .count = lane_count(word, size) };

	if (!rule.operation || (is_scalar(word) && !(rule.forms & SCALAR)))
		return false;
	for (unsigned i = 0; i < lanes.count; i++) {
		unsigned source = 2 * i < lanes.count ? field_n(word) : field_m(word);
		unsigned first = 2 * i % lanes.count;
		bool is_pairwise = rule.forms & PAIRWISE;
		ir_ref a = is_pairwise ? get_lane(e, source, first, size)
		                       : get_lane(e, field_n(word), i, size);
		ir_ref b = is_pairwise ? get_lane(e, source, first + 1, size)
		                       : get_lane(e, field_m(word), i, size);

		lanes.values[i] = lane_result(e, word, rule, i, a, b);
	}
	return arm64_set_lanes(e, word, 0, &lanes);
}

/* Bits have no lanes. Those of a float suit most code. */
static bool logical(struct emitter *e, uint32_t word)
{
	static const uint8_t operations[2][4] = {
		{ LANE_AND, LANE_CLEAR, LANE_OR, LANE_OR_NOT },
		{ LANE_XOR, LANE_CHOOSE_BY_OLD, LANE_INSERT_IF_SET, LANE_INSERT_IF_CLEAR },
	};
	struct rule rule = { operations[is_unsigned(word)][native_bits(word, 22, 2)], 0 };

	if (rule.operation != LANE_OR || field_n(word) != field_m(word))
		return same_size(e, word, rule, 4);
	set_scalar(e, field_d(word), get_lane(e, field_n(word), 0, vector_size(word)));
	return !is_scalar(word);
}

bool arm64_vector_same(struct native *n, uint32_t word)
{
	enum {
		LOGICAL = 0x03,
		FIRST_REAL = 0x18,
		ANY = SCALAR | LONG_LANES
	};
	/* By the opcode and the U bit */
	static const struct rule of_integers[FIRST_REAL][2] = {
		[0x06] = { { LANE_GREATER, ANY }, { LANE_GREATER, ANY } },
		[0x07] = { { LANE_GREATER_EQUAL, ANY }, { LANE_GREATER_EQUAL, ANY } },
		[0x08] = { { LANE_SHIFT, ANY }, { LANE_SHIFT, ANY } },
		[0x0c] = { { LANE_MAXIMUM, 0 }, { LANE_MAXIMUM, 0 } },
		[0x0d] = { { LANE_MINIMUM, 0 }, { LANE_MINIMUM, 0 } },
		[0x0e] = { { LANE_DISTANCE, 0 }, { LANE_DISTANCE, 0 } },
		[0x0f] = { { LANE_ADD_DISTANCE, 0 }, { LANE_ADD_DISTANCE, 0 } },
		[0x10] = { { LANE_ADD, ANY }, { LANE_SUBTRACT, ANY } },
		[0x11] = { { LANE_SHARES_BITS, ANY }, { LANE_EQUAL, ANY } },
		[0x12] = { { LANE_ADD_PRODUCT, 0 }, { LANE_SUBTRACT_PRODUCT, 0 } },
		[0x13] = { { LANE_MULTIPLY, 0 } },
		[0x14] = { { LANE_MAXIMUM, PAIRWISE }, { LANE_MAXIMUM, PAIRWISE } },
		[0x15] = { { LANE_MINIMUM, PAIRWISE }, { LANE_MINIMUM, PAIRWISE } },
		[0x17] = { { LANE_ADD, PAIRWISE | LONG_LANES } },
	};
	/* By bit 23, the opcode and the U bit */
	static const struct rule of_reals[2][8][2] = {
		[0][0] = { { LANE_REAL_MAXIMUM_NUMBER, 0 },
		           { LANE_REAL_MAXIMUM_NUMBER, PAIRWISE } },
		[0][1] = { { LANE_REAL_ADD_PRODUCT, 0 } },
		[0][2] = { { LANE_REAL_ADD, 0 }, { LANE_REAL_ADD, PAIRWISE } },
		[0][3] = { [1] = { LANE_REAL_MULTIPLY, 0 } },
		[0][4] = { { LANE_REAL_EQUAL, SCALAR }, { LANE_REAL_GREATER_EQUAL, SCALAR } },
		[0][5] = { [1] = { LANE_REAL_LARGER_EQUAL, SCALAR } },
		[0][6] = { { LANE_REAL_MAXIMUM, 0 }, { LANE_REAL_MAXIMUM, PAIRWISE } },
		[0][7] = { [1] = { LANE_REAL_DIVIDE, 0 } },
		[1][0] = { { LANE_REAL_MINIMUM_NUMBER, 0 },
		           { LANE_REAL_MINIMUM_NUMBER, PAIRWISE } },
		[1][1] = { { LANE_REAL_SUBTRACT_PRODUCT, 0 } },
		[1][2] = { { LANE_REAL_SUBTRACT, 0 }, { LANE_REAL_DISTANCE, SCALAR } },
		[1][4] = { [1] = { LANE_REAL_GREATER, SCALAR } },
		[1][5] = { [1] = { LANE_REAL_LARGER, SCALAR } },
		[1][6] = { { LANE_REAL_MINIMUM, 0 }, { LANE_REAL_MINIMUM, PAIRWISE } },
	};
	unsigned opcode = native_bits(word, 11, 5);
	unsigned size = integer_lane_size(word);

	if (opcode == LOGICAL)
		return logical(&n->e, word);
	if (opcode >= FIRST_REAL)
		return same_size(&n->e, word,
		                 of_reals[bit_at(word, 23)][opcode - FIRST_REAL][is_unsigned(word)],
		                 real_lane_size(word));
	struct rule rule = of_integers[opcode][is_unsigned(word)];

	if (size == 8 ? !(rule.forms & LONG_LANES) : is_scalar(word))
		return false;
	return same_size(&n->e, word, rule, size);
}

static ir_ref get_widened(struct emitter *e, uint32_t word, unsigned vector, unsigned index,
                          unsigned size)
{
	return emit_resize(e, get_lane(e, vector, index, size), 2 * size, !is_unsigned(word));
}

/* The sources or the result have lanes of twice the size. */
bool arm64_vector_different(struct native *n, uint32_t word)
{
	enum {
		ADDL,
		ADDW,
		SUBL,
		SUBW,
		ADDHN,
		ABAL,
		SUBHN,
		ABDL,
		MLAL,
		MLSL = 10,
		MULL = 12
	};
	static const uint8_t operations[16] = {
		[ADDL] = LANE_ADD,         [ADDW] = LANE_ADD,
		[SUBL] = LANE_SUBTRACT,    [SUBW] = LANE_SUBTRACT,
		[ADDHN] = LANE_ADD,        [ABAL] = LANE_ADD_DISTANCE,
		[SUBHN] = LANE_SUBTRACT,   [ABDL] = LANE_DISTANCE,
		[MLAL] = LANE_ADD_PRODUCT, [MLSL] = LANE_SUBTRACT_PRODUCT,
		[MULL] = LANE_MULTIPLY,
	};
	struct emitter *e = &n->e;
	unsigned opcode = native_bits(word, 12, 4);
	struct rule rule = { operations[opcode], 0 };
	unsigned size = integer_lane_size(word);
	bool narrows = opcode == ADDHN || opcode == SUBHN;
	bool is_a_wide = narrows || opcode == ADDW || opcode == SUBW;
	struct lanes lanes = { .count = 8 / size };
	unsigned first = is_full(word) ? lanes.count : 0;

	if (!rule.operation || size == 8 || is_scalar(word) || (narrows && is_unsigned(word)))
		return false;
	for (unsigned i = 0; i < lanes.count; i++) {
		ir_ref a = is_a_wide ? get_lane(e, field_n(word), i, 2 * size)
		                     : get_widened(e, word, field_n(word), first + i, size);
		ir_ref b = narrows ? get_lane(e, field_m(word), i, 2 * size)
		                   : get_widened(e, word, field_m(word), first + i, size);
		ir_ref value = lane_result(e, word, rule, i, a, b);

		lanes.values[i] = narrows ? emit_slice(e, value, size, size) : value;
	}
	return arm64_set_lanes(e, word, narrows ? first : 0, &lanes);
}

/* The one lane of `m` that serves all lanes. The smaller it is, the more bits its index takes. */
static ir_ref get_element(struct emitter *e, uint32_t word, unsigned size)
{
	unsigned offset = 8 * bit_at(word, 11) + 4 * bit_at(word, 21);

	if (size == 2)
		return get_lane(e, native_bits(word, 16, 4), offset / 2 + bit_at(word, 20), size);
	return get_lane(e, field_m(word), offset / size, size);
}

bool arm64_vector_by_element(struct native *n, uint32_t word)
{
	/* By the opcode and the U bit. Those with a scalar form are the ones of reals. */
	static const struct rule rules[16][2] = {
		[0x0] = { [1] = { LANE_ADD_PRODUCT, 0 } },
		[0x1] = { { LANE_REAL_ADD_PRODUCT, SCALAR } },
		[0x2] = { { LANE_ADD_PRODUCT, WIDENS }, { LANE_ADD_PRODUCT, WIDENS } },
		[0x4] = { [1] = { LANE_SUBTRACT_PRODUCT, 0 } },
		[0x5] = { { LANE_REAL_SUBTRACT_PRODUCT, SCALAR } },
		[0x6] = { { LANE_SUBTRACT_PRODUCT, WIDENS }, { LANE_SUBTRACT_PRODUCT, WIDENS } },
		[0x8] = { { LANE_MULTIPLY, 0 } },
		[0x9] = { { LANE_REAL_MULTIPLY, SCALAR } },
		[0xa] = { { LANE_MULTIPLY, WIDENS }, { LANE_MULTIPLY, WIDENS } },
	};
	struct emitter *e = &n->e;
	struct rule rule = rules[native_bits(word, 12, 4)][is_unsigned(word)];
	unsigned size = integer_lane_size(word);
	bool is_real = rule.forms & SCALAR;
	bool widens = rule.forms & WIDENS;
	struct lanes lanes = { .count = widens ? 8 / size : lane_count(word, size) };
	unsigned first = is_full(word) ? lanes.count : 0;

	if (!rule.operation || size < (is_real ? 4 : 2) || (is_scalar(word) && !is_real) ||
	    (size == 8 && (!is_real || bit_at(word, 21))))
		return false;
	ir_ref b = emit_resize(e, get_element(e, word, size), size << widens, !is_unsigned(word));

	for (unsigned i = 0; i < lanes.count; i++) {
		ir_ref a = widens ? get_widened(e, word, field_n(word), first + i, size)
		                  : get_lane(e, field_n(word), i, size);

		lanes.values[i] = lane_result(e, word, rule, i, a, b);
	}
	return arm64_set_lanes(e, word, 0, &lanes);
}
