/* The x87 instructions that 32-bit code uses. Its registers hold doubles here, not 80 bits. */
#include "code/cpu/x86/x86.h"

#include "code/ir/evaluate.h"

enum {
	DEPTH = X86_REAL_FLAGS - X86_REALS,
	REAL_SIZE = 8,
	/* With this opcode and higher, arithmetic on two registers writes the one that it names. */
	FIRST_OPCODE_TO_NAMED = 0xdc,
};

/* Bits of a rule's `detail` */
enum {
	POPS = 1,
	POPS_TWICE = 2,
	POP_COUNT = POPS | POPS_TWICE,
	INTEGER = 4, /* in memory */
	REVERSED = 8,
	TRUNCATES = 16,
};

static ir_ref get(struct x86 *x, unsigned position)
{
	return emit_get(x->e, X86_REALS + position, 0, REAL_SIZE);
}

static void set(struct x86 *x, unsigned position, ir_ref value)
{
	emit_set(x->e, X86_REALS + position, 0, value);
}

static void push(struct x86 *x, ir_ref value)
{
	for (unsigned i = DEPTH - 1; i > 0; i--)
		set(x, i, get(x, i - 1));
	set(x, 0, value);
}

static void pop_as_ruled(struct x86 *x)
{
	unsigned count = x->rule->detail & POP_COUNT;

	for (unsigned i = 0; count && i + count < DEPTH; i++)
		set(x, i, get(x, i + count));
}

static ir_ref read_operand(struct x86 *x)
{
	struct x86_operand operand = x->operands[0];

	if (operand.size > REAL_SIZE)
		return emit_unknown(x->e, REAL_SIZE);
	ir_ref value = x86_read(x, operand);

	if (x->rule->detail & INTEGER)
		return emit_convert(x->e, IR_SIGNED_TO_REAL, REAL_SIZE, value);
	if (operand.size < REAL_SIZE)
		return emit_convert(x->e, IR_REAL_TO_REAL, REAL_SIZE, value);
	return value;
}

static void load(struct x86 *x)
{
	push(x, read_operand(x));
}

static void load_constant(struct x86 *x)
{
	push(x, emit_constant(x->e, REAL_SIZE, ir_bits_of(x->rule->code, REAL_SIZE)));
}

static void store(struct x86 *x)
{
	struct x86_operand operand = x->operands[0];

	if (operand.size > REAL_SIZE) {
		x86_write(x, operand, emit_unknown(x->e, REAL_SIZE));
		x86_write_part(x, operand, REAL_SIZE, emit_unknown(x->e, operand.size - REAL_SIZE));
	} else if (operand.size < REAL_SIZE) {
		x86_write(x, operand, emit_convert(x->e, IR_REAL_TO_REAL, operand.size, get(x, 0)));
	} else {
		x86_write(x, operand, get(x, 0));
	}
	pop_as_ruled(x);
}

/*
 * Without SSE3 a cast is `fldcw; fistp; fldcw`, which truncates for that one store. Otherwise the
 * control word rounds to even, unless it was changed.
 */
static ir_ref rounded_for_store(struct x86 *x)
{
	struct x86_form storage;

	if (x->rule->detail & TRUNCATES)
		return get(x, 0);
	const struct x86_form *next = x86_peek(x, &storage);
	bool is_restored = next && next->rule && next->rule->mnemonic == ZYDIS_MNEMONIC_FLDCW;
	bool is_changed = x->n->carried & X86_ROUNDING_IS_CHANGED;

	if (is_changed != is_restored)
		return emit_unknown(x->e, REAL_SIZE);
	return is_changed ? get(x, 0) : emit_math(x->e, IR_ROUND_TO_EVEN, get(x, 0), IR_NONE);
}

static void store_integer(struct x86 *x)
{
	x86_write(x, x->operands[0],
	          emit_convert(x->e, IR_REAL_TO_SIGNED, x->operands[0].size, rounded_for_store(x)));
	pop_as_ruled(x);
}

static void load_control(struct x86 *x)
{
	x->n->carried ^= X86_ROUNDING_IS_CHANGED;
}

static void store_control(struct x86 *x)
{
	x86_write(x, x->operands[0], emit_unknown(x->e, x->operands[0].size));
}

static void arithmetic(struct x86 *x)
{
	bool writes_named =
		x->operands[0].kind == X86_STACKED && x->form->opcode >= FIRST_OPCODE_TO_NAMED;
	bool is_top_first = writes_named == !!(x->rule->detail & REVERSED);
	ir_ref top = get(x, 0);
	ir_ref other = read_operand(x);
	ir_ref result = is_top_first ? emit_binary(x->e, x->rule->code, top, other)
	                             : emit_binary(x->e, x->rule->code, other, top);

	if (writes_named)
		x86_write(x, x->operands[0], result);
	else
		set(x, 0, result);
	pop_as_ruled(x);
}

static void math(struct x86 *x)
{
	set(x, 0, emit_math(x->e, x->rule->code, get(x, 0), IR_NONE));
}

