#include "code/wasm/instruction.h"

struct wasm_form {
	uint8_t shape;
	uint8_t pops;
	uint8_t pushes;
};

#define VARIES WASM_EFFECT_UNKNOWN, 1

/* clang-format off */
static const struct wasm_form wasm_forms[256] = {
	[0x00 ... 0x01] = { WASM_SHAPE_NONE, 0, 0 },        /* unreachable, nop */
	[0x02 ... 0x03] = { WASM_SHAPE_BLOCK, 0, 0 },       /* block, loop */
	[0x04]          = { WASM_SHAPE_BLOCK, 1, 0 },       /* if */
	[0x05]          = { WASM_SHAPE_NONE, 0, 0 },        /* else */
	[0x06]          = { WASM_SHAPE_BLOCK, 0, 0 },       /* try */
	[0x07 ... 0x09] = { WASM_SHAPE_INDEX, 0, 0 },       /* catch, throw, rethrow */
	[0x0a ... 0x0b] = { WASM_SHAPE_NONE, 0, 0 },        /* throw_ref, end */
	[0x0c]          = { WASM_SHAPE_INDEX, 0, 0 },       /* br */
	[0x0d]          = { WASM_SHAPE_INDEX, 1, 0 },       /* br_if */
	[0x0e]          = { WASM_SHAPE_LABELS, 1, 0 },      /* br_table */
	[0x0f]          = { WASM_SHAPE_NONE, 0, 0 },        /* return */
	[0x10]          = { WASM_SHAPE_INDEX, VARIES },     /* call */
	[0x11]          = { WASM_SHAPE_TWO_INDICES, VARIES },
	[0x12]          = { WASM_SHAPE_INDEX, VARIES },     /* return_call */
	[0x13]          = { WASM_SHAPE_TWO_INDICES, VARIES },
	[0x18]          = { WASM_SHAPE_INDEX, 0, 0 },       /* delegate */
	[0x19]          = { WASM_SHAPE_NONE, 0, 0 },        /* catch_all */
	[0x1a]          = { WASM_SHAPE_NONE, 1, 0 },        /* drop */
	[0x1b]          = { WASM_SHAPE_NONE, 3, 1 },        /* select */
	[0x1c]          = { WASM_SHAPE_TYPES, 3, 1 },
	[0x1f]          = { WASM_SHAPE_HANDLERS, 0, 0 },    /* try_table */
	[0x20]          = { WASM_SHAPE_INDEX, 0, 1 },       /* locals */
	[0x21]          = { WASM_SHAPE_INDEX, 1, 0 },
	[0x22]          = { WASM_SHAPE_INDEX, 1, 1 },
	[0x23]          = { WASM_SHAPE_INDEX, 0, 1 },       /* globals */
	[0x24]          = { WASM_SHAPE_INDEX, 1, 0 },
	[0x25]          = { WASM_SHAPE_INDEX, 1, 1 },       /* tables */
	[0x26]          = { WASM_SHAPE_INDEX, 2, 0 },
	[0x28 ... 0x35] = { WASM_SHAPE_MEMORY, 1, 1 },      /* loads */
	[0x36 ... 0x3e] = { WASM_SHAPE_MEMORY, 2, 0 },      /* stores */
	[0x3f]          = { WASM_SHAPE_INDEX, 0, 1 },       /* memory.size */
	[0x40]          = { WASM_SHAPE_INDEX, 1, 1 },       /* memory.grow */
	[0x41 ... 0x42] = { WASM_SHAPE_SIGNED, 0, 1 },      /* constants */
	[0x43]          = { WASM_SHAPE_F32, 0, 1 },
	[0x44]          = { WASM_SHAPE_F64, 0, 1 },
	[0x45]          = { WASM_SHAPE_NONE, 1, 1 },        /* comparisons */
	[0x46 ... 0x4f] = { WASM_SHAPE_NONE, 2, 1 },
	[0x50]          = { WASM_SHAPE_NONE, 1, 1 },
	[0x51 ... 0x66] = { WASM_SHAPE_NONE, 2, 1 },
	[0x67 ... 0x69] = { WASM_SHAPE_NONE, 1, 1 },        /* i32 */
	[0x6a ... 0x78] = { WASM_SHAPE_NONE, 2, 1 },
	[0x79 ... 0x7b] = { WASM_SHAPE_NONE, 1, 1 },        /* i64 */
	[0x7c ... 0x8a] = { WASM_SHAPE_NONE, 2, 1 },
	[0x8b ... 0x91] = { WASM_SHAPE_NONE, 1, 1 },        /* f32 */
	[0x92 ... 0x98] = { WASM_SHAPE_NONE, 2, 1 },
	[0x99 ... 0x9f] = { WASM_SHAPE_NONE, 1, 1 },        /* f64 */
	[0xa0 ... 0xa6] = { WASM_SHAPE_NONE, 2, 1 },
	[0xa7 ... 0xc4] = { WASM_SHAPE_NONE, 1, 1 },        /* conversions */
	[0xd0]          = { WASM_SHAPE_SIGNED, 0, 1 },      /* references */
	[0xd1]          = { WASM_SHAPE_NONE, 1, 1 },
	[0xd2]          = { WASM_SHAPE_INDEX, 0, 1 },
};

