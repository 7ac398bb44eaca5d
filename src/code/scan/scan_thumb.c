/* Thumb-2. A 32-bit instruction is one word, with its first halfword on top. */
#include "base/reader.h"
#include "code/scan/scan_arm.h"

static uint64_t thumb_aligned_pc(const struct flow *flow)
{
	return flow->value[ARM_PC] & ~(uint64_t)3;
}

static void thumb_branch(struct flow *flow, int64_t distance)
{
	flow_branch(flow, (flow->site + 4 + (uint64_t)distance) | 1);
}

/* Shifts, sums and logic on the low registers. */
static void thumb_arithmetic(struct flow *flow, uint32_t half)
{
	unsigned low = half & 7;
	unsigned source = flow_bits(half, 3, 3);
	unsigned other = flow_bits(half, 6, 3);
	unsigned high = flow_bits(half, 8, 3);
	uint32_t byte = half & 0xff;

	if (half >> 6 == 0) /* movs */
		flow_copy(flow, low, source);
	else if (half >> 9 == 0x0c)
		flow_add_register(flow, low, source, other);
	else if (half >> 10 == 0x07)
		flow_add(flow, low, source, flow_bits(half, 9, 1) ? -other : other);
	else if (half >> 11 == 4)
		flow_set(flow, high, byte);
	else if (half >> 12 == 3)
		flow_add(flow, high, high, flow_bits(half, 11, 1) ? -byte : byte);
	else if (half >> 11 != 5 && half >> 6 != 0x108 && half >> 7 != 0x85) /* not cmp, tst, cmn */
		flow_forget(flow, FLOW_BIT(low));
}

/* add, cmp, mov, bx and blx on any register. */
static enum flow_result thumb_high(struct flow *flow, uint32_t half, bool is_conditional)
{
	unsigned target = flow_bits(half, 7, 1) << 3 | (half & 7);
	unsigned source = flow_bits(half, 3, 4);

	switch (flow_bits(half, 8, 2)) {
	case 0:
		flow_add_register(flow, target, source, target);
		return arm_wrote(flow, target, is_conditional);
	case 2:
		flow_copy(flow, target, source);
		return arm_wrote(flow, target, is_conditional);
	case 3:
		if (flow_bits(half, 7, 1)) {
			flow_call_register(flow, source);
			return FLOW_CALLED;
		}
		if (source != ARM_LINK)
			flow_branch_register(flow, source);
		return is_conditional ? FLOW_NEXT : FLOW_END;
	default:
		return FLOW_NEXT;
	}
}

static void thumb_transfer(struct flow *flow, uint32_t half)
{
	unsigned target = half & 7;
	unsigned base = flow_bits(half, 3, 3);
	unsigned form = half >> 12;

	if (half >> 9 == 0x2c) {
		flow_load_indexed(flow, target, base, flow_bits(half, 6, 3), 4);
	} else if (form == 5) {
		if (flow_bits(half, 9, 3) > 2)
			flow_forget(flow, FLOW_BIT(target));
	} else if (form == 9 && flow_bits(half, 11, 1)) {
		flow_load_offset(flow, flow_bits(half, 8, 3), ARM_STACK, (half & 0xff) * 4, 4);
	} else if (form == 9) {
		flow_store(flow, flow_bits(half, 8, 3), ARM_STACK, (half & 0xff) * 4);
	} else if (flow_bits(half, 11, 1)) {
		unsigned width = form == 6 ? 4 : form - 6;

		flow_load_offset(flow, target, base, flow_bits(half, 6, 5) * width, width);
	}
}

static enum flow_result thumb_miscellaneous(struct flow *flow, uint32_t half, bool is_conditional)
{
	uint32_t low_registers = half & 0xff;

