/* Sums, products, quotients and logic of integers. */
#include "code/cpu/x86/x86.h"

/* An immediate takes the size of the first operand. */
static ir_ref read_second(struct x86 *x)
{
	return x86_read_part(x, x->operands[1], 0, x->operands[0].size);
}

static bool has_same_operands(const struct x86 *x)
{
	return x86_is_same_register(x->operands[0], x->operands[1]);
}

static void become_constant(struct x86 *x, uint64_t number)
{
	x86_set_result_flags(x, x86_write_constant(x, x->operands[0], number), true);
}

static void add_or_subtract(struct x86 *x)
{
	if (x->rule->code == IR_SUBTRACT && has_same_operands(x)) {
		become_constant(x, 0);
		return;
	}
	ir_ref a = x86_read(x, x->operands[0]);
	ir_ref b = read_second(x);

	x86_write(x, x->operands[0], emit_binary(x->e, x->rule->code, a, b));
	x86_set_flags(x, emit_flags(x->e, x->rule->detail, a, b));
}

static void compare(struct x86 *x)
{
	ir_ref a = x86_read(x, x->operands[0]);

	x86_set_flags(x, emit_flags(x->e, IR_FLAGS_DIFFERENCE, a, read_second(x)));
}

/* inc and dec keep the carry. */
static void count_by_one(struct x86 *x)
{
	unsigned wanted = x86_wanted_flags(x);
	ir_ref a = x86_read(x, x->operands[0]);
	ir_ref one = emit_constant(x->e, x->operands[0].size, 1);

	x86_write(x, x->operands[0], emit_binary(x->e, x->rule->code, a, one));
	if (!(wanted & X86_CARRY))
		x86_set_flags(x, emit_flags(x->e, x->rule->detail, a, one));
	else if (wanted != X86_CARRY)
		x86_set_flags(x, emit_unknown(x->e, IR_FLAGS_SIZE));
	else
		x->n->carried &= ~(uint32_t)(X86_FLAGS_ARE_REAL | X86_AH_IS_FLAGS);
}

static void negate(struct x86 *x)
{
	ir_ref zero = emit_constant(x->e, x->operands[0].size, 0);
	ir_ref a = x86_read(x, x->operands[0]);

	x86_write(x, x->operands[0], emit_binary(x->e, IR_SUBTRACT, zero, a));
	x86_set_flags(x, emit_flags(x->e, IR_FLAGS_DIFFERENCE, zero, a));
}

/* a + b + carry or a - b - carry, with no term for an immediate of 0. */
static ir_ref with_carry(struct x86 *x, ir_ref a, ir_ref b, ir_ref carry)
{
	if (x->operands[1].kind != X86_IMMEDIATE || x->immediate)
		a = emit_binary(x->e, x->rule->code, a, b);
	return emit_binary(x->e, x->rule->code, a,
	                   emit_resize(x->e, carry, x->operands[0].size, false));
}

static void add_with_carry(struct x86 *x)
{
	struct emitter *e = x->e;
	unsigned wanted = x86_wanted_flags(x);
	ir_ref carry = x86_condition(x, IR_BELOW);
	ir_ref a = x86_read(x, x->operands[0]);
	ir_ref b = read_second(x);
	ir_ref sum = with_carry(x, a, b, carry);

	x86_write(x, x->operands[0], sum);
	if (wanted == X86_CARRY) {
		ir_ref with_one = emit_compare(e, IR_BELOW_EQUAL, sum, a);

		x86_set_flags_if(x,
		                 emit_select(e, carry, with_one, emit_compare(e, IR_BELOW, sum, a)),
		                 X86_CARRY);
	} else if (wanted & X86_OVERFLOW && !(wanted & X86_CARRY)) {
		/* The sum is also a - ~b - !carry. */
		ir_ref borrow = emit_with_number(e, IR_XOR, carry, 1);

		x86_set_flags(x, emit(e, IR_FLAGS, IR_FLAGS_SIZE, IR_FLAGS_BORROWED, a,
		                      emit_with_number(e, IR_XOR, b, UINT64_MAX), borrow));
	} else {
		x86_set_result_flags(x, sum, !(wanted & X86_CARRY));
	}
}

static void subtract_with_borrow(struct x86 *x)
{
	unsigned size = x->operands[0].size;
	ir_ref borrow = x86_condition(x, IR_BELOW);
	ir_ref a, b;

	if (has_same_operands(x)) {
		a = b = emit_constant(x->e, size, 0);
		x86_write(x, x->operands[0], x86_mask(x, borrow, size));
	} else {
		a = x86_read(x, x->operands[0]);
		b = read_second(x);
		x86_write(x, x->operands[0], with_carry(x, a, b, borrow));
	}
	x86_set_flags(x, emit(x->e, IR_FLAGS, IR_FLAGS_SIZE, IR_FLAGS_BORROWED, a, b, borrow));
}

static ir_ref combine(struct x86 *x)
{
	ir_ref a = x86_read(x, x->operands[0]);

	return has_same_operands(x) ? a : emit_binary(x->e, x->rule->code, a, read_second(x));
}

/* `xor a, a`, `and a, 0` and `or a, -1` are short ways to write a constant. */
static void logic(struct x86 *x)
{
	enum ir_code code = x->rule->code;
	uint64_t ones = ir_mask(x->operands[0].size);
	bool is_immediate = x->operands[1].kind == X86_IMMEDIATE;

	if ((code == IR_XOR && has_same_operands(x)) ||
	    (code == IR_AND && is_immediate && !x->immediate)) {
		become_constant(x, 0);
	} else if (code == IR_OR && is_immediate && (x->immediate & ones) == ones) {
		become_constant(x, ones);
	} else {
		ir_ref result = combine(x);

		x86_write(x, x->operands[0], result);
		x86_set_result_flags(x, result, true);
	}
}