static void exchange(struct x86 *x)
{
	ir_ref top = get(x, 0);

	set(x, 0, read_operand(x));
	x86_write(x, x->operands[0], top);
}

static void move_if(struct x86 *x)
{
	ir_ref condition = x86_condition(x, x->rule->code);
	ir_ref then = read_operand(x);

	set(x, 0, emit_select(x->e, condition, then, get(x, 0)));
}

static ir_ref compare_top(struct x86 *x, ir_ref other)
{
	return emit_flags(x->e, IR_FLAGS_REAL, get(x, 0), other);
}

static void compare_to_flags(struct x86 *x)
{
	x86_set_flags(x, compare_top(x, read_operand(x)));
	x->n->carried |= X86_FLAGS_ARE_REAL;
	pop_as_ruled(x);
}

static void set_status(struct x86 *x, ir_ref other)
{
	emit_set(x->e, X86_REAL_FLAGS, 0, compare_top(x, other));
	x->n->carried &= ~(uint32_t)X86_AH_IS_STATUS;
	pop_as_ruled(x);
}

static void compare_to_status(struct x86 *x)
{
	set_status(x, read_operand(x));
}

static void compare_with_zero(struct x86 *x)
{
	set_status(x, emit_constant(x->e, REAL_SIZE, 0));
}

/* Compiled code reads only the comparison's bits, so the others are given as zero. */
static void store_status(struct x86 *x)
{
	if (x->operands[0].kind == X86_MEMORY) {
		store_control(x);
		return;
	}
	x86_write_constant(x, x86_general(X86_AX, 1), 0);
	x86_copy_order_to_ah(x, X86_REAL_FLAGS);
}

#define ARITHMETIC_RULES(name, code, order)                             \
	X86_RULE(F##name, arithmetic, code, order),                     \
		X86_RULE(F##name##P, arithmetic, code, (order) | POPS), \
		X86_RULE(FI##name, arithmetic, code, (order) | INTEGER)

const struct x86_rule x86_x87_rules[] = {
	X86_RULE(FLD, load),
	X86_RULE(FILD, load, .detail = INTEGER),
	X86_RULE(FLDZ, load_constant, 0),
	X86_RULE(FLD1, load_constant, 1),
	X86_RULE(FST, store),
	X86_RULE(FSTP, store, .detail = POPS),
	X86_RULE(FIST, store_integer),
	X86_RULE(FISTP, store_integer, .detail = POPS),
	X86_RULE(FISTTP, store_integer, .detail = POPS | TRUNCATES),
	X86_RULE(FLDCW, load_control),
	X86_RULE(FNSTCW, store_control),
	X86_RULE(FNSTSW, store_status),
	ARITHMETIC_RULES(ADD, IR_REAL_ADD, 0),
	ARITHMETIC_RULES(MUL, IR_REAL_MULTIPLY, 0),
	ARITHMETIC_RULES(SUB, IR_REAL_SUBTRACT, 0),
	ARITHMETIC_RULES(SUBR, IR_REAL_SUBTRACT, REVERSED),
	ARITHMETIC_RULES(DIV, IR_REAL_DIVIDE, 0),
	ARITHMETIC_RULES(DIVR, IR_REAL_DIVIDE, REVERSED),
	X86_RULE(FCHS, math, IR_NEGATE),
	X86_RULE(FABS, math, IR_ABSOLUTE),
	X86_RULE(FSQRT, math, IR_SQUARE_ROOT),
	X86_RULE(FXCH, exchange),
	X86_RULE(FCMOVB, move_if, IR_BELOW),
	X86_RULE(FCMOVNB, move_if, IR_ABOVE_EQUAL),
	X86_RULE(FCMOVE, move_if, IR_EQUAL),
	X86_RULE(FCMOVNE, move_if, IR_NOT_EQUAL),
	X86_RULE(FCMOVBE, move_if, IR_BELOW_EQUAL),
	X86_RULE(FCMOVNBE, move_if, IR_ABOVE),
	X86_RULE(FCMOVU, move_if, IR_PARITY),
	X86_RULE(FCMOVNU, move_if, IR_NO_PARITY),
	X86_RULE(FCOMI, compare_to_flags),
	X86_RULE(FUCOMI, compare_to_flags),
	X86_RULE(FCOMIP, compare_to_flags, .detail = POPS),
	X86_RULE(FUCOMIP, compare_to_flags, .detail = POPS),
	X86_RULE(FCOM, compare_to_status),
	X86_RULE(FUCOM, compare_to_status),
	X86_RULE(FCOMP, compare_to_status, .detail = POPS),
	X86_RULE(FUCOMP, compare_to_status, .detail = POPS),
	X86_RULE(FCOMPP, compare_to_status, .detail = POPS_TWICE),
	X86_RULE(FUCOMPP, compare_to_status, .detail = POPS_TWICE),
	X86_RULE(FICOM, compare_to_status, .detail = INTEGER),
	X86_RULE(FICOMP, compare_to_status, .detail = INTEGER | POPS),
	X86_RULE(FTST, compare_with_zero),
	{ 0 },
};
