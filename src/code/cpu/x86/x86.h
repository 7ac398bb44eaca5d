/* What the files of the x86 and x86-64 lifter share. */
#pragma once

#include "code/cpu/native.h"
#include "code/cpu/x86/form.h"

/* The instruction being lifted. */
struct x86 {
	struct native *n;
	struct emitter *e;
	const struct x86_form *form;
	const struct x86_rule *rule;
	const struct x86_operand *operands;
	unsigned word_size;
	uint64_t next; /* the address of the next instruction */
	uint64_t immediate;
	/* The memory operand is at `base` + `displacement`. `base` is IR_NONE before its first use.
	 */
	ir_ref base;
	uint64_t displacement;
};

/* What `carried` knows of the instructions before, so that an idiom comes out as what it stands
 * for. */
enum {
	X86_AX_IS_ZERO = 1 << 0,
	X86_DX_IS_ZERO = 1 << 1,
	X86_DX_IS_SIGN_OF_4 = 1 << 2, /* after cdq */
	X86_DX_IS_SIGN_OF_8 = 1 << 3, /* after cqo */
	X86_FLAGS_ARE_REAL = 1 << 4,
	X86_AH_IS_FLAGS = 1 << 5,  /* after lahf, of a comparison of reals */
	X86_AH_IS_STATUS = 1 << 6, /* after fnstsw */
	X86_ROUNDING_IS_CHANGED = 1 << 7,
	X86_COUNT_SHIFT = 8, /* from this bit on, the value of cx, or 0 if it is not known */
	X86_COUNT_LIMIT = 0xff,
};

enum {
	X86_CARRY = ZYDIS_CPUFLAG_CF,
	X86_PARITY = ZYDIS_CPUFLAG_PF,
	X86_ZERO = ZYDIS_CPUFLAG_ZF,
	X86_SIGN = ZYDIS_CPUFLAG_SF,
	X86_OVERFLOW = ZYDIS_CPUFLAG_OF,
	X86_RESULT_FLAGS = X86_ZERO | X86_SIGN | X86_PARITY,
	X86_ALL_FLAGS = X86_RESULT_FLAGS | X86_CARRY | X86_OVERFLOW,
};

/* step.c */

/* Gives up on the instruction: all that it writes becomes unknown. */
void x86_unknown(struct x86 *x);
/* The form of the instruction that follows, or NULL. */
const struct x86_form *x86_peek(const struct x86 *x, struct x86_form *storage);

/* operands.c */

static inline struct x86_operand x86_general(unsigned reg, unsigned size)
{
	return (struct x86_operand){ X86_GENERAL, (uint8_t)size, (uint8_t)reg, 0 };
}

static inline bool x86_is_same_register(struct x86_operand a, struct x86_operand b)
{
	return (a.kind == X86_GENERAL || a.kind == X86_VECTOR) && a.kind == b.kind &&
	       a.reg == b.reg && a.offset == b.offset;
}

/* Sets `base`. It must come before the instruction writes a register. */
void x86_locate(struct x86 *x);
/* The low bytes of the memory operand's address. */
ir_ref x86_address(struct x86 *x, unsigned size);
ir_ref x86_read_part(struct x86 *x, struct x86_operand operand, unsigned offset, unsigned size);
void x86_write_part(struct x86 *x, struct x86_operand operand, unsigned offset, ir_ref value);

static inline ir_ref x86_read(struct x86 *x, struct x86_operand operand)
{
	return x86_read_part(x, operand, 0, operand.size);
}

static inline void x86_write(struct x86 *x, struct x86_operand operand, ir_ref value)
{
	x86_write_part(x, operand, 0, value);
}

static inline ir_ref x86_get_word(struct x86 *x, unsigned reg)
{
	return emit_get(x->e, reg, 0, x->word_size);
}

static inline void x86_set_word(struct x86 *x, unsigned reg, ir_ref value)
{
	x86_write(x, x86_general(reg, x->word_size), value);
}

/* Gives the constant, and notes it in `carried` where an idiom may need it. */
ir_ref x86_write_constant(struct x86 *x, struct x86_operand operand, uint64_t number);
void x86_push(struct x86 *x, ir_ref value);
/* Takes `extra` more bytes off the stack than it reads. */
ir_ref x86_pop(struct x86 *x, unsigned size, unsigned extra);

/* Element `i` of a vector instruction's first and second input. */
static inline ir_ref x86_first(struct x86 *x, unsigned i, unsigned lane)
{
	return x86_read_part(x, x->operands[x->form->first], i * lane, lane);
}

static inline ir_ref x86_second(struct x86 *x, unsigned i, unsigned lane)
{
	return x86_read_part(x, x->operands[x->form->second], i * lane, lane);
}

static inline bool x86_has_same_inputs(const struct x86 *x)
{
	return x86_is_same_register(x->operands[x->form->first], x->operands[x->form->second]);
}

/* Gives element `i` of a vector instruction's result, or IR_NONE for that of the first input. */
typedef ir_ref x86_lane(struct x86 *x, unsigned i);

/*
 * Writes `count` elements of `size` bytes, all computed before any is written. The rest of the
 * register is that of the first input if the rule is scalar, and otherwise zero.
 */
void x86_write_lanes(struct x86 *x, unsigned count, unsigned size, x86_lane *lane);
/* The same with the elements that the rule has. */
void x86_each_lane(struct x86 *x, x86_lane *lane);
/* Fills the output register with copies of 8 bytes. */
void x86_fill_vector(struct x86 *x, uint64_t bits);
/* All ones for a truth value of 1, and otherwise zero. */
ir_ref x86_mask(struct x86 *x, ir_ref truth, unsigned size);

/* flags.c */

void x86_set_flags(struct x86 *x, ir_ref flags);
ir_ref x86_condition(struct x86 *x, enum ir_condition condition);
/*
 * The flags that the code after this instruction reads. An IR_FLAGS cannot say what a shift or a
 * product leaves in all of them, so such an instruction gives those that are wanted.
 */
unsigned x86_wanted_flags(const struct x86 *x);
/* The flags of comparing `result` with 0, or unknown ones if `is_enough` is false. */
void x86_set_result_flags(struct x86 *x, ir_ref result, bool is_enough);
/* The flags in `raised` are set if `condition` is not zero, and all others are clear. */
void x86_set_flags_if(struct x86 *x, ir_ref condition, unsigned raised);
/* Puts the outcome of a comparison of reals into ah, from X86_FLAGS or X86_REAL_FLAGS. */
void x86_copy_order_to_ah(struct x86 *x, unsigned reg);
/* Lifts `test ah, N` after that as a test of the comparison. False if this is something else. */
bool x86_test_order_in_ah(struct x86 *x);
