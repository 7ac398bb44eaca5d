/* 32-bit ARM. A conditional instruction is taken as executed, unless it leaves the function. */
#include "code/scan/scan_arm.h"

#include "base/reader.h"

enum {
	ARM_ALWAYS = 14,
	ARM_UNCONDITIONAL = 15,
};

enum arm_operation {
	ARM_SUB = 2,
	ARM_ADD = 4,
	ARM_MOV = 13,
	ARM_MVN = 15,
};

static unsigned arm_target(uint32_t word)
{
	return flow_bits(word, 12, 4);
}

static unsigned arm_base(uint32_t word)
{
	return flow_bits(word, 16, 4);
}

uint32_t arm_rotated_immediate(uint32_t word)
{
	unsigned rotation = 2 * flow_bits(word, 8, 4);

	return (word & 0xff) >> rotation | (word & 0xff) << (-rotation & 31);
}

uint32_t arm_wide_immediate(uint32_t word)
{
	return arm_base(word) << 12 | flow_bits(word, 0, 12);
}

enum flow_result arm_wrote(struct flow *flow, unsigned reg, bool is_conditional)
{
	if (reg != ARM_PC)
		return FLOW_NEXT;
	flow_branch_register(flow, ARM_PC);
	return is_conditional ? FLOW_NEXT : FLOW_END;
}

void arm_coprocessor(struct flow *flow, uint32_t word)
{
	uint64_t offset = (uint64_t)(word & 0xff) * 4;

	if ((word & 0x0f3f0e00) == 0x0d1f0a00) /* vldr from a literal pool */
		flow_data(flow,
		          (flow->value[ARM_PC] & ~(uint64_t)3) +
		                  (flow_bits(word, 23, 1) ? offset : -offset),
		          flow_bits(word, 8, 1) ? 8 : 4);
	else if ((word & 0x0ff00000) == 0x0c500000) /* vmov to two registers */
		flow_forget(flow, FLOW_BIT(arm_target(word)) | FLOW_BIT(arm_base(word)));
	else if ((word & 0x0e200000) == 0x0c200000) /* vldm and vstm that write back */
		flow_forget(flow, FLOW_BIT(arm_base(word)));
	else if ((word & 0x0f100010) == 0x0e100010) /* vmov to one, mrc */
		flow_forget(flow, FLOW_BIT(arm_target(word)));
}

enum flow_result arm_multiple(struct flow *flow, uint32_t word, bool is_conditional)
{
	bool is_load = flow_bits(word, 20, 1);

	if (is_conditional && arm_base(word) == ARM_STACK)
		return FLOW_NEXT;
	if (!is_load && flow->may_have_ended && arm_base(word) == ARM_STACK &&
	    flow_bits(word, 21, 1))
		return FLOW_INVALID; /* push: the next function */
	flow_forget(flow, flow_bits(word, 21, 1) << arm_base(word) | (is_load ? word & 0xffff : 0));
	return is_load && word & FLOW_BIT(ARM_PC) && !is_conditional ? FLOW_END : FLOW_NEXT;
}

static enum flow_result arm_data_processing(struct flow *flow, uint32_t word, bool is_conditional)
{
	unsigned operation = flow_bits(word, 21, 4);
	unsigned target = arm_target(word);
	bool is_immediate = flow_bits(word, 25, 1);
	bool is_plain_register = !is_immediate && !flow_bits(word, 4, 8);
	uint32_t immediate = arm_rotated_immediate(word);

	if (operation >> 2 == 2) /* tst, teq, cmp, cmn */
		return FLOW_NEXT;
	if (is_immediate && (operation == ARM_ADD || operation == ARM_SUB))
		flow_add(flow, target, arm_base(word),
		         operation == ARM_ADD ? immediate : -immediate);
	else if (is_immediate && (operation == ARM_MOV || operation == ARM_MVN))
		flow_set(flow, target, operation == ARM_MOV ? immediate : ~immediate);
	else if (is_plain_register && operation == ARM_ADD)
		flow_add_register(flow, target, arm_base(word), word & 15);
	else if (is_plain_register && operation == ARM_MOV)
		flow_copy(flow, target, word & 15);
	else
		flow_forget(flow, FLOW_BIT(target));
	return arm_wrote(flow, target, is_conditional);
}

/* ldr, ldrb, str and strb. */
static enum flow_result arm_single(struct flow *flow, uint32_t word, bool is_conditional)
{
	unsigned target = arm_target(word);
	unsigned base = arm_base(word);
	unsigned width = flow_bits(word, 22, 1) ? 1 : 4;
	bool is_indexed = flow_bits(word, 25, 1);
	bool adds = flow_bits(word, 23, 1);
	bool is_post_indexed = !flow_bits(word, 24, 1);
	bool is_load = flow_bits(word, 20, 1);
	uint32_t offset = adds ? flow_bits(word, 0, 12) : -flow_bits(word, 0, 12);

	if (is_load) {
		if (!is_indexed && base == ARM_PC)
			flow_load_literal(flow, target, flow->value[ARM_PC] + offset, width);
		else if (!is_indexed || is_post_indexed)
			flow_load_offset(flow, target, base, is_post_indexed ? 0 : offset, width);
		else if (adds && !flow_bits(word, 4, 8))
			flow_load_indexed(flow, target, base, word & 15, width);
		else
			flow_forget(flow, FLOW_BIT(target));
	} else if (!is_indexed) {
		flow_store(flow, target, base, offset);
	}
	if (is_post_indexed || flow_bits(word, 21, 1))
		flow_add(flow, base, is_indexed ? FLOW_NO_REGISTER : base, offset);
	return is_load ? arm_wrote(flow, target, is_conditional) : FLOW_NEXT;
}