/* After 0xfc. */
static const struct wasm_form wasm_bulk_forms[] = {
	[0 ... 7] = { WASM_SHAPE_NONE, 1, 1 },              /* saturating conversions */
	[8]       = { WASM_SHAPE_TWO_INDICES, 3, 0 },       /* memory */
	[9]       = { WASM_SHAPE_INDEX, 0, 0 },
	[10]      = { WASM_SHAPE_TWO_INDICES, 3, 0 },
	[11]      = { WASM_SHAPE_INDEX, 3, 0 },
	[12]      = { WASM_SHAPE_TWO_INDICES, 3, 0 },       /* tables */
	[13]      = { WASM_SHAPE_INDEX, 0, 0 },
	[14]      = { WASM_SHAPE_TWO_INDICES, 3, 0 },
	[15]      = { WASM_SHAPE_INDEX, 2, 1 },
	[16]      = { WASM_SHAPE_INDEX, 0, 1 },
	[17]      = { WASM_SHAPE_INDEX, 3, 0 },
};

/* After 0xfd. */
static const uint8_t wasm_vector_shapes[] = {
	[0x00 ... 0x0b]  = WASM_SHAPE_MEMORY,
	[0x0c ... 0x0d]  = WASM_SHAPE_V128,
	[0x0e ... 0x14]  = WASM_SHAPE_NONE,
	[0x15 ... 0x22]  = WASM_SHAPE_BYTE,
	[0x23 ... 0x53]  = WASM_SHAPE_NONE,
	[0x54 ... 0x5b]  = WASM_SHAPE_MEMORY_LANE,
	[0x5c ... 0x5d]  = WASM_SHAPE_MEMORY,
	[0x5e ... 0x113] = WASM_SHAPE_NONE,
};

/* After 0xfe. */
static const uint8_t wasm_atomic_shapes[] = {
	[0x00 ... 0x02] = WASM_SHAPE_MEMORY,
	[0x03]          = WASM_SHAPE_BYTE,
	[0x10 ... 0x4e] = WASM_SHAPE_MEMORY,
};
/* clang-format on */

unsigned wasm_numeric_pops(uint8_t opcode)
{
	return wasm_forms[opcode].pops;
}

bool wasm_skip_locals(struct reader *code)
{
	for (uint64_t left = reader_uleb(code); left && !code->failed; left--) {
		reader_uleb(code);
		reader_u8(code);
	}
	return !code->failed;
}

static struct wasm_form wasm_prefixed_form(unsigned prefix, uint64_t number)
{
	if (prefix == 0xfc && number < ARRAY_SIZE(wasm_bulk_forms))
		return wasm_bulk_forms[number];
	if (prefix == 0xfd && number < ARRAY_SIZE(wasm_vector_shapes))
		return (struct wasm_form){ wasm_vector_shapes[number], VARIES };
	if (prefix == 0xfe && number < ARRAY_SIZE(wasm_atomic_shapes))
		return (struct wasm_form){ wasm_atomic_shapes[number], VARIES };
	return (struct wasm_form){ WASM_SHAPE_INVALID, 0, 0 };
}

static void wasm_read_list(struct reader *code, struct wasm_instruction *in)
{
	if (in->shape == WASM_SHAPE_HANDLERS) {
		in->first = (uint64_t)reader_sleb(code);
		in->second = reader_uleb(code);
		for (uint64_t left = in->second; left && !code->failed; left--) {
			if (reader_u8(code) < 2) /* it names a tag */
				reader_uleb(code);
			reader_uleb(code);
		}
		return;
	}
	in->first = reader_uleb(code);
	for (uint64_t left = in->first; left && !code->failed; left--)
		reader_uleb(code);
	if (in->shape == WASM_SHAPE_LABELS)
		reader_uleb(code);
}

static void wasm_read_immediates(struct reader *code, struct wasm_instruction *in)
{
	switch (in->shape) {
	case WASM_SHAPE_INVALID:
		code->failed = true;
		break;
	case WASM_SHAPE_NONE:
		break;
	case WASM_SHAPE_INDEX:
		in->first = reader_uleb(code);
		break;
	case WASM_SHAPE_TWO_INDICES:
		in->first = reader_uleb(code);
		in->second = reader_uleb(code);
		break;
	case WASM_SHAPE_SIGNED:
	case WASM_SHAPE_BLOCK:
		in->first = (uint64_t)reader_sleb(code);
		break;
	case WASM_SHAPE_MEMORY:
	case WASM_SHAPE_MEMORY_LANE:
		in->second = reader_uleb(code);
		in->first = reader_uleb(code);
		if (in->shape == WASM_SHAPE_MEMORY_LANE)
			reader_u8(code);
		break;
	case WASM_SHAPE_BYTE:
		in->first = reader_u8(code);
		break;
	case WASM_SHAPE_F32:
		in->first = reader_u32(code);
		break;
	case WASM_SHAPE_F64:
	case WASM_SHAPE_V128:
		in->first = reader_uint(code, 8);
		in->second = in->shape == WASM_SHAPE_V128 ? reader_uint(code, 8) : 0;
		break;
	case WASM_SHAPE_LABELS:
	case WASM_SHAPE_TYPES:
	case WASM_SHAPE_HANDLERS:
		wasm_read_list(code, in);
		break;
	}
}

bool wasm_instruction_read(struct reader *code, struct wasm_instruction *ret)
{
	if (!reader_left(code))
		return false;
	uint32_t opcode = reader_u8(code);
	struct wasm_form form = wasm_forms[opcode];

	if (opcode >= 0xfc) {
		uint64_t number = reader_uleb(code);

		form = wasm_prefixed_form(opcode, number);
		opcode = opcode << 16 | (uint16_t)number;
	}
	size_t start = code->pos;

	*ret = (struct wasm_instruction){
		.opcode = opcode, .shape = form.shape, .pops = form.pops, .pushes = form.pushes
	};
	wasm_read_immediates(code, ret);
	return !code->failed && span_sub(code->span, start, code->pos - start, &ret->immediates);
}
