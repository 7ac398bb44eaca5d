/* arm64 for the harness. */
#pragma once

#include "code/cpu/registers.h"
#include "code/ir/evaluate.h"
#include "harness.h"

static inline unsigned arm64_conditions_of(uint32_t flags)
{
	bool negative = flags >> 31 & 1;
	bool zero = flags >> 30 & 1;
	bool carry = flags >> 29 & 1;
	bool overflow = flags >> 28 & 1;

	return 1U << (zero ? IR_EQUAL : IR_NOT_EQUAL) |
	       1U << (negative != overflow ? IR_LESS : IR_GREATER_EQUAL) |
	       1U << (!zero && negative == overflow ? IR_GREATER : IR_LESS_EQUAL) |
	       1U << (carry && !zero ? IR_ABOVE : IR_BELOW_EQUAL) |
	       1U << (carry ? IR_ABOVE_EQUAL : IR_BELOW) |
	       1U << (negative ? IR_NEGATIVE : IR_NOT_NEGATIVE) |
	       1U << (overflow ? IR_OVERFLOW : IR_NO_OVERFLOW);
}

static inline bool arm64_has(const struct harness *h, enum ir_code code)
{
	for (size_t i = 0; i < h->lifted.ops.count; i++)
		if (h->lifted.ops.items[i].code == code)
			return true;
	return false;
}

/*
 * A fused multiply-add is lifted to two operations, and so rounds twice. In place of a tolerance,
 * it gets lanes whose products are exact.
 */
static inline void arm64_prepare(struct harness *h)
{
	unsigned size = h->code.data[2] & 0x40 ? 8 : 4;

	if (!arm64_has(h, IR_REAL_MULTIPLY) ||
	    !(arm64_has(h, IR_REAL_ADD) || arm64_has(h, IR_REAL_SUBTRACT)))
		return;
	for (unsigned i = ARM64_VECTORS; i < ARM64_REGISTER_COUNT; i++) {
		for (unsigned offset = 0; offset < IR_REGISTER_SIZE; offset += size) {
			struct cell lane =
				cell_of(ir_bits_of((int8_t)harness_random(h) / 8.0, size));

			memcpy(h->start[i].bytes + offset, lane.bytes, size);
		}
	}
}

static inline struct harness *arm64_harness_open(uint64_t seed)
{
	enum {
		L = IR_ORDER_LESS,
		E = IR_ORDER_EQUAL,
		G = IR_ORDER_GREATER,
		N = IR_ORDER_NAN
	};
	static const struct harness_registers registers[] = {
		{ 0, UC_ARM64_REG_X0, 29, 8, HARNESS_INTEGER },
		{ 29, UC_ARM64_REG_X29, 2, 8, HARNESS_INTEGER },
		{ ARM64_STACK, UC_ARM64_REG_SP, 1, 8, HARNESS_STACK },
		{ ARM64_FLAGS, UC_ARM64_REG_NZCV, 1, 4, HARNESS_FLAGS },
		{ ARM64_VECTORS, UC_ARM64_REG_Q0, 32, 16, HARNESS_VECTOR },
		{ 0 },
	};
	static const struct harness_cpu cpu = {
		.cpu = CPU_ARM64,
		.pointer_size = 8,
		.arch = UC_ARCH_ARM64,
		.mode = UC_MODE_ARM,
		.model = UC_CPU_ARM64_MAX,
		.pc = UC_ARM64_REG_PC,
		.registers = registers,
		.flag_bits = 0xf0000000,
		.conditions_of = arm64_conditions_of,
		.orders = { E, L | G | N, L | N, E | G, G, L | E | N, G | N, L | E, L, E | G | N, L,
		            E | G | N, N, L | E | G },
	};
	struct harness *h = harness_open(&cpu, seed);

	h->prepare = arm64_prepare;
	return h;
}

static inline enum harness_outcome arm64_run(struct harness *h, const uint32_t *words, size_t count)
{
	BUFFER_LOCAL(code, 64);

	for (size_t i = 0; i < count; i++)
		buffer_bytes(&code, cell_of(words[i]).bytes, 4);
	return harness_run(h, buffer_since(&code, 0));
}
