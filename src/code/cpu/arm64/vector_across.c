/* Vector instructions that make one result of several lanes. */
#include "code/cpu/arm64/lanes.h"

static bool reduce(struct emitter *e, uint32_t word, enum lane_operation operation, unsigned size,
                   unsigned result_size)
{
	unsigned count = is_scalar(word) ? 2 : lane_count(word, size);
	bool is_signed = !is_unsigned(word);
	ir_ref value = IR_NONE;

	if (!is_scalar(word) && count < 4)
		return false;
	for (unsigned i = 0; i < count; i++) {
		ir_ref lane =
			emit_resize(e, get_lane(e, field_n(word), i, size), result_size, is_signed);

		value = i ? arm64_lane(e, operation, is_signed, value, lane, IR_NONE) : lane;
	}
	set_scalar(e, field_d(word), value);
	return true;
}

/* One result from all lanes, or in the scalar forms from the first two. */
bool arm64_vector_across(struct native *n, uint32_t word)
{
	enum {
		ADDLV = 0x03,
		MAXV = 0x0a,
		MINV = 0x1a,
		ADDV,
		FMAXNM = OPCODE_U | 0x0c,
		FADDP,
		FMAX = OPCODE_U | 0x0f
	};
	struct emitter *e = &n->e;
	unsigned size = integer_lane_size(word);
	unsigned real_size = real_lane_size(word);

	if (native_bits(word, 17, 3))
		return false;
	switch (unary_opcode(word)) {
	case ADDLV:
	case ADDLV | OPCODE_U:
		return !is_scalar(word) && reduce(e, word, LANE_ADD, size, 2 * size);
	case MAXV:
	case MAXV | OPCODE_U:
		return !is_scalar(word) && reduce(e, word, LANE_MAXIMUM, size, size);
	case MINV:
	case MINV | OPCODE_U:
		return !is_scalar(word) && reduce(e, word, LANE_MINIMUM, size, size);
	case ADDV:
		return (!is_scalar(word) || size == 8) && reduce(e, word, LANE_ADD, size, size);
	case FADDP:
		return is_scalar(word) && !bit_at(word, 23) &&
		       reduce(e, word, LANE_REAL_ADD, real_size, real_size);
	case FMAXNM:
	case FMAX:
		return reduce(e, word, bit_at(word, 23) ? LANE_REAL_MINIMUM : LANE_REAL_MAXIMUM,
		              real_size, real_size);
	default:
		return false;
	}
}
