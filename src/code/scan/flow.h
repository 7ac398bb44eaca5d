/*
 * The walk that the native scanners share. A CPU's `step` decodes one instruction and says what it
 * does to the registers and where it branches; the walk visits each instruction once.
 */
#pragma once

#include "code/scan/scan.h"

enum {
	FLOW_REGISTER_COUNT = 32,
	FLOW_NO_REGISTER = FLOW_REGISTER_COUNT - 1, /* never known: for results that are not kept */
};

#define FLOW_BIT(reg) ((uint32_t)1 << (reg))

enum flow_result {
	FLOW_NEXT,    /* goes on to the next instruction */
	FLOW_CALLED,  /* the same, unless the callee never returns */
	FLOW_END,     /* does not go on */
	FLOW_INVALID, /* not code; while `may_have_ended`, also the start of another function */
};

enum {
	/* Past this many, no more registers are kept. */
	FLOW_SAVED_LIMIT = 1 << 20
};

struct flow {
	struct scan *scan;
	const struct binary *binary;
	const struct flow_cpu *cpu;
	const void *decoder; /* the CPU's own */
	struct lift_body body;
	uint64_t address_mask;

	uint64_t site;
	struct span code;    /* from `site` to the end of the body */
	unsigned length;     /* of the instruction: `step` sets it */
	unsigned predicated; /* Thumb: instructions left in an IT block */
	bool may_be_data;    /* no instruction is known to lead here */
	bool may_have_ended; /* the same, and none leads further */

	uint32_t known;    /* registers that hold their `value` */
	uint32_t pointers; /* of those, the ones that are surely addresses */
	uint32_t loaded;   /* registers that hold what was read at their `value` */
	uint64_t value[FLOW_REGISTER_COUNT];
	uint32_t origin[FLOW_REGISTER_COUNT]; /* for pointers: 1 + the event that formed it, or 0 */

	size_t run_start;  /* these three are offsets in the body */
	size_t reached;    /* the end of the furthest instruction visited */
	size_t invalid_at; /* the first bytes that were not code */
	bool has_hidden_code;
	bool has_indirect_jump;
	uint32_t switch_saved; /* the registers at the last indirect jump */
	uint32_t switch_saved_count;
};

/* A known register, kept for later. */
struct flow_saved {
	uint64_t value;
	uint32_t origin;
	uint8_t reg;
	bool is_pointer;
};

struct flow_cpu {
	enum flow_result (*step)(struct flow *flow);
	unsigned alignment;
	uint32_t caller_saved;
	uint32_t frame_registers; /* from which the compiler reaches what it spilled */
	unsigned argument_count;
	uint8_t arguments[8];
};

extern const struct flow_cpu flow_arm64, flow_arm, flow_thumb;
void scan_x86(struct scan *scan, const struct binary *binary, struct lift_body body);

void flow_run(struct scan *scan, const struct binary *binary, struct lift_body body,
              const struct flow_cpu *cpu, const void *decoder);

/* Control. A target outside the body makes a tail call; `pointer` may have the Thumb bit. */
void flow_branch(struct flow *flow, uint64_t pointer);
void flow_branch_register(struct flow *flow, unsigned reg);
void flow_call(struct flow *flow, uint64_t pointer);
void flow_call_register(struct flow *flow, unsigned reg);
/* These bytes are not instructions. */
void flow_data(struct flow *flow, uint64_t address, unsigned size);

/* Registers. */
static inline bool flow_knows(const struct flow *flow, unsigned reg)
{
	return flow->known & FLOW_BIT(reg);
}

static inline void flow_forget(struct flow *flow, uint32_t registers)
{
	flow->known &= ~registers;
	flow->pointers &= ~registers;
	flow->loaded &= ~registers;
}

static inline void flow_set(struct flow *flow, unsigned reg, uint64_t number)
{
	flow_forget(flow, FLOW_BIT(reg));
	flow->known |= FLOW_BIT(reg) & ~FLOW_BIT(FLOW_NO_REGISTER);
	flow->value[reg] = number & flow->address_mask;
}

/* An address that means nothing until something is added: a page, the program counter. */
static inline void flow_set_base(struct flow *flow, unsigned reg, uint64_t address)
{
	flow_set(flow, reg, address);
	flow->pointers |= flow->known & FLOW_BIT(reg);
	flow->origin[reg] = 0;
}

static inline struct scan_event *flow_emit(struct flow *flow, enum scan_kind kind, uint64_t value)
{
	return scan_add_event(flow->scan, flow->site, kind, value);
}

/* These also report the value, as SCAN_CONSTANT and SCAN_ADDRESS. */
void flow_set_constant(struct flow *flow, unsigned reg, uint64_t number);
void flow_set_address(struct flow *flow, unsigned reg, uint64_t address);

void flow_copy(struct flow *flow, unsigned reg, unsigned source);
void flow_add(struct flow *flow, unsigned reg, unsigned source, uint64_t addend);
void flow_add_register(struct flow *flow, unsigned reg, unsigned source, unsigned other);

void flow_load(struct flow *flow, unsigned reg, uint64_t address, unsigned width);
void flow_load_offset(struct flow *flow, unsigned reg, unsigned base, uint64_t offset,
                      unsigned width);
/* An address that is stored in the frame comes back from flow_load_offset(), on any path. */
void flow_store(struct flow *flow, unsigned reg, unsigned base, uint64_t offset);
void flow_load_indexed(struct flow *flow, unsigned reg, unsigned base, unsigned index,
                       unsigned width);
/* From a literal pool: the bytes are data, and their value is a constant. */
void flow_load_literal(struct flow *flow, unsigned reg, uint64_t address, unsigned width);
/* ARM's movt and arm64's movk: replaces 16 bits. */
void flow_insert(struct flow *flow, unsigned reg, uint64_t bits, unsigned shift);

/* Bits `low` to `low + count - 1` of an instruction. */
static inline uint32_t flow_bits(uint32_t word, unsigned low, unsigned count)
{
	return word >> low & (FLOW_BIT(count) - 1);
}
