#include "code/wasm/text.h"

#include <math.h>

enum {
	WASM_REF_NULL = 0xd0,
	/* Smaller numbers are easier to read in decimal; larger ones are often addresses. */
	DECIMAL_LIMIT = 1024,
};

void wasm_text_write_type(struct buffer *out, uint8_t type)
{
	static const char *const names[0x80] = {
		[0x7f] = "i32",  [0x7e] = "i64",     [0x7d] = "f32",       [0x7c] = "f64",
		[0x7b] = "v128", [0x70] = "funcref", [0x6f] = "externref", [0x69] = "exnref",
	};

	if (type < ARRAY_SIZE(names) && names[type])
		buffer_text(out, names[type]);
	else
		buffer_hex(out, type);
}

static void write_index(struct buffer *out, uint64_t index)
{
	buffer_char(out, ' ');
	buffer_uint(out, index);
}

static void write_block_type(struct buffer *out, int64_t type)
{
	if (type >= 0) {
		buffer_text(out, " (type");
		write_index(out, (uint64_t)type);
	} else if (type != WASM_NO_RESULT) {
		buffer_text(out, " (result ");
		wasm_text_write_type(out, type & 0x7f);
	} else {
		return;
	}
	buffer_char(out, ')');
}

static void write_real(struct buffer *out, uint64_t bits, bool is_single)
{
	union {
		uint32_t bits;
		float real;
	} single = { (uint32_t)bits };
	union {
		uint64_t bits;
		double real;
	} wide = { bits };
	double real = is_single ? single.real : wide.real;

	buffer_char(out, ' ');
	if (isfinite(real))
		buffer_real(out, real, is_single);
	else
		buffer_text(out, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

static void write_constant(struct buffer *out, const struct wasm_instruction *in)
{
	buffer_char(out, ' ');
	if (in->opcode == WASM_REF_NULL)
		wasm_text_write_type(out, in->first & 0x7f);
	else if ((int64_t)in->first < DECIMAL_LIMIT)
		buffer_int(out, (int64_t)in->first);
	else
		buffer_hex(out, in->first);
}

static void write_labels(struct buffer *out, struct reader labels)
{
	reader_uleb(&labels);
	while (reader_left(&labels))
		write_index(out, reader_uleb(&labels));
}

static void write_handlers(struct buffer *out, struct reader handlers)
{
	static const char *const kinds[] = { "catch", "catch_ref", "catch_all", "catch_all_ref" };

	write_block_type(out, reader_sleb(&handlers));
	for (reader_uleb(&handlers); reader_left(&handlers); buffer_char(out, ')')) {
		uint8_t kind = reader_u8(&handlers);

		buffer_text(out, " (");
		buffer_text(out, kind < ARRAY_SIZE(kinds) ? kinds[kind] : "?");
		if (kind < 2)
			write_index(out, reader_uleb(&handlers));
		write_index(out, reader_uleb(&handlers));
	}
}

static void write_immediates(struct buffer *out, const struct wasm_instruction *in)
{
	switch (in->shape) {
	case WASM_SHAPE_INDEX:
	case WASM_SHAPE_BYTE:
		write_index(out, in->first);
		break;
	case WASM_SHAPE_TWO_INDICES:
		write_index(out, in->first);
		write_index(out, in->second);
		break;
	case WASM_SHAPE_SIGNED:
		write_constant(out, in);
		break;
	case WASM_SHAPE_BLOCK:
		write_block_type(out, (int64_t)in->first);
		break;
	case WASM_SHAPE_MEMORY:
	case WASM_SHAPE_MEMORY_LANE:
		if (in->first) {
			buffer_text(out, " offset=");
			buffer_hex(out, in->first);
		}
		if (in->shape == WASM_SHAPE_MEMORY_LANE)
			write_index(out, span_uint(in->immediates, in->immediates.size - 1, 1));
		break;
	case WASM_SHAPE_F32:
	case WASM_SHAPE_F64:
		write_real(out, in->first, in->shape == WASM_SHAPE_F32);
		break;
	case WASM_SHAPE_V128:
		for (size_t i = 0; i < in->immediates.size; i++)
			write_index(out, span_uint(in->immediates, i, 1));
		break;
	case WASM_SHAPE_LABELS:
		write_labels(out, reader_at(in->immediates, 0));
		break;
	case WASM_SHAPE_TYPES:
		write_block_type(out, sign_extend(span_uint(in->immediates, 1, 1), 7));
		break;
	case WASM_SHAPE_HANDLERS:
		write_handlers(out, reader_at(in->immediates, 0));
		break;
	case WASM_SHAPE_NONE:
	case WASM_SHAPE_INVALID:
		break;
	}
}

bool wasm_text_write(struct buffer *out, const struct wasm_instruction *in)
{
	const char *mnemonic = wasm_mnemonic(in->opcode);

	if (!mnemonic)
		return false;
	buffer_text(out, mnemonic);
	write_immediates(out, in);
	return true;
}
