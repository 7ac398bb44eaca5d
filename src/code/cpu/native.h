/*
 * For the lifters of native code. A CPU's `step` gives one instruction its meaning, and native.c
 * decides which instructions there are: it follows branches, tail calls and exception tables.
 */
#pragma once

#include "code/cpu/emit.h"

struct native {
	struct emitter e;
	uint64_t address; /* of the instruction */
	struct span code; /* from there to the end of the body */
	/* The CPU's own, from one instruction to the next, as for Thumb's IT. 0 at a branch target.
	 */
	uint32_t carried;
	struct native_walk *walk; /* NULL in a test of one instruction, where every jump leaves */
};

/*
 * Gives the instruction's length, or 0, with nothing emitted, for bytes that are none. The code
 * goes on to the next instruction unless the last operation leaves it, with no label after it.
 */
typedef unsigned native_step(struct native *n);

native_step arm64_step, arm_step, thumb_step, x86_step;

/* Control. A `target` that the instruction fixes is a code pointer: in Thumb code it is odd. */
void native_jump(struct native *n, uint64_t target);
void native_branch(struct native *n, ir_ref condition, uint64_t target);
void native_jump_to(struct native *n, ir_ref target);
/* These come after the link register is set, or the return address pushed. `next` is the latter. */
void native_call(struct native *n, uint64_t target, uint64_t next);
void native_call_to(struct native *n, ir_ref target, uint64_t next);
/* This comes after the return address is popped, and `popped` bytes of arguments with it. */
void native_return(struct native *n, ir_ref address, unsigned popped);

/* Loads from a literal pool, which is thereby known not to be code. */
ir_ref native_literal(struct native *n, uint64_t address, unsigned size);

void native_lift(struct emitter *e, struct lift_body body);

/* Bits `low` to `low + count - 1` of an instruction. */
static inline uint32_t native_bits(uint32_t word, unsigned low, unsigned count)
{
	return word >> low & (((uint32_t)1 << count) - 1);
}
