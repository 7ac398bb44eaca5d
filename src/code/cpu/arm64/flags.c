/* Conditions and flags. */
#include "code/cpu/arm64/instruction.h"

/* The even conditions. Each odd one is the opposite of the one before it. */
static const struct {
	uint8_t of_integers;
	uint8_t of_reals;
} conditions[] = {
	{ IR_EQUAL, IR_ORDER_EQUAL },
	{ IR_ABOVE_EQUAL, IR_ORDER_EQUAL | IR_ORDER_GREATER | IR_ORDER_NAN },
	{ IR_NEGATIVE, IR_ORDER_LESS },
	{ IR_OVERFLOW, IR_ORDER_NAN },
	{ IR_ABOVE, IR_ORDER_GREATER | IR_ORDER_NAN },
	{ IR_GREATER_EQUAL, IR_ORDER_EQUAL | IR_ORDER_GREATER },
	{ IR_GREATER, IR_ORDER_GREATER },
};

ir_ref arm64_test(struct emitter *e, unsigned condition)
{
	bool is_opposite = condition & 1;

	if (condition >= ARM64_ALWAYS)
		return emit_constant(e, IR_TRUTH_SIZE, 1);
	return emit_test(e, emit_get(e, ARM64_FLAGS, 0, IR_FLAGS_SIZE),
	                 conditions[condition / 2].of_integers ^ is_opposite,
	                 conditions[condition / 2].of_reals ^ (is_opposite ? IR_ORDER_ANY : 0));
}

ir_ref arm64_flags_of_adding(struct emitter *e, ir_ref value, uint64_t number)
{
	return emit_flags(e, number ? IR_FLAGS_DIFFERENCE : IR_FLAGS_ARM_SUM, value,
	                  emit_constant(e, emit_size_of(e, value), -number));
}

static ir_ref fixed_flags(struct emitter *e, uint32_t word)
{
	bool negative = bit_at(word, 3);
	bool zero = bit_at(word, 2);
	bool carry = bit_at(word, 1);
	bool overflow = bit_at(word, 0);
	const bool holds[] = {
		zero,
		carry,
		negative,
		overflow,
		carry && !zero,
		negative == overflow,
		negative == overflow && !zero,
	};
	unsigned answers = 0;

	for (unsigned i = 0; i < ARM64_ALWAYS / 2; i++)
		answers |= 1U << (conditions[i].of_integers ^ !holds[i]);
	return emit(e, IR_FLAGS, IR_FLAGS_SIZE, IR_FLAGS_FIXED, IR_NONE, IR_NONE, answers);
}

void arm64_set_flags_if(struct emitter *e, uint32_t word, ir_ref flags)
{
	ir_ref condition = arm64_test(e, native_bits(word, 12, 4));

	emit_set(e, ARM64_FLAGS, 0, emit_select(e, condition, flags, fixed_flags(e, word)));
}

/* A logical operation clears the carry. Adding 0 does too, while subtracting 0 would set it. */
void arm64_set_logical_flags(struct emitter *e, ir_ref result)
{
	emit_set(e, ARM64_FLAGS, 0, arm64_flags_of_adding(e, result, 0));
}
