/* arm64. Register 31, the stack pointer or zero, is FLOW_NO_REGISTER. */
#include "base/reader.h"
#include "code/scan/flow.h"

enum {
	ARM64_ZERO = 31,
	ARM64_STACK = 31,
	ARM64_FRAME = 29,
	ARM64_LINK = 30,
	ARM64_FRAGMENT_LIMIT = 64, /* instructions */
};

static unsigned arm64_target(uint32_t word)
{
	return flow_bits(word, 0, 5);
}

static unsigned arm64_source(uint32_t word)
{
	return flow_bits(word, 5, 5);
}

static uint64_t arm64_narrow(uint32_t word, uint64_t value)
{
	return word >> 31 ? value : (uint32_t)value;
}

/* The address that a field of `count` bits gives, in instructions from this one. */
static uint64_t arm64_relative(const struct flow *flow, uint32_t word, unsigned low, unsigned count)
{
	return flow->site + (uint64_t)sign_extend(word >> low, count) * 4;
}

/* A logical immediate: a rotated run of ones, repeated. */
static bool arm64_bitmask(uint32_t word, uint64_t *ret)
{
	unsigned pattern = flow_bits(word, 22, 1) << 6 | flow_bits(~word, 10, 6);

	if (pattern < 2)
		return false;
	unsigned size = 1U << (31 - __builtin_clz(pattern));
	unsigned ones = (flow_bits(word, 10, 6) & (size - 1)) + 1;
	unsigned rotation = flow_bits(word, 16, 6) & (size - 1);

	if (ones == size)
		return false;
	uint64_t run = ((uint64_t)1 << ones) - 1;

	for (; size < 64; size *= 2)
		run |= run << size;
	*ret = arm64_narrow(word, run >> rotation | run << (-rotation & 63));
	return true;
}

static void arm64_move_wide(struct flow *flow, uint32_t word)
{
	unsigned shift = 16 * flow_bits(word, 21, 2);
	uint64_t bits = flow_bits(word, 5, 16);

	if (flow_bits(word, 29, 2) == 3) /* movk */
		flow_insert(flow, arm64_target(word), bits, shift);
	else
		flow_set(flow, arm64_target(word),
		         arm64_narrow(word,
		                      flow_bits(word, 30, 1) ? bits << shift : ~(bits << shift)));
}

static void arm64_immediate(struct flow *flow, uint32_t word)
{
	unsigned target = arm64_target(word);
	uint64_t value;

	if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
		value = (uint64_t)sign_extend(flow_bits(word, 5, 19) << 2 | flow_bits(word, 29, 2),
		                              21);
		if (word >> 31)
			flow_set_base(flow, target,
			              (flow->site & ~(uint64_t)0xfff) + (value << 12));
		else
			flow_set_address(flow, target, flow->site + value);
	} else if ((word & 0xbf800000) == 0x91000000) { /* add, sub */
		value = (uint64_t)flow_bits(word, 10, 12) << 12 * flow_bits(word, 22, 1);
		flow_add(flow, target, arm64_source(word), flow_bits(word, 30, 1) ? -value : value);
	} else if ((word & 0x1f800000) == 0x12800000) {
		arm64_move_wide(flow, word);
	} else if ((word & 0x7f8003e0) == 0x320003e0 && arm64_bitmask(word, &value)) { /* orr zr */
		flow_set(flow, target, value);
	} else {
		flow_forget(flow, FLOW_BIT(target));
	}
}

static void arm64_register(struct flow *flow, uint32_t word)
{
	unsigned other = flow_bits(word, 16, 5);
	bool is_move = (word & 0x7fe0ffe0) == 0x2a0003e0;

	if (is_move && other == ARM64_ZERO)
		flow_set(flow, arm64_target(word), 0);
	else if (is_move)
		flow_copy(flow, arm64_target(word), other);
	else if ((word & 0x1fe00000) != 0x1a400000) /* ccmp keeps flags in that field */
		flow_forget(flow, FLOW_BIT(arm64_target(word)));
}

/* ldp and stp. */
static void arm64_pair(struct flow *flow, uint32_t word)
{
	unsigned base = arm64_source(word);
	bool writes_back = flow_bits(word, 23, 1);
	unsigned width = word >> 31 ? 8 : 4;
	uint64_t offset = flow_bits(word, 24, 1) || !writes_back
	                          ? (uint64_t)sign_extend(word >> 15, 7) * width
	                          : 0;
	unsigned first = arm64_target(word);
	unsigned second = flow_bits(word, 10, 5);
	bool is_vector = flow_bits(word, 26, 1);

	if (!is_vector && !flow_bits(word, 22, 1)) {
		flow_store(flow, first, base, offset);
		flow_store(flow, second, base, offset + width);
	} else if (!is_vector) {
		/* The base must outlive the other load. */
		if (first != base)
			flow_load_offset(flow, first, base, offset, width);
		flow_load_offset(flow, second, base, offset + width, width);
		if (first == base)
			flow_load_offset(flow, first, base, offset, width);
	}
	if (writes_back)
		flow_forget(flow, FLOW_BIT(base));
}

