#include "arm_cpu.h"

#include "code/cpu/arm/instruction.h"

#include <assert.h>

enum {
	MOST_WORDS = 8,
	THUMB_BIT = 5,
	LANES = IR_REGISTER_SIZE / 4
};

static const struct harness_registers registers[] = {
	{ 0, UC_ARM_REG_R0, 13, 4, HARNESS_INTEGER },
	{ ARM32_STACK, UC_ARM_REG_SP, 1, 4, HARNESS_STACK },
	{ ARM32_LINK, UC_ARM_REG_LR, 1, 4, HARNESS_INTEGER },
	{ ARM32_FLAGS, UC_ARM_REG_APSR_NZCV, 1, 4, HARNESS_FLAGS },
	{ ARM32_REAL_FLAGS, UC_ARM_REG_FPSCR, 1, 4, HARNESS_FLAGS },
	{ ARM32_VECTORS, UC_ARM_REG_Q0, 16, 16, HARNESS_VECTOR },
	{ 0 },
};

static unsigned answer(enum ir_condition condition, bool holds)
{
	return 1U << (condition ^ !holds);
}

static unsigned conditions_of(uint32_t flags)
{
	bool n = flags >> 31 & 1, z = flags >> 30 & 1, c = flags >> 29 & 1, v = flags >> 28 & 1;

	return answer(IR_EQUAL, z) | answer(IR_LESS, n != v) | answer(IR_GREATER, !z && n == v) |
	       answer(IR_ABOVE, c && !z) | answer(IR_BELOW, !c) | answer(IR_NEGATIVE, n) |
	       answer(IR_OVERFLOW, v);
}

static void enable_vfp(uc_engine *uc)
{
	uint32_t enabled = 1U << 30;

	uc_reg_write(uc, UC_ARM_REG_FPEXC, &enabled);
}

static void add_thumb_bit(struct harness *h)
{
	uint32_t status = 0;

	uc_reg_read(h->uc, UC_ARM_REG_CPSR, &status);
	h->actual_next |= status >> THUMB_BIT & 1;
}

static void change_lanes(struct harness *h, uint32_t (*change)(uint32_t lane, unsigned index))
{
	for (unsigned i = 0; i < 16 * LANES; i++) {
		uint8_t *at = h->start[ARM32_VECTORS + i / LANES].bytes + i % LANES * 4;
		uint32_t lane = change((uint32_t)span_uint((struct span){ at, 4 }, 0, 4), i);

		for (unsigned byte = 0; byte < 4; byte++)
			at[byte] = (uint8_t)(lane >> 8 * byte);
	}
}

static uint32_t not_tiny(uint32_t lane, unsigned index)
{
	(void)index;
	return lane << 1 && (lane >> 23 & 0xff) < 80 ? lane | 0x3f800000 : lane;
}

static uint32_t shortened(uint32_t lane, unsigned index)
{
	return index % 2 ? (lane & 0x80780000) | 0x40000000 : 0;
}

/* NEON takes a denormal as zero, and the lifter does not say so. */
static void avoid_denormals(struct harness *h)
{
	for (size_t i = 0; i < h->lifted.ops.count; i++) {
		enum ir_code code = h->lifted.ops.items[i].code;

		if ((code >= IR_REAL_ADD && code <= IR_REAL_COMPARE) || code == IR_MATH) {
			change_lanes(h, not_tiny);
			return;
		}
	}
}

static void prepare(struct harness *h)
{
	avoid_denormals(h);
	/* Thumb's `mov pc, lr` stays in Thumb code, so it is only used with such an address. */
	h->start[ARM32_LINK].bytes[0] |= h->cpu->thumb;
}

void arm_prepare_short_reals(struct harness *h)
{
	change_lanes(h, shortened);
}

struct harness *arm_harness_open(bool thumb, uint64_t seed)
{
	/* The flags after comparing reals, in the order of the bits of ir_order. */
	static const uint32_t flags_of_order[] = { 0x80000000, 0x60000000, 0x20000000, 0x30000000 };
	static struct harness_cpu cpus[2];
	struct harness_cpu *cpu = &cpus[thumb];

	*cpu = (struct harness_cpu){
		.cpu = CPU_ARM,
		.pointer_size = 4,
		.thumb = thumb,
		.arch = UC_ARCH_ARM,
		.mode = thumb ? UC_MODE_THUMB : UC_MODE_ARM,
		.model = UC_CPU_ARM_CORTEX_A15,
		.pc = UC_ARM_REG_PC,
		.registers = registers,
		.flag_bits = 0xf0000000,
		.conditions_of = conditions_of,
		.set_up = enable_vfp,
		.read_rest = add_thumb_bit,
	};
	for (unsigned order = 0; order < ARRAY_SIZE(flags_of_order); order++)
		for (unsigned condition = 0; condition <= IR_NO_PARITY; condition++)
			if (conditions_of(flags_of_order[order]) >> condition & 1)
				cpu->orders[condition] |= 1U << order;
	struct harness *h = harness_open(cpu, seed);

	h->prepare = prepare;
	return h;
}

static unsigned stale_conditions(bool thumb, struct span code)
{
	struct binary binary = { .cpu = CPU_ARM, .pointer_size = 4 };
	struct lifted lifted = { 0 };
	struct native n = { .e = { .out = &lifted, .binary = &binary }, .code = code };
	unsigned stale = 0;

	for (unsigned length = 1; length; n.code = span_from(n.code, length))
		length = thumb ? thumb_step(&n) : arm_step(&n);
	lifted_deinit(&lifted);
	if (n.carried & ARM32_STALE_CARRY)
		stale |= 3U << IR_BELOW;
	if (n.carried & ARM32_STALE_ABOVE)
		stale |= 3U << IR_ABOVE;
	if (n.carried & ARM32_STALE_OVERFLOW)
		stale |= 3U << IR_LESS | 3U << IR_OVERFLOW;
	if (n.carried & ARM32_STALE_GREATER)
		stale |= 3U << IR_GREATER;
	return stale;
}

enum harness_outcome arm_run(struct harness *h, const uint32_t *words, size_t count)
{
	uint8_t bytes[4 * MOST_WORDS];
	struct span code = { bytes, 0 };

	assert(count <= MOST_WORDS);
	for (size_t i = 0; i < count; i++) {
		bool is_narrow = h->cpu->thumb && words[i] <= UINT16_MAX;
		uint32_t word = words[i];

		if (h->cpu->thumb && !is_narrow)
			word = word << 16 | word >> 16;
		for (unsigned byte = 0; byte < (is_narrow ? 2 : 4); byte++)
			bytes[code.size++] = (uint8_t)(word >> 8 * byte);
	}
	h->ignored_conditions = stale_conditions(h->cpu->thumb, code);
	return harness_run(h, code);
}
