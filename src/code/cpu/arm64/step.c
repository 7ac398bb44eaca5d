/* Finds the group of an instruction, and stands in for the instructions that no group knows. */
#include "code/cpu/arm64/lanes.h"

/* What an instruction that is not known may write. */
enum {
	WRITES_D = 1,
	WRITES_D_OR_STACK = 2,
	WRITES_VECTOR_D = 4,
	WRITES_FLAGS = 8,
	WRITES_MEMORY = 16,
	WRITES_N = 32,     /* a base register, which may be the stack pointer */
	WRITES_PAIRS = 64, /* the registers after `d` and `m`, `m`, and `a` */
	WRITES_X0 = 128,
};

/* The extensions for scalable vectors, matrices and ciphers. */
static bool unknown_group(struct native *n, uint32_t word)
{
	(void)n;
	(void)word;
	return false;
}

/* Copying memory, with cpyp and its like, has the bit of vectors but writes general registers. */
static unsigned writes_of_memory(uint32_t word)
{
	return WRITES_MEMORY | WRITES_D | WRITES_PAIRS | WRITES_N | WRITES_FLAGS |
	       (bit_at(word, 26) ? WRITES_VECTOR_D : 0);
}

static unsigned writes_of_control(uint32_t word)
{
	if ((word & 0xfff00000) == 0xd5300000) /* mrs */
		return WRITES_D;
	if ((word & 0xffe00000) == 0xd5000000) /* msr, and the upkeep of caches */
		return WRITES_FLAGS | WRITES_MEMORY;
	return WRITES_D | WRITES_X0 | WRITES_FLAGS | WRITES_MEMORY;
}

static unsigned writes_of_real(uint32_t word)
{
	if ((word & 0x5f20fc00) == 0x1e200000 ||
	    (word & 0x5f200000) == 0x1e000000) /* conversions */
		return WRITES_D | WRITES_VECTOR_D | WRITES_FLAGS;
	if ((word & 0x5f203c00) == 0x1e202000 ||
	    (word & 0x5f200c00) == 0x1e200400) /* comparisons */
		return WRITES_FLAGS;
	return WRITES_VECTOR_D;
}

static unsigned writes_of(arm64_group *group, uint32_t word)
{
	if (group == arm64_integer_immediate)
		return WRITES_D_OR_STACK;
	if (group == arm64_integer_register)
		return ((word & 0xffe0fc00) == 0x9ac01000 /* irg */ ? WRITES_D_OR_STACK
		                                                    : WRITES_D) |
		       WRITES_FLAGS;
	if (group == arm64_memory || group == arm64_memory_lanes)
		return writes_of_memory(word);
	if (group == arm64_control)
		return writes_of_control(word);
	if (group == unknown_group && !bit_at(word, 27))
		return WRITES_D_OR_STACK | WRITES_VECTOR_D | WRITES_FLAGS | WRITES_MEMORY;
	return writes_of_real(word);
}

static void emit_writes(struct emitter *e, uint32_t word, unsigned writes)
{
	if (writes & WRITES_MEMORY)
		emit(e, IR_EFFECT, 0, 0, IR_NONE, IR_NONE, 0);
	if (writes & WRITES_D)
		set_or_drop(e, field_d(word), emit_unknown(e, 8));
	if (writes & WRITES_D_OR_STACK)
		set_or_stack(e, field_d(word), emit_unknown(e, 8));
	if (writes & WRITES_VECTOR_D)
		set_scalar(e, field_d(word), emit_unknown(e, IR_REGISTER_SIZE));
	if (writes & WRITES_FLAGS)
		emit_set(e, ARM64_FLAGS, 0, emit_unknown(e, IR_FLAGS_SIZE));
	if (writes & WRITES_N)
		set_or_stack(e, field_n(word), emit_unknown(e, 8));
	if (writes & WRITES_X0)
		set_or_drop(e, 0, emit_unknown(e, 8));
	if (writes & WRITES_PAIRS) {
		const unsigned others[] = { field_d(word) | 1, field_m(word), field_m(word) | 1,
			                    field_a(word) };

		for (size_t i = 0; i < sizeof(others) / sizeof(others[0]); i++)
			set_or_drop(e, others[i], emit_unknown(e, 8));
	}
}

/* Vector instructions, and with bit 28 those of them that work on one lane. */
static arm64_group *vector_group(uint32_t word)
{
	if (is_scalar(word) && !bit_at(word, 30))
		return arm64_real;
	if (bit_at(word, 31))
		return unknown_group;
	if (bit_at(word, 24) && !bit_at(word, 10))
		return arm64_vector_by_element;
	if (bit_at(word, 24))
		return native_bits(word, 19, 5) ? arm64_vector_shift : arm64_vector_immediate;
	if (!bit_at(word, 21))
		return bit_at(word, 10) ? arm64_vector_copy : arm64_vector_permute;
	if (bit_at(word, 10))
		return arm64_vector_same;
	if (!bit_at(word, 11))
		return arm64_vector_different;
	return bit_at(word, 20) ? arm64_vector_across : arm64_vector_unary;
}

/* NULL where there are no instructions. */
static arm64_group *group_of(uint32_t word)
{
	switch (native_bits(word, 25, 4)) {
	case 0x0:
		if (word <= UINT16_MAX) /* udf */
			return arm64_control;
		return bit_at(word, 31) ? unknown_group : NULL;
	case 0x2:
		return unknown_group;
	case 0x8:
	case 0x9:
		return arm64_integer_immediate;
	case 0xa:
	case 0xb:
		return arm64_control;
	case 0x6:
		return native_bits(word, 28, 2) ? arm64_memory : arm64_memory_lanes;
	case 0x4:
	case 0xc:
	case 0xe:
		return arm64_memory;
	case 0x5:
	case 0xd:
		return arm64_integer_register;
	case 0x7:
	case 0xf:
		return vector_group(word);
	default:
		return NULL;
	}
}

unsigned arm64_step(struct native *n)
{
	struct reader reader = reader_at(n->code, 0);
	uint32_t word = reader_u32(&reader);
	arm64_group *group = group_of(word);
	size_t first_op = n->e.out->ops.count;

	if (n->code.size < ARM64_INSTRUCTION_SIZE || !group)
		return 0;
	if (!group(n, word)) {
		n->e.out->ops.count = first_op;
		emit_writes(&n->e, word, writes_of(group, word));
	}
	return ARM64_INSTRUCTION_SIZE;
}