	if ((half & 0x0500) == 0x0100) /* cbz, cbnz */
		thumb_branch(flow, flow_bits(half, 9, 1) << 6 | flow_bits(half, 3, 5) << 1);
	else if (half >> 9 == 0x5a) /* push and pop, as their long forms */
		return arm_multiple(flow, 0xe92d0000 | low_registers, is_conditional);
	else if (half >> 9 == 0x5e)
		return arm_multiple(flow,
		                    0xe8bd0000 | flow_bits(half, 8, 1) << ARM_PC | low_registers,
		                    is_conditional);
	else if (half >> 8 == 0xbf && half & 15) /* it */
		flow->predicated = 4 - (unsigned)__builtin_ctz(half);
	else if (half >> 8 == 0xb2 || half >> 8 == 0xba) /* extend, rev */
		flow_forget(flow, FLOW_BIT(half & 7));
	return FLOW_NEXT;
}

static enum flow_result thumb_short(struct flow *flow, uint32_t half, bool is_conditional)
{
	unsigned high = flow_bits(half, 8, 3);
	uint32_t byte = half & 0xff;

	if (half < 0x4400) {
		thumb_arithmetic(flow, half);
	} else if (half < 0x4800) {
		return thumb_high(flow, half, is_conditional);
	} else if (half < 0x5000) {
		flow_load_literal(flow, high, thumb_aligned_pc(flow) + byte * 4, 4);
	} else if (half < 0xa000) {
		thumb_transfer(flow, half);
	} else if (half < 0xa800) { /* adr */
		flow_set_address(flow, high, thumb_aligned_pc(flow) + byte * 4);
	} else if (half >> 12 == 0xb) {
		return thumb_miscellaneous(flow, half, is_conditional);
	} else if (half < 0xd000) { /* add from sp, stm, ldm */
		flow_forget(flow, FLOW_BIT(high) | (half >= 0xc800 ? byte : 0));
	} else if (half < 0xde00) {
		thumb_branch(flow, sign_extend(byte, 8) * 2);
	} else if (half < 0xe000) { /* udf, svc */
		return FLOW_END;
	} else {
		thumb_branch(flow, sign_extend(half, 11) * 2);
		return is_conditional ? FLOW_NEXT : FLOW_END;
	}
	return FLOW_NEXT;
}

/* tbb and tbh. The table follows, and ends where its nearest case begins. */
static enum flow_result thumb_switch(struct flow *flow, unsigned width)
{
	struct span table = span_from(flow->code, 4);
	size_t end = table.size;
	size_t size = 0;

	for (; size + width <= end; size += width) {
		size_t distance = 2 * span_uint(table, size, width);

		if (distance <= size || distance >= table.size)
			break;
		end = MINIMUM(end, distance);
		thumb_branch(flow, (int64_t)distance);
	}
	size += size & 1;
	if (size)
		flow_data(flow, flow->site + 4, (unsigned)size);
	flow->length += (unsigned)size;
	return FLOW_END;
}

static uint32_t thumb_immediate_field(uint32_t word)
{
	return flow_bits(word, 26, 1) << 11 | flow_bits(word, 12, 3) << 8 | (word & 0xff);
}

uint32_t thumb_wide_immediate(uint32_t word)
{
	return flow_bits(word, 16, 4) << 12 | thumb_immediate_field(word);
}

static uint32_t thumb_modified_immediate(uint32_t word)
{
	static const uint32_t repeats[] = { 1, 0x00010001, 0x01000100, 0x01010101 };
	uint32_t field = thumb_immediate_field(word);

	if (field < 0x400)
		return (field & 0xff) * repeats[field >> 8];
	return (0x80 | (field & 0x7f)) << (32 - (field >> 7));
}

