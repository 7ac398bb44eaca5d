/* SIMD: what compilers make of plain C++, lane by lane. The rest gives an unknown value. */
#include "code/cpu/wasm/lifter.h"

enum {
	LOAD = 0x00,
	LOAD_SPLATS = 0x07, /* this and the other plurals: of 1, 2, 4 and 8 bytes */
	STORE = 0x0b,
	CONSTANT = 0x0c,
	SHUFFLE = 0x0d,
	SPLATS = 0x0f, /* then of floats and doubles */
	FIRST_LANE_ACCESS = 0x15,
	LAST_LANE_ACCESS = 0x22,
	LOAD_LANES = 0x54,
	STORE_LANES = 0x58,
	LOAD_32_ZERO = 0x5c,
	LOAD_64_ZERO = 0x5d,
	NUMBER_COUNT = 0x114,
};

/* The scalar instruction that each lane goes through. */
struct lanewise {
	uint8_t opcode;
	uint8_t size;
};

/* clang-format off */
static const struct lanewise lanewise[NUMBER_COUNT] = {
	[0x4e] = { 0x71, 4 }, { 0, 0 }, { 0x72, 4 }, { 0x73, 4 },       /* and, or, xor */
	[0x67] = { 0x8d, 4 }, { 0x8e, 4 }, { 0x8f, 4 }, { 0x90, 4 },    /* rounding */
	[0xae] = { 0x6a, 4 }, [0xb1] = { 0x6b, 4 }, [0xb5] = { 0x6c, 4 },
	[0xce] = { 0x7c, 8 }, [0xd1] = { 0x7d, 8 }, [0xd5] = { 0x7e, 8 },
	[0xe0] = { 0x8b, 4 }, { 0x8c, 4 }, { 0, 0 }, { 0x91, 4 }, { 0x92, 4 }, { 0x93, 4 },
	         { 0x94, 4 }, { 0x95, 4 }, { 0x96, 4 }, { 0x97, 4 },
	[0xec] = { 0x99, 8 }, { 0x9a, 8 }, { 0, 0 }, { 0x9f, 8 }, { 0xa0, 8 }, { 0xa1, 8 },
	         { 0xa2, 8 }, { 0xa3, 8 }, { 0xa4, 8 }, { 0xa5, 8 },
	[0xf8] = { 0xa8, 4 }, { 0xa9, 4 }, { 0xb2, 4 }, { 0xb3, 4 },    /* conversions */
};

enum shape { OF_TWO, OF_ONE, OF_THREE, TEST };

static const uint8_t shapes[NUMBER_COUNT] = {
	[0x01 ... 0x06] = OF_ONE, [0x4d] = OF_ONE, [0x52] = OF_THREE, [0x53] = TEST,
	[0x5e ... 0x62] = OF_ONE, [0x63 ... 0x64] = TEST, [0x67 ... 0x6a] = OF_ONE,
	[0x74 ... 0x75] = OF_ONE, [0x7a] = OF_ONE, [0x7c ... 0x81] = OF_ONE, [0x83 ... 0x84] = TEST,
	[0x87 ... 0x8a] = OF_ONE, [0x94] = OF_ONE, [0xa0 ... 0xa1] = OF_ONE, [0xa3 ... 0xa4] = TEST,
	[0xa7 ... 0xaa] = OF_ONE, [0xc0 ... 0xc1] = OF_ONE, [0xc3 ... 0xc4] = TEST,
	[0xc7 ... 0xca] = OF_ONE, [0xe0 ... 0xe3] = OF_ONE, [0xec ... 0xef] = OF_ONE,
	[0xf8 ... 0xff] = OF_ONE, [0x101 ... 0x104] = OF_ONE, [0x105 ... 0x10c] = OF_THREE,
	[0x113] = OF_THREE,
};
/* clang-format on */

static ir_ref append(struct wasm_lifter *w, ir_ref start, ir_ref lane)
{
	return start == IR_NONE ? lane : emit_join(&w->e, start, lane);
}

static ir_ref splat(struct wasm_lifter *w, ir_ref lane, unsigned size)
{
	for (; size < WASM_VECTOR_SIZE; size *= 2)
		lane = emit_join(&w->e, lane, lane);
	return lane;
}

static unsigned lane_offset(struct wasm_lifter *w, const struct wasm_instruction *in, unsigned size)
{
	unsigned offset = in->immediates.data[in->immediates.size - 1] * size;

	w->failed |= offset >= WASM_VECTOR_SIZE;
	return offset % WASM_VECTOR_SIZE;
}

static ir_ref replaced(struct wasm_lifter *w, ir_ref vector, unsigned offset, ir_ref lane)
{
	unsigned end = offset + emit_size_of(&w->e, lane);

	if (offset)
		lane = emit_join(&w->e, emit_slice(&w->e, vector, 0, offset), lane);
	if (end < WASM_VECTOR_SIZE)
		lane = emit_join(&w->e, lane,
		                 emit_slice(&w->e, vector, end, WASM_VECTOR_SIZE - end));
	return lane;
}

static ir_ref pop_lane(struct wasm_lifter *w, unsigned size)
{
	return emit_slice(&w->e, wasm_pop(w, MAXIMUM(size, 4)), 0, size);
}

