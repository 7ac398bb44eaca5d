/* What the operations compute. Constant folding uses it, and so do the tests against emulators. */
#pragma once

#include "code/ir/operation.h"

/* Bytes as a number, zero-extended. */
struct ir_number {
	uint64_t bits;
	unsigned size; /* at most 8 */
};

/*
 * For the codes from IR_ADD to IR_MATH, and IR_EXTEND. `size` is that of the result. False for
 * any other code, and where the result is unspecified.
 */
bool ir_evaluate(enum ir_code code, unsigned detail, unsigned size, struct ir_number a,
                 struct ir_number b, uint64_t *ret);

/* The real that 4 or 8 bytes hold, and back. */
double ir_real_of(struct ir_number number);
uint64_t ir_bits_of(double real, unsigned size);