static void thumb_immediate(struct flow *flow, uint32_t word)
{
	unsigned target = flow_bits(word, 8, 4);
	unsigned source = flow_bits(word, 16, 4);
	unsigned operation = flow_bits(word, 21, 5);
	bool is_plain = flow_bits(word, 25, 1);
	uint32_t value = is_plain ? thumb_immediate_field(word) : thumb_modified_immediate(word);

	flow->value[ARM_PC] = thumb_aligned_pc(flow);
	if (target == ARM_PC) /* a comparison */
		return;
	if (operation == 0x12)
		flow_set(flow, target, thumb_wide_immediate(word));
	else if (operation == 0x16)
		flow_insert(flow, target, thumb_wide_immediate(word), 16);
	else if (operation == 0x08 || operation == 0x10)
		flow_add(flow, target, source, value);
	else if (operation == 0x0d || operation == 0x15)
		flow_add(flow, target, source, -value);
	else if ((operation == 2 || operation == 3) && source == ARM_PC) /* mov, mvn */
		flow_set(flow, target, operation == 2 ? value : ~value);
	else
		flow_forget(flow, FLOW_BIT(target));
}

uint64_t thumb_branch_target(uint64_t site, uint32_t word)
{
	uint32_t sign = flow_bits(word, 26, 1);
	uint32_t field = sign << 24 | (flow_bits(~word, 13, 1) ^ sign) << 23 |
	                 (flow_bits(~word, 11, 1) ^ sign) << 22 | flow_bits(word, 16, 10) << 12 |
	                 flow_bits(word, 0, 11) << 1;
	uint32_t target = (uint32_t)(site + 4 + (uint64_t)sign_extend(field, 25));

	return flow_bits(word, 12, 1) ? target | 1 : target & ~3U;
}

static enum flow_result thumb_control(struct flow *flow, uint32_t word, bool is_conditional)
{
	if (flow_bits(word, 14, 1)) {
		flow_call(flow, thumb_branch_target(flow->site, word));
		return FLOW_CALLED;
	}
	if (flow_bits(word, 12, 1)) {
		flow_branch(flow, thumb_branch_target(flow->site, word));
		return is_conditional ? FLOW_NEXT : FLOW_END;
	}
	if (flow_bits(word, 23, 3) != 7)
		thumb_branch(flow, sign_extend(flow_bits(word, 26, 1) << 20 |
		                                       flow_bits(word, 11, 1) << 19 |
		                                       flow_bits(word, 13, 1) << 18 |
		                                       flow_bits(word, 16, 6) << 12 |
		                                       flow_bits(word, 0, 11) << 1,
		                               21));
	else if (flow_bits(word, 20, 7) == 0x7f) /* udf */
		return FLOW_END;
	return FLOW_NEXT;
}

/* ldr, str and their kin, with one register. */
static enum flow_result thumb_single(struct flow *flow, uint32_t word, bool is_conditional)
{
	unsigned base = flow_bits(word, 16, 4);
	unsigned target = flow_bits(word, 12, 4);
	unsigned width = 1U << flow_bits(word, 21, 2);
	bool is_long = base == ARM_PC || flow_bits(word, 23, 1);
	bool is_load = flow_bits(word, 20, 1) && (width == 4 || target != ARM_PC);
	uint32_t offset = flow_bits(word, 0, is_long ? 12 : 8);

	if (width == 8)
		return FLOW_INVALID;
	if (!flow_bits(word, is_long ? 23 : 9, 1))
		offset = -offset;
	if (is_load) {
		if (base == ARM_PC)
			flow_load_literal(flow, target, thumb_aligned_pc(flow) + offset, width);
		else if (is_long || flow_bits(word, 11, 1))
			flow_load_offset(flow, target, base,
			                 is_long || flow_bits(word, 10, 1) ? offset : 0, width);
		else if (!flow_bits(word, 4, 2))
			flow_load_indexed(flow, target, base, word & 15, width);
		else
			flow_forget(flow, FLOW_BIT(target));
	} else if (is_long || flow_bits(word, 11, 1)) {
		flow_store(flow, target, base, offset);
	}
	if (!is_long && (word & 0x900) == 0x900)
		flow_forget(flow, FLOW_BIT(base)); /* written back */
	return is_load ? arm_wrote(flow, target, is_conditional) : FLOW_NEXT;
}