/* ldr, str and their kin, with one register. */
static void arm64_single(struct flow *flow, uint32_t word)
{
	unsigned width = 1U << (word >> 30);
	unsigned base = arm64_source(word);
	bool is_vector = flow_bits(word, 26, 1);
	bool is_prefetch = !is_vector && width == 8 && flow_bits(word, 22, 2) == 2;
	bool is_load = flow_bits(word, 22, is_vector ? 1 : 2) && !is_prefetch;
	unsigned target = is_vector ? FLOW_NO_REGISTER : arm64_target(word);

	if (is_vector && flow_bits(word, 23, 1))
		width = 16;
	if (flow_bits(word, 24, 1)) {
		if (is_load)
			flow_load_offset(flow, target, base, flow_bits(word, 10, 12) * width,
			                 width);
		else
			flow_store(flow, target, base, flow_bits(word, 10, 12) * width);
	} else if (flow_bits(word, 21, 1)) { /* indexed, or atomic */
		if (is_load || flow_bits(word, 10, 2) != 2)
			flow_forget(flow, FLOW_BIT(target));
	} else {
		uint64_t offset = (uint64_t)sign_extend(word >> 12, 9);

		if (is_load)
			flow_load_offset(flow, target, base,
			                 flow_bits(word, 10, 2) == 1 ? 0 : offset, width);
		else
			flow_store(flow, target, base, offset);
		if (flow_bits(word, 10, 1))
			flow_add(flow, base, base, offset);
	}
}

static void arm64_memory(struct flow *flow, uint32_t word)
{
	bool is_vector = flow_bits(word, 26, 1);
	unsigned target = arm64_target(word);

	switch (flow_bits(word, 28, 2)) {
	case 3:
		arm64_single(flow, word);
		break;
	case 2:
		arm64_pair(flow, word);
		break;
	case 1:
		/* The linker turns adrp and ldr into this, so it may read a global too. */
		if (!flow_bits(word, 24, 1) && !is_vector && word >> 31 == 0)
			flow_load(flow, target, arm64_relative(flow, word, 5, 19),
			          4U << (word >> 30));
		else if (!is_vector)
			flow_forget(flow, FLOW_BIT(target));
		break;
	default:
		if (is_vector) /* ld1 and st1 may write back */
			flow_forget(flow, flow_bits(word, 23, 1) << arm64_source(word));
		else if ((word & 0x3ffffc00) == 0x08dffc00) /* ldar */
			flow_load_offset(flow, target, arm64_source(word), 0, 1U << (word >> 30));
		else
			flow_forget(flow, FLOW_BIT(target) | FLOW_BIT(flow_bits(word, 10, 5)) |
			                          FLOW_BIT(flow_bits(word, 16, 5)));
	}
}