/* Multiplications, exclusive accesses, and halfword and doubleword transfers. */
static void arm_extra(struct flow *flow, uint32_t word)
{
	uint32_t target = FLOW_BIT(arm_target(word));
	uint32_t base = FLOW_BIT(arm_base(word));
	unsigned form = flow_bits(word, 5, 2);

	if (form == 0 && flow_bits(word, 24, 1))
		flow_forget(flow, flow_bits(word, 20, 3) == 3 ? target * 3 : target);
	else if (form == 0)
		flow_forget(flow, flow_bits(word, 23, 1) || flow_bits(word, 21, 2) == 2
		                          ? base | target
		                          : base);
	else if (flow_bits(word, 20, 1))
		flow_forget(flow, target);
	else if (form == 2) /* ldrd */
		flow_forget(flow, target * 3);
	if (form && (!flow_bits(word, 24, 1) || flow_bits(word, 21, 1)))
		flow_forget(flow, base);
}

/* The encodings of the comparisons that would set no flags. */
static enum flow_result arm_miscellaneous(struct flow *flow, uint32_t word, bool is_conditional)
{
	if ((word & 0x0ff00000) == 0x03000000) {
		flow_set(flow, arm_target(word), arm_wide_immediate(word));
	} else if ((word & 0x0ff00000) == 0x03400000) {
		flow_insert(flow, arm_target(word), arm_wide_immediate(word), 16);
	} else if ((word & 0x0ffffff0) == 0x012fff30) { /* blx */
		flow_call_register(flow, word & 15);
		return is_conditional ? FLOW_NEXT : FLOW_CALLED;
	} else if ((word & 0x0ffffff0) == 0x012fff10) { /* bx */
		if ((word & 15) != ARM_LINK)
			flow_branch_register(flow, word & 15);
		return is_conditional ? FLOW_NEXT : FLOW_END;
	} else if (!flow_bits(word, 25, 1)) {
		flow_forget(flow, FLOW_BIT(arm_target(word)) | FLOW_BIT(arm_base(word)));
	}
	return FLOW_NEXT;
}

static enum flow_result arm_branch(struct flow *flow, uint32_t word, unsigned condition)
{
	uint64_t target = flow->value[ARM_PC] + (uint64_t)sign_extend(word, 24) * 4;
	unsigned link = flow_bits(word, 24, 1);

	if (condition == ARM_UNCONDITIONAL) /* blx, to Thumb */
		flow_call(flow, target + 2 * link + 1);
	else if (link)
		flow_call(flow, target);
	else
		flow_branch(flow, target);
	if (condition < ARM_ALWAYS)
		return FLOW_NEXT;
	return link || condition == ARM_UNCONDITIONAL ? FLOW_CALLED : FLOW_END;
}

static enum flow_result arm_step(struct flow *flow)
{
	uint32_t word = (uint32_t)span_uint(flow->code, 0, 4);
	unsigned condition = word >> 28;
	unsigned group = flow_bits(word, 25, 3);
	bool is_conditional = condition < ARM_ALWAYS;
	bool is_undefined =
		condition == ARM_UNCONDITIONAL && (group == 0 || group == 4 || group > 5);

	/* No flags are live after a call, or where no branch leads. */
	if (flow->may_be_data && (is_conditional || is_undefined)) {
		flow_data(flow, flow->site, 4);
		return FLOW_END;
	}
	if (is_undefined)
		return FLOW_INVALID;
	flow_set_base(flow, ARM_PC, flow->site + 8);
	if (group == 5)
		return arm_branch(flow, word, condition);
	if (condition == ARM_UNCONDITIONAL) { /* vectors and hints */
		if ((word & 0x0f100000) == 0x04000000 && (word & 15) != ARM_PC)
			flow_forget(flow, FLOW_BIT(arm_base(word)));
	} else if (group == 0 && (word & 0x90) == 0x90) {
		arm_extra(flow, word);
	} else if (group < 2) {
		return (word & 0x01900000) == 0x01000000
		               ? arm_miscellaneous(flow, word, is_conditional)
		               : arm_data_processing(flow, word, is_conditional);
	} else if (group == 2 || (group == 3 && !flow_bits(word, 4, 1))) {
		return arm_single(flow, word, is_conditional);
	} else if ((word & 0x0ff000f0) == 0x07f000f0) { /* udf */
		return FLOW_END;
	} else if (group == 3) { /* extensions and bit fields; divisions write the other field */
		flow_forget(flow,
		            FLOW_BIT(arm_target(word)) | (uint32_t)(flow_bits(word, 23, 2) == 2)
		                                                 << arm_base(word));
	} else if (group == 4) {
		return arm_multiple(flow, word, is_conditional);
	} else {
		arm_coprocessor(flow, word);
	}
	return FLOW_NEXT;
}

const struct flow_cpu flow_arm = {
	.step = arm_step,
	.alignment = 4,
	.caller_saved = ARM_CALLER_SAVED,
	.frame_registers = FLOW_BIT(ARM_STACK) | FLOW_BIT(ARM_FRAME),
	.argument_count = 4,
	.arguments = { 0, 1, 2, 3 },
};
