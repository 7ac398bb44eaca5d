/* What the instructions on core registers mean. `d`, `n` and `m` are registers, as in the manual.
 */
#pragma once

#include "code/cpu/arm/instruction.h"

#define ARM32_SIGN_BIT 0x80000000U

/* In the order of ARM's opcodes. */
enum arm32_opcode {
	ARM32_AND,
	ARM32_EOR,
	ARM32_SUB,
	ARM32_RSB,
	ARM32_ADD,
	ARM32_ADC,
	ARM32_SBC,
	ARM32_RSC,
	ARM32_TST,
	ARM32_TEQ,
	ARM32_CMP,
	ARM32_CMN,
	ARM32_ORR,
	ARM32_MOV,
	ARM32_BIC,
	ARM32_MVN,
	ARM32_ORN,
	ARM32_MUL,
};

enum arm32_shift {
	ARM32_LSL,
	ARM32_LSR,
	ARM32_ASR,
	ARM32_ROR
};

/* A register shifted by an amount as it is encoded, where 0 can mean 32 or `rrx`. */
struct arm32_shifted {
	unsigned reg;
	enum arm32_shift shift;
	unsigned amount;
};

struct arm32_data {
	enum arm32_opcode opcode;
	unsigned d;
	unsigned n;
	bool sets_flags;
};

static inline uint32_t arm32_rotated(uint32_t number, unsigned amount)
{
	return number >> amount % 32 | number << -amount % 32;
}

/* `amount` is less than the value's bits, and may be 0. */
ir_ref arm32_shift_left(struct arm32 *a, ir_ref value, unsigned amount);
ir_ref arm32_shift_right(struct arm32 *a, ir_ref value, unsigned amount, bool is_signed);
ir_ref arm32_rotate(struct arm32 *a, ir_ref value, unsigned amount);
void arm32_write_logical_flags(struct arm32 *a, ir_ref result);
ir_ref arm32_read_shifted(struct arm32 *a, struct arm32_shifted m);

void arm32_data_immediate(struct arm32 *a, struct arm32_data data, uint32_t immediate);
void arm32_data_shifted(struct arm32 *a, struct arm32_data data, struct arm32_shifted m);
/* Here `m.amount` is the register that holds the count. */
void arm32_data_shifted_by_register(struct arm32 *a, struct arm32_data data,
                                    struct arm32_shifted m);
void arm32_move_top(struct arm32 *a, unsigned d, uint32_t immediate);

/* `addend` may be ARM32_NO_REGISTER. In a long product it is the low half of the result. */
struct arm32_product {
	unsigned d;
	unsigned n;
	unsigned m;
	unsigned addend;
};

enum arm32_part {
	ARM32_BOTTOM,
	ARM32_TOP,
	ARM32_WHOLE
};

enum arm32_long {
	ARM32_LONG_ALONE,
	ARM32_LONG_ADDED,
	ARM32_LONG_HALVES_ADDED, /* umaal */
};

void arm32_multiply(struct arm32 *a, struct arm32_product p, bool subtracts, bool sets_flags);
void arm32_multiply_long(struct arm32 *a, struct arm32_product p, enum arm32_long kind,
                         bool is_signed);
void arm32_multiply_high(struct arm32 *a, struct arm32_product p, bool subtracts, bool rounds);
void arm32_multiply_halves(struct arm32 *a, struct arm32_product p, enum arm32_part of_n,
                           enum arm32_part of_m, bool is_long);
void arm32_divide(struct arm32 *a, struct arm32_product p, bool is_signed);

enum arm32_extension {
	ARM32_HALF,
	ARM32_TWO_BYTES,
	ARM32_BYTE
};

/* `n` is added unless it is pc. `m` is rotated by `bytes` first. */
void arm32_extend(struct arm32 *a, enum arm32_extension kind, bool is_signed, unsigned d,
                  unsigned n, unsigned m, unsigned bytes);
void arm32_extract(struct arm32 *a, bool is_signed, unsigned d, unsigned n, unsigned low,
                   unsigned width);
/* With pc as `n`, the bits are cleared. */
void arm32_insert(struct arm32 *a, unsigned d, unsigned n, unsigned low, unsigned high);
void arm32_pack(struct arm32 *a, unsigned d, unsigned n, struct arm32_shifted m);
/* The greatest result has `width` bits set. */
void arm32_saturate(struct arm32 *a, bool is_signed, unsigned d, struct arm32_shifted n,
                    unsigned width);

/* In the order of Thumb's encodings. */
enum arm32_unary {
	ARM32_REV,
	ARM32_REV16,
	ARM32_RBIT,
	ARM32_REVSH,
	ARM32_CLZ
};

void arm32_unary(struct arm32 *a, enum arm32_unary kind, unsigned d, unsigned m);
