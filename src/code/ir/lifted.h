/* Checking and showing what a lifter wrote. */
#pragma once

#include "base/buffer.h"
#include "code/cpu/lift.h"

/* NULL if all is well. Otherwise the first broken rule, and in `at` the operation that breaks it.
 */
const char *lifted_verify(const struct lifted *lifted, ir_ref *at);

enum {
	IR_OPERAND_LIMIT = 3
};

/* The operations in its `a`, `b` and `number`; IR_NONE where a field holds none. */
void lifted_operands(const struct ir_op *op, ir_ref ret[IR_OPERAND_LIMIT]);

const char *ir_code_name(enum ir_code code);
/* One line for each operation and label. */
void lifted_print(const struct lifted *lifted, struct buffer *out);