static void test(struct x86 *x)
{
	if (!x86_test_order_in_ah(x))
		x86_set_result_flags(x, combine(x), true);
}

static void invert(struct x86 *x)
{
	x86_write(x, x->operands[0],
	          emit_with_number(x->e, IR_XOR, x86_read(x, x->operands[0]), UINT64_MAX));
}

/* Of two halves, the upper lies in dx, or in ah for bytes. */
static struct x86_operand upper_half(unsigned size)
{
	if (size == 1)
		return (struct x86_operand){ X86_GENERAL, 1, X86_AX, 1 };
	return x86_general(X86_DX, size);
}

static ir_ref multiply_high(struct x86 *x, ir_ref a, ir_ref b)
{
	return emit(x->e, IR_MULTIPLY_HIGH, x->operands[0].size, x->rule->detail, a, b, 0);
}

/* Only the carry and the overflow are defined: they say that the product needs its upper half. */
static void set_product_flags(struct x86 *x, ir_ref a, ir_ref b, ir_ref low)
{
	unsigned size = x->operands[0].size;

	if (!(x86_wanted_flags(x) & (X86_CARRY | X86_OVERFLOW))) {
		x86_set_result_flags(x, low, true);
		return;
	}
	ir_ref excess = multiply_high(x, a, b);

	if (x->rule->detail == IR_SIGNED) {
		ir_ref count = emit_constant(x->e, size, 8 * size - 1);

		excess = emit_compare(x->e, IR_NOT_EQUAL, excess,
		                      emit_signed(x->e, IR_SHIFT_RIGHT, low, count));
	}
	x86_set_flags_if(x, excess, X86_CARRY | X86_OVERFLOW);
}

static void multiply(struct x86 *x)
{
	unsigned size = x->operands[0].size;
	bool is_wide = x->operands[1].kind == X86_ABSENT;
	bool has_three = x->operands[2].kind != X86_ABSENT;
	struct x86_operand output = is_wide ? x86_general(X86_AX, size) : x->operands[0];
	ir_ref a = x86_read(x, has_three ? x->operands[1] : output);
	ir_ref b = x86_read(x, x->operands[!is_wide + has_three]);
	ir_ref low = emit_binary(x->e, IR_MULTIPLY, a, b);

	x86_write(x, output, low);
	if (is_wide)
		x86_write(x, upper_half(size), multiply_high(x, a, b));
	set_product_flags(x, a, b, low);
}

/* Whether dx was prepared so that the dividend is only ax. */
static bool has_narrow_dividend(const struct x86 *x)
{
	unsigned size = x->operands[0].size;

	if (x->rule->detail != IR_SIGNED)
		return size > 1 && x->n->carried & X86_DX_IS_ZERO;
	return (size == 4 && x->n->carried & X86_DX_IS_SIGN_OF_4) ||
	       (size == 8 && x->n->carried & X86_DX_IS_SIGN_OF_8);
}

static void divide(struct x86 *x)
{
	struct emitter *e = x->e;
	unsigned size = x->operands[0].size;
	unsigned sign = x->rule->detail;
	unsigned width = has_narrow_dividend(x) ? size : 2 * size;

	if (width > 8) {
		x86_unknown(x);
		return;
	}
	ir_ref a = emit_get(e, X86_AX, 0, size == 1 ? width : size);
	ir_ref b = emit_resize(e, x86_read(x, x->operands[0]), width, sign);

	if (size > 1 && width > size)
		a = emit_join(e, a, emit_get(e, X86_DX, 0, size));
	ir_ref quotient = emit_slice(e, emit(e, IR_DIVIDE, width, sign, a, b, 0), 0, size);
	ir_ref remainder = emit_slice(e, emit(e, IR_REMAINDER, width, sign, a, b, 0), 0, size);

	x86_write(x, x86_general(X86_AX, size), quotient);
	x86_write(x, upper_half(size), remainder);
}

const struct x86_rule x86_arithmetic_rules[] = {
	X86_RULE(ADD, add_or_subtract, IR_ADD, IR_FLAGS_SUM),
	X86_RULE(SUB, add_or_subtract, IR_SUBTRACT, IR_FLAGS_DIFFERENCE),
	X86_RULE(CMP, compare),
	X86_RULE(INC, count_by_one, IR_ADD, IR_FLAGS_SUM),
	X86_RULE(DEC, count_by_one, IR_SUBTRACT, IR_FLAGS_DIFFERENCE),
	X86_RULE(NEG, negate),
	X86_RULE(ADC, add_with_carry, IR_ADD),
	X86_RULE(SBB, subtract_with_borrow, IR_SUBTRACT),
	X86_RULE(AND, logic, IR_AND),
	X86_RULE(OR, logic, IR_OR),
	X86_RULE(XOR, logic, IR_XOR),
	X86_RULE(TEST, test, IR_AND),
	X86_RULE(NOT, invert),
	X86_RULE(MUL, multiply),
	X86_RULE(IMUL, multiply, .detail = IR_SIGNED),
	X86_RULE(DIV, divide),
	X86_RULE(IDIV, divide, .detail = IR_SIGNED),
	{ 0 },
};
