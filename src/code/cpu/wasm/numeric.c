/* The instructions that compute one number from one or two. */
#include "code/cpu/wasm/lifter.h"

/* Beside the ir_codes: instructions that are not one operation. */
enum {
	IS_ZERO = IR_MACHINE_CODE_COUNT,
	ROTATE, /* to the right if `detail` is 1 */
	SAME_BYTES,
	EXTEND_PART, /* its lowest `detail` bytes */
};

struct numeric {
	uint8_t code;
	uint8_t detail;
	uint8_t operand_size;
	uint8_t size;
	bool has_two;
};

/* clang-format off */
#define COMPARE(condition, size) { IR_COMPARE, IR_##condition, size, 4, true }
#define COMPARISONS(size) \
	{ IS_ZERO, 0, size, 4, false }, COMPARE(EQUAL, size), COMPARE(NOT_EQUAL, size), \
	COMPARE(LESS, size), COMPARE(BELOW, size), COMPARE(GREATER, size), COMPARE(ABOVE, size), \
	COMPARE(LESS_EQUAL, size), COMPARE(BELOW_EQUAL, size), COMPARE(GREATER_EQUAL, size), \
	COMPARE(ABOVE_EQUAL, size)
#define ORDER(orders, size) { IR_REAL_COMPARE, orders, size, 4, true }
#define ORDERS(size) \
	ORDER(IR_ORDER_EQUAL, size), ORDER(IR_ORDER_ANY - IR_ORDER_EQUAL, size), \
	ORDER(IR_ORDER_LESS, size), ORDER(IR_ORDER_GREATER, size), \
	ORDER(IR_ORDER_LESS | IR_ORDER_EQUAL, size), ORDER(IR_ORDER_GREATER | IR_ORDER_EQUAL, size)
#define ONE(function, size) { IR_MATH, IR_##function, size, size, false }
#define TWO(code, detail, size) { code, detail, size, size, true }
#define INTEGERS(size) \
	ONE(LEADING_ZEROS, size), ONE(TRAILING_ZEROS, size), ONE(COUNT_ONES, size), \
	TWO(IR_ADD, 0, size), TWO(IR_SUBTRACT, 0, size), TWO(IR_MULTIPLY, 0, size), \
	TWO(IR_DIVIDE, IR_SIGNED, size), TWO(IR_DIVIDE, 0, size), \
	TWO(IR_REMAINDER, IR_SIGNED, size), TWO(IR_REMAINDER, 0, size), \
	TWO(IR_AND, 0, size), TWO(IR_OR, 0, size), TWO(IR_XOR, 0, size), \
	TWO(IR_SHIFT_LEFT, 0, size), TWO(IR_SHIFT_RIGHT, IR_SIGNED, size), \
	TWO(IR_SHIFT_RIGHT, 0, size), TWO(ROTATE, 0, size), TWO(ROTATE, 1, size)
#define REALS(size) \
	ONE(ABSOLUTE, size), ONE(NEGATE, size), ONE(CEILING, size), ONE(FLOOR, size), \
	ONE(TRUNCATE, size), ONE(ROUND_TO_EVEN, size), ONE(SQUARE_ROOT, size), \
	TWO(IR_REAL_ADD, 0, size), TWO(IR_REAL_SUBTRACT, 0, size), TWO(IR_REAL_MULTIPLY, 0, size), \
	TWO(IR_REAL_DIVIDE, 0, size), TWO(IR_MATH, IR_MINIMUM, size), \
	TWO(IR_MATH, IR_MAXIMUM, size), TWO(IR_MATH, IR_COPY_SIGN, size)
#define FROM(code, detail, from, to) { code, detail, from, to, false }
#define CONVERSIONS(with_sign, without, to) \
	FROM(IR_CONVERT, with_sign, 4, to), FROM(IR_CONVERT, without, 4, to), \
	FROM(IR_CONVERT, with_sign, 8, to), FROM(IR_CONVERT, without, 8, to)

/* In the order of their opcodes. */
static const struct numeric numerics[] = {
	COMPARISONS(4), COMPARISONS(8), ORDERS(4), ORDERS(8),
	INTEGERS(4), INTEGERS(8), REALS(4), REALS(8),
	FROM(IR_SLICE, 0, 8, 4), CONVERSIONS(IR_REAL_TO_SIGNED, IR_REAL_TO_UNSIGNED, 4),
	FROM(IR_EXTEND, IR_SIGNED, 4, 8), FROM(IR_EXTEND, 0, 4, 8),
	CONVERSIONS(IR_REAL_TO_SIGNED, IR_REAL_TO_UNSIGNED, 8),
	CONVERSIONS(IR_SIGNED_TO_REAL, IR_UNSIGNED_TO_REAL, 4), FROM(IR_CONVERT, IR_REAL_TO_REAL, 8, 4),
	CONVERSIONS(IR_SIGNED_TO_REAL, IR_UNSIGNED_TO_REAL, 8), FROM(IR_CONVERT, IR_REAL_TO_REAL, 4, 8),
	FROM(SAME_BYTES, 0, 4, 4), FROM(SAME_BYTES, 0, 8, 8),
	FROM(SAME_BYTES, 0, 4, 4), FROM(SAME_BYTES, 0, 8, 8),
	FROM(EXTEND_PART, 1, 4, 4), FROM(EXTEND_PART, 2, 4, 4),
	FROM(EXTEND_PART, 1, 8, 8), FROM(EXTEND_PART, 2, 8, 8), FROM(EXTEND_PART, 4, 8, 8),
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(numerics) == WASM_LAST_NUMERIC - WASM_FIRST_NUMERIC + 1,
               "one row for each opcode");

static ir_ref rotate(struct emitter *e, ir_ref value, ir_ref count, bool to_right)
{
	unsigned size = emit_size_of(e, value);
	ir_ref rest =
		emit_binary(e, IR_SUBTRACT, emit_constant(e, size, (uint64_t)8 * size), count);
	ir_ref left = emit_binary(e, IR_SHIFT_LEFT, value, to_right ? rest : count);

	return emit_binary(e, IR_OR, left,
	                   emit_binary(e, IR_SHIFT_RIGHT, value, to_right ? count : rest));
}

void wasm_numeric(struct wasm_lifter *w, uint8_t opcode)
{
	struct numeric n = numerics[opcode - WASM_FIRST_NUMERIC];
	struct emitter *e = &w->e;
	ir_ref b = n.has_two ? wasm_pop(w, n.operand_size) : IR_NONE;
	ir_ref a = wasm_pop(w, n.operand_size);

	if (n.code < IS_ZERO)
		a = emit(e, n.code, n.size, n.detail, a, b, 0);
	else if (n.code == IS_ZERO)
		a = emit_compare(e, IR_EQUAL, a, emit_constant(e, n.operand_size, 0));
	else if (n.code == ROTATE)
		a = rotate(e, a, b, n.detail);
	else if (n.code == EXTEND_PART)
		a = emit_resize(e, emit_slice(e, a, 0, n.detail), n.size, true);
	wasm_put(w, a);
}
