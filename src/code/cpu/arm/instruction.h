/*
 * One instruction of 32-bit ARM or Thumb while it is lifted. The decode_*.c files take the two
 * instruction sets apart, and call the same functions for what an instruction means.
 */
#pragma once

#include "code/cpu/native.h"

enum {
	ARM32_PC = 15,
	ARM32_NO_REGISTER = 16,
	ARM32_WORD = 4,
};

/* Some of the conditions */
enum {
	ARM32_NOT_EQUAL = 1,
	ARM32_CARRY_SET = 2,
	ARM32_CARRY_CLEAR = 3,
	ARM32_ALWAYS = 14,
};

/* Bits of `carried`. */
enum {
	ARM32_IT_STATE = 0xff,
	/* A logical result has left this flag as it was, which the IR's flags cannot say. */
	ARM32_STALE_CARRY = 1 << 8,
	ARM32_STALE_OVERFLOW = 1 << 9,
	/* The same for `hi` and `gt`, which read the zero flag besides. */
	ARM32_STALE_ABOVE = 1 << 10,
	ARM32_STALE_GREATER = 1 << 11,
	ARM32_STALE_SIGNED = ARM32_STALE_OVERFLOW | ARM32_STALE_GREATER,
	ARM32_STALE = ARM32_STALE_CARRY | ARM32_STALE_ABOVE | ARM32_STALE_SIGNED,
	ARM32_LINKED = 1 << 12, /* by `mov lr, pc`, which makes a call of the jump that follows */
};

struct arm32 {
	struct native *n;
	struct emitter *e;
	uint32_t pc;   /* what reading it gives */
	uint32_t next; /* the following instruction, as a code pointer */
	bool thumb;
	bool is_none;       /* the bytes have turned out to be no instruction */
	bool is_linked;     /* the last instruction left ARM32_LINKED */
	bool is_guarded;    /* `skip` follows the instruction */
	unsigned condition; /* ARM32_ALWAYS once a branch has dealt with it */
	ir_ref holds;       /* the condition's truth value, or IR_NONE before it is needed */
	uint32_t skip;
	size_t first_op;
	size_t first_label;
};

static inline uint32_t arm32_bit(uint32_t word, unsigned position)
{
	return word >> position & 1;
}

static inline struct arm32 arm32_begin(struct native *n, bool thumb, unsigned length,
                                       unsigned condition)
{
	struct arm32 a = {
		.n = n,
		.e = &n->e,
		.pc = (uint32_t)n->address + (thumb ? 4 : 8),
		.next = (uint32_t)n->address + length + thumb,
		.thumb = thumb,
		.is_linked = n->carried & ARM32_LINKED,
		.condition = MINIMUM(condition, ARM32_ALWAYS),
		.holds = IR_NONE,
		.first_op = n->e.out->ops.count,
		.first_label = n->e.out->labels.count,
	};

	n->carried &= ~(uint32_t)ARM32_LINKED;
	return a;
}

/* Gives what a native_step does. */
unsigned arm32_end(struct arm32 *a, unsigned length);

/*
 * Branches over the rest of a conditional instruction. Without that, writing a register selects
 * between its new and its old value, so whatever touches memory or leaves calls this first.
 */
void arm32_guard(struct arm32 *a);
ir_ref arm32_test(struct arm32 *a, unsigned condition);

static inline ir_ref arm32_constant(struct arm32 *a, uint32_t number)
{
	return emit_constant(a->e, ARM32_WORD, number);
}

static inline bool arm32_is_constant(const struct arm32 *a, ir_ref value, uint32_t *ret)
{
	const struct lifted *out = a->e->out;

	if (value >= out->ops.count || out->ops.items[value].code != IR_CONSTANT)
		return false;
	*ret = (uint32_t)out->ops.items[value].number;
	return true;
}

static inline ir_ref arm32_read(struct arm32 *a, unsigned reg)
{
	return reg == ARM32_PC ? emit_from_pc(a->e, ARM32_WORD, a->pc)
	                       : emit_get(a->e, reg, 0, ARM32_WORD);
}

/* Any register of the IR. */
void arm32_set(struct arm32 *a, unsigned reg, unsigned offset, ir_ref value);
/* For instructions that cannot jump: with pc as `reg` they are none. */
void arm32_write(struct arm32 *a, unsigned reg, ir_ref value);
void arm32_write_unknown(struct arm32 *a, unsigned reg);
/* `stale` has the ARM32_STALE bits of the flags that `flags` does not give truly. */
void arm32_write_flags(struct arm32 *a, ir_ref flags, unsigned stale);

/* Control. Targets are code pointers. */
void arm32_jump(struct arm32 *a, uint32_t target);
void arm32_jump_to(struct arm32 *a, ir_ref target, bool is_return);
void arm32_call(struct arm32 *a, uint32_t target);
void arm32_call_register(struct arm32 *a, unsigned reg);
void arm32_jump_register(struct arm32 *a, unsigned reg);
void arm32_trap(struct arm32 *a);
void arm32_system_call(struct arm32 *a);
