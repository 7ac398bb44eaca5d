/*
 * VFP and NEON. The two instruction sets encode these alike but for the top byte, so each function
 * takes a word in ARM's form. A place in the s, d and q registers is a byte offset from s0.
 */
#pragma once

#include "code/cpu/arm/instruction.h"

enum {
	ARM32_DOUBLE = 8,
	ARM32_QUAD = 16,
	ARM32_VECTOR_BYTES = 16 * ARM32_QUAD,
};

/* The places of an instruction's three registers, which are s registers for a `size` of 4. */
static inline unsigned arm32_place(uint32_t word, unsigned field, unsigned extra, unsigned size)
{
	unsigned four = native_bits(word, field, 4);

	if (size == ARM32_WORD)
		return (four << 1 | arm32_bit(word, extra)) * ARM32_WORD;
	return (arm32_bit(word, extra) << 4 | four) * ARM32_DOUBLE;
}

static inline unsigned arm32_place_d(uint32_t word, unsigned size)
{
	return arm32_place(word, 12, 22, size);
}

static inline unsigned arm32_place_n(uint32_t word, unsigned size)
{
	return arm32_place(word, 16, 7, size);
}

static inline unsigned arm32_place_m(uint32_t word, unsigned size)
{
	return arm32_place(word, 0, 5, size);
}

/* An instruction is none if it names bytes past the last register, or across two q registers. */
ir_ref arm32_read_vector(struct arm32 *a, unsigned place, unsigned size);
void arm32_write_vector(struct arm32 *a, unsigned place, ir_ref value);
/* Writes `value` to each lane of `bytes` bytes. */
void arm32_fill_vector(struct arm32 *a, unsigned place, unsigned bytes, ir_ref value);
/* The real of `size` bytes that an instruction's 8 bits stand for. */
uint64_t arm32_real_immediate(unsigned bits, unsigned size);

void arm32_coprocessor(struct arm32 *a, uint32_t word);
void arm32_neon_data(struct arm32 *a, uint32_t word);
void arm32_neon_memory(struct arm32 *a, uint32_t word);

/* The parts of arm32_neon_data that only move lanes. */
void arm32_neon_immediate(struct arm32 *a, uint32_t word);
void arm32_neon_extract(struct arm32 *a, uint32_t word);
void arm32_neon_duplicate(struct arm32 *a, uint32_t word);
void arm32_neon_reverse(struct arm32 *a, uint32_t word);
void arm32_neon_permute(struct arm32 *a, uint32_t word);
