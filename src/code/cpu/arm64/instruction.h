/*
 * What the groups of arm64 instructions share. Fields and groups are named as in the Arm
 * Architecture Reference Manual: `d` is the destination, `n` and `m` are sources.
 */
#pragma once

#include "base/reader.h"
#include "code/cpu/native.h"

enum {
	ARM64_INSTRUCTION_SIZE = 4,
	ARM64_ZERO = 31,   /* in most fields; in the others this number is the stack pointer */
	ARM64_ALWAYS = 14, /* this condition and the next always hold */
};

/* False for an instruction that it does not know; what it has emitted is then dropped. */
typedef bool arm64_group(struct native *n, uint32_t word);

arm64_group arm64_control, arm64_integer_immediate, arm64_integer_register, arm64_memory,
	arm64_memory_lanes, arm64_real;

static inline bool bit_at(uint32_t word, unsigned position)
{
	return word >> position & 1;
}

static inline uint64_t signed_bits(uint32_t word, unsigned low, unsigned count)
{
	return (uint64_t)sign_extend(native_bits(word, low, count), count);
}

static inline unsigned field_d(uint32_t word)
{
	return native_bits(word, 0, 5);
}

static inline unsigned field_n(uint32_t word)
{
	return native_bits(word, 5, 5);
}

/* The addend of a multiplication, or the second register of a pair. */
static inline unsigned field_a(uint32_t word)
{
	return native_bits(word, 10, 5);
}

static inline unsigned field_m(uint32_t word)
{
	return native_bits(word, 16, 5);
}

/* Of the general registers of most instructions. */
static inline unsigned integer_size(uint32_t word)
{
	return bit_at(word, 31) ? 8 : 4;
}

static inline ir_ref get_or_stack(struct emitter *e, unsigned reg, unsigned size)
{
	return emit_get(e, reg, 0, size);
}

static inline ir_ref get_or_zero(struct emitter *e, unsigned reg, unsigned size)
{
	return reg == ARM64_ZERO ? emit_constant(e, size, 0) : emit_get(e, reg, 0, size);
}

static inline void set_or_stack(struct emitter *e, unsigned reg, ir_ref value)
{
	emit_set(e, reg, 0, emit_resize(e, value, 8, false));
}

static inline void set_or_drop(struct emitter *e, unsigned reg, ir_ref value)
{
	if (reg != ARM64_ZERO)
		set_or_stack(e, reg, value);
}

static inline ir_ref get_lane(struct emitter *e, unsigned vector, unsigned index, unsigned size)
{
	return emit_get(e, ARM64_VECTORS + vector, index * size, size);
}

static inline void set_lane(struct emitter *e, unsigned vector, unsigned index, ir_ref value)
{
	emit_set(e, ARM64_VECTORS + vector, index * emit_size_of(e, value), value);
}

/* Zeroes the register from `offset` on, which is a power of two. */
static inline void clear_vector_from(struct emitter *e, unsigned vector, unsigned offset)
{
	for (; offset && offset < IR_REGISTER_SIZE; offset *= 2)
		emit_set(e, ARM64_VECTORS + vector, offset, emit_constant(e, offset, 0));
}

static inline void set_scalar(struct emitter *e, unsigned vector, ir_ref value)
{
	set_lane(e, vector, 0, value);
	clear_vector_from(e, vector, emit_size_of(e, value));
}

static inline ir_ref plus(struct emitter *e, ir_ref value, uint64_t number)
{
	return number ? emit_with_number(e, IR_ADD, value, number) : value;
}

static inline ir_ref negated(struct emitter *e, ir_ref value)
{
	return emit_binary(e, IR_SUBTRACT, emit_constant(e, emit_size_of(e, value), 0), value);
}

static inline ir_ref inverted(struct emitter *e, ir_ref value)
{
	return emit_with_number(e, IR_XOR, value, UINT64_MAX);
}

static inline ir_ref shifted_left(struct emitter *e, ir_ref value, unsigned count)
{
	return count ? emit_binary(e, IR_SHIFT_LEFT, value, emit_constant(e, 4, count)) : value;
}

static inline ir_ref shifted_right(struct emitter *e, ir_ref value, unsigned count, bool is_signed)
{
	if (!count)
		return value;
	return emit(e, IR_SHIFT_RIGHT, emit_size_of(e, value), is_signed, value,
	            emit_constant(e, 4, count), 0);
}

/* Register `m` as the `option` field extends it: uxtb to sxtx. */
static inline ir_ref get_extended(struct emitter *e, uint32_t word, unsigned size)
{
	unsigned own_size = 1U << native_bits(word, 13, 2);

	return emit_resize(e, get_or_zero(e, field_m(word), MINIMUM(own_size, size)), size,
	                   bit_at(word, 15));
}

/* The truth of a condition field. */
ir_ref arm64_test(struct emitter *e, unsigned condition);
/* Of adding a number, which are those of subtracting its negative unless it is 0. */
ir_ref arm64_flags_of_adding(struct emitter *e, ir_ref value, uint64_t number);
/* ccmp and fccmp: sets `flags` if the instruction's condition holds, and else its own four bits. */
void arm64_set_flags_if(struct emitter *e, uint32_t word, ir_ref flags);
void arm64_set_logical_flags(struct emitter *e, ir_ref result);