/* Conversions to an integer, fmov to one, umov and smov. */
static bool arm64_vector_writes_integer(uint32_t word)
{
	if ((word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000)
		return flow_bits(word, 17, 2) != 1 && flow_bits(word, 16, 3) != 7;
	return (word & 0xbfe0ec00) == 0x0e002c00;
}

/* stp or str that lowers the stack pointer, sub sp, or pacibsp and paciasp. */
static bool arm64_is_prologue(uint32_t word)
{
	return (word & 0x3be003e0) == 0x29a003e0 || (word & 0xfbf00fe0) == 0xf8100fe0 ||
	       (word & 0xff8003ff) == 0xd10003ff || (word & 0xffffffbf) == 0xd503233f;
}

static bool arm64_is_control(uint32_t word)
{
	return flow_bits(word, 26, 3) == 5;
}

/* Any other valid instruction. */
static inline void arm64_compute(struct flow *flow, uint32_t word)
{
	unsigned group = flow_bits(word, 25, 4);

	if (group >> 1 == 4)
		arm64_immediate(flow, word);
	else if (!(group & 1))
		arm64_memory(flow, word);
	else if ((group & 7) == 5)
		arm64_register(flow, word);
	else if (arm64_vector_writes_integer(word))
		flow_forget(flow, FLOW_BIT(arm64_target(word)));
}

static bool arm64_is_direct(uint32_t word) /* b or bl */
{
	return (word & 0x7c000000) == 0x14000000;
}

static bool arm64_is_indirect(uint32_t word) /* br or blr */
{
	return (word & 0xffdffc1f) == 0xd61f0000;
}

/*
 * At -Oz, clang moves runs of instructions that repeat into functions of their own. They have no
 * frame and no branch, and here at most one call. Returns the size up to its `ret` or jump, or 0.
 */
static size_t arm64_fragment_size(struct span code)
{
	unsigned calls = 0;

	for (size_t at = 0; at < 4 * ARM64_FRAGMENT_LIMIT; at += 4) {
		uint32_t word = (uint32_t)span_uint(code, at, 4);
		bool is_call =
			word >> 26 == 0x25 || (arm64_is_indirect(word) && flow_bits(word, 21, 1));
		bool saves_link_alone = word == 0xf81f0ffe;

		if (flow_bits(word, 25, 4) < 4 || (arm64_is_prologue(word) && !saves_link_alone))
			return 0;
		if (!arm64_is_control(word))
			continue;
		if (word == 0xd65f03c0) /* ret */
			return at;
		if (!(arm64_is_direct(word) || arm64_is_indirect(word)) || calls++)
			return 0;
		if (!is_call)
			return at ? at + 4 : 0; /* a lone jump is a stub */
	}
	return 0;
}

/* Runs the code at `target` as part of this instruction, if it is a fragment. */
static bool arm64_enter_fragment(struct flow *flow, uint64_t target)
{
	struct scan *scan = flow->scan;

	if (!scan->may_be_fragment || target - flow->body.start < flow->body.bytes.size ||
	    !scan->may_be_fragment(scan->context, target))
		return false;
	struct span code = binary_bytes(flow->binary, target);
	size_t size = arm64_fragment_size(code);
	size_t first = scan->events.count;
	uint64_t site = flow->site;

	for (size_t at = 0; at < size; at += 4) {
		uint32_t word = (uint32_t)span_uint(code, at, 4);

		flow->site = target + at;
		if (arm64_is_direct(word))
			flow_call(flow, arm64_relative(flow, word, 0, 26));
		else if (arm64_is_indirect(word))
			flow_call_register(flow, arm64_source(word));
		else
			arm64_compute(flow, word);
	}
	flow->site = site;
	for (size_t i = first; i < scan->events.count; i++)
		scan->events.items[i].site = site;
	return size;
}

static enum flow_result arm64_control(struct flow *flow, uint32_t word)
{
	if (arm64_is_direct(word)) {
		uint64_t target = arm64_relative(flow, word, 0, 26);

		if (!arm64_enter_fragment(flow, target))
			(word >> 31 ? flow_call : flow_branch)(flow, target);
		return word >> 31 ? FLOW_CALLED : FLOW_END;
	}
	if ((word & 0x7e000000) == 0x34000000 || word >> 24 == 0x54) { /* cbz, b.cond */
		flow_branch(flow, arm64_relative(flow, word, 5, 19));
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz */
		flow_branch(flow, arm64_relative(flow, word, 5, 14));
	} else if ((word & 0xfe000000) == 0xd6000000) { /* blr, br, ret, and their signed forms */
		if (flow_bits(word, 21, 3) == 1) {
			flow_call_register(flow, arm64_source(word));
			return FLOW_CALLED;
		}
		if (flow_bits(word, 21, 3) == 0)
			flow_branch_register(flow, arm64_source(word));
		return FLOW_END;
	} else if (word >> 24 == 0xd4) { /* brk, svc */
		return FLOW_END;
	} else if (word >> 24 != 0xd5) {
		return FLOW_INVALID;
	} else if (flow_bits(word, 21, 1)) { /* mrs */
		flow_forget(flow, FLOW_BIT(arm64_target(word)));
	}
	return FLOW_NEXT;
}

static enum flow_result arm64_step(struct flow *flow)
{
	uint32_t word = (uint32_t)span_uint(flow->code, 0, 4);

	if (flow_bits(word, 25, 4) < 4 || (flow->may_have_ended && arm64_is_prologue(word)))
		return FLOW_INVALID;
	if (arm64_is_control(word))
		return arm64_control(flow, word);
	arm64_compute(flow, word);
	return FLOW_NEXT;
}

const struct flow_cpu flow_arm64 = {
	.step = arm64_step,
	.alignment = 4,
	.caller_saved = (FLOW_BIT(19) - 1) | FLOW_BIT(ARM64_LINK),
	.frame_registers = FLOW_BIT(ARM64_STACK) | FLOW_BIT(ARM64_FRAME),
	.argument_count = 8,
	.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
};