/* ldrd and strd, without writing back. */
static void thumb_pair(struct flow *flow, uint32_t word)
{
	unsigned base = flow_bits(word, 16, 4);
	uint32_t offset = flow_bits(word, 23, 1) ? (word & 0xff) * 4 : -((word & 0xff) * 4);
	unsigned regs[] = { flow_bits(word, 12, 4), flow_bits(word, 8, 4) };

	/* The base must outlive the other load. */
	for (unsigned n = 0, i = regs[0] == base; n < 2; n++, i ^= 1)
		if (!flow_bits(word, 20, 1))
			flow_store(flow, regs[i], base, offset + 4 * i);
		else if (base == ARM_PC)
			flow_load_literal(flow, regs[i], thumb_aligned_pc(flow) + offset + 4 * i,
			                  4);
		else
			flow_load_offset(flow, regs[i], base, offset + 4 * i, 4);
}

static enum flow_result thumb_long(struct flow *flow, uint32_t word, bool is_conditional)
{
	unsigned base = flow_bits(word, 16, 4);
	unsigned target = flow_bits(word, 8, 4);
	uint32_t pair = FLOW_BIT(flow_bits(word, 12, 4)) | FLOW_BIT(target);
	bool is_vector_transfer = (word & 0xff100000) == 0xf9000000; /* vld1, vst1 */

	if ((word & 0xffffffe0) == 0xe8dff000)
		return thumb_switch(flow, 1U << flow_bits(word, 4, 1));
	if ((word & 0xfe400000) == 0xe8000000)
		return arm_multiple(flow, word, is_conditional);
	if ((word & 0xf8008000) == 0xf0008000)
		return thumb_control(flow, word, is_conditional);
	if (word >> 25 == 0x7c && !is_vector_transfer)
		return thumb_single(flow, word, is_conditional);
	if (is_vector_transfer)
		flow_forget(flow, (word & 15) == ARM_PC ? 0 : FLOW_BIT(base));
	else if (word >> 27 == 0x1e)
		thumb_immediate(flow, word);
	else if ((word & 0xff600000) == 0xe9400000)
		thumb_pair(flow, word);
	else if (word >> 25 == 0x74) /* the same with writing back; exclusive accesses */
		flow_forget(flow, pair | flow_bits(word, 21, 1) << base);
	else if ((word & 0xffef70f0) == 0xea4f0000)
		flow_copy(flow, target, word & 15);
	else if ((word & 0xffe070f0) == 0xeb000000)
		flow_add_register(flow, target, base, word & 15);
	else if (word >> 23 == 0x1f7) /* long multiplication */
		flow_forget(flow, pair);
	else if (!flow_bits(word, 26, 1))
		flow_forget(flow, FLOW_BIT(target));
	else
		arm_coprocessor(flow, word);
	return FLOW_NEXT;
}

static enum flow_result thumb_step(struct flow *flow)
{
	uint32_t half = (uint32_t)span_uint(flow->code, 0, 2);
	bool is_conditional = flow->predicated > 0;

	flow->predicated -= is_conditional;
	flow_set_base(flow, ARM_PC, flow->site + 4);
	if (flow->may_be_data && (half == 0xbf00 || half == 0x46c0 || half == 0xd4d4))
		return FLOW_END; /* padding */
	if (half < 0xe800)
		return thumb_short(flow, half, is_conditional);
	if (flow->code.size < 4)
		return FLOW_INVALID;
	flow->length = 4;
	return thumb_long(flow, half << 16 | (uint32_t)span_uint(flow->code, 2, 2), is_conditional);
}

const struct flow_cpu flow_thumb = {
	.step = thumb_step,
	.alignment = 2,
	.caller_saved = ARM_CALLER_SAVED,
	.frame_registers = FLOW_BIT(ARM_STACK) | FLOW_BIT(THUMB_FRAME),
	.argument_count = 4,
	.arguments = { 0, 1, 2, 3 },
};