static ir_ref access_lane(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	static const uint8_t sizes[] = { 1, 1, 1, 2, 2, 2, 4, 4, 8, 8, 4, 4, 8, 8 };
	static const char kinds[] = "sursururururur"; /* signed, unsigned, replace */
	unsigned row = (uint16_t)in->opcode - FIRST_LANE_ACCESS;
	unsigned size = sizes[row];
	unsigned offset = lane_offset(w, in, size);

	if (kinds[row] == 'r') {
		ir_ref lane = pop_lane(w, size);

		return replaced(w, wasm_pop(w, WASM_VECTOR_SIZE), offset, lane);
	}
	ir_ref lane = emit_slice(&w->e, wasm_pop(w, WASM_VECTOR_SIZE), offset, size);

	return emit_resize(&w->e, lane, MAXIMUM(size, 4), kinds[row] == 's');
}

/* Bytes that follow each other in one operand move as one slice. */
static ir_ref shuffle(struct wasm_lifter *w, const uint8_t *picks)
{
	ir_ref second = wasm_pop(w, WASM_VECTOR_SIZE);
	ir_ref first = wasm_pop(w, WASM_VECTOR_SIZE);
	ir_ref result = IR_NONE;

	for (unsigned at = 0, size; at < WASM_VECTOR_SIZE; at += size) {
		unsigned offset = picks[at] % WASM_VECTOR_SIZE;

		for (size = 1; MAXIMUM(at, offset) + size < WASM_VECTOR_SIZE; size++)
			if (picks[at + size] != picks[at] + size)
				break;
		result = append(w, result,
		                emit_slice(&w->e, picks[at] < WASM_VECTOR_SIZE ? first : second,
		                           offset, size));
	}
	return result;
}

static ir_ref compute(struct wasm_lifter *w, unsigned number)
{
	struct lanewise each = lanewise[number];
	enum shape shape = shapes[number];
	ir_ref result = IR_NONE;

	if (!each.opcode) {
		for (unsigned left = 1 + (shape == OF_TWO) + 2 * (shape == OF_THREE); left; left--)
			wasm_pop_any(w);
		w->e.out->unknown_count += !w->walk.level;
		return emit_unknown(&w->e, shape == TEST ? 4 : WASM_VECTOR_SIZE);
	}
	ir_ref b = shape == OF_TWO ? wasm_pop(w, WASM_VECTOR_SIZE) : IR_NONE;
	ir_ref a = wasm_pop(w, WASM_VECTOR_SIZE);

	for (unsigned at = 0; at < WASM_VECTOR_SIZE; at += each.size) {
		wasm_put(w, emit_slice(&w->e, a, at, each.size));
		if (b != IR_NONE)
			wasm_put(w, emit_slice(&w->e, b, at, each.size));
		wasm_numeric(w, each.opcode);
		result = append(w, result, wasm_pop(w, each.size));
	}
	return result;
}

static ir_ref load(struct wasm_lifter *w, const struct wasm_instruction *in, unsigned size)
{
	return emit_load(&w->e, wasm_pop(w, 4), in->first, size);
}

static ir_ref value_of(struct wasm_lifter *w, const struct wasm_instruction *in, unsigned number)
{
	static const uint8_t splat_sizes[] = { 1, 2, 4, 8, 4, 8 };
	unsigned size;
	ir_ref value;

	switch (number) {
	case LOAD:
		return load(w, in, WASM_VECTOR_SIZE);
	case LOAD_SPLATS ... STORE - 1:
		size = 1U << (number - LOAD_SPLATS);
		return splat(w, load(w, in, size), size);
	case CONSTANT:
		value = emit_constant(&w->e, 8, in->first);
		return emit_join(&w->e, value, emit_constant(&w->e, 8, in->second));
	case SHUFFLE:
		return shuffle(w, in->immediates.data);
	case SPLATS ... FIRST_LANE_ACCESS - 1:
		size = splat_sizes[number - SPLATS];
		return splat(w, pop_lane(w, size), size);
	case FIRST_LANE_ACCESS ... LAST_LANE_ACCESS:
		return access_lane(w, in);
	case LOAD_LANES ... STORE_LANES - 1:
		size = 1U << (number - LOAD_LANES);
		value = wasm_pop(w, WASM_VECTOR_SIZE);
		return replaced(w, value, lane_offset(w, in, size), load(w, in, size));
	case LOAD_32_ZERO:
	case LOAD_64_ZERO:
		value = load(w, in, number == LOAD_32_ZERO ? 4 : 8);
		return replaced(w, wasm_zero(w, WASM_VECTOR_SIZE), 0, value);
	default:
		return compute(w, number);
	}
}

void wasm_vector(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	unsigned number = (uint16_t)in->opcode;

	if (number != STORE && (number < STORE_LANES || number >= LOAD_32_ZERO)) {
		wasm_put(w, value_of(w, in, number));
		return;
	}
	ir_ref value = wasm_pop(w, WASM_VECTOR_SIZE);

	if (number != STORE) {
		unsigned size = 1U << (number - STORE_LANES);

		value = emit_slice(&w->e, value, lane_offset(w, in, size), size);
	}
	emit_store(&w->e, wasm_pop(w, 4), in->first, value);
}
