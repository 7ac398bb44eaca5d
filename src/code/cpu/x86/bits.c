/* Shifts, rotations, and the instructions that test or count bits. */
#include "code/cpu/x86/x86.h"

static bool is_fixed(struct x86_operand count)
{
	return count.kind == X86_IMMEDIATE;
}

/* A shift by one has no immediate byte. */
static unsigned fixed_count(const struct x86 *x)
{
	if (!x->form->immediate.size)
		return 1;
	return x->immediate % (x->operands[0].size == 8 ? 64 : 32);
}

static ir_ref shift_by(struct x86 *x, enum ir_code code, ir_ref value, unsigned count)
{
	return emit_binary(x->e, code, value, emit_constant(x->e, 4, count));
}

static enum ir_code opposite(enum ir_code shift)
{
	return shift == IR_SHIFT_LEFT ? IR_SHIFT_RIGHT : IR_SHIFT_LEFT;
}

/* The carry is the last bit that left. A count of 0 changes no flag, so one in cl settles none. */
static void set_shift_flags(struct x86 *x, struct x86_operand count, ir_ref before, ir_ref result)
{
	unsigned bits = 8 * x->operands[0].size;
	unsigned wanted = x86_wanted_flags(x);

	if (!is_fixed(count)) {
		x86_set_result_flags(x, result, !wanted);
		return;
	}
	unsigned by = fixed_count(x);

	if (wanted == X86_CARRY && by && by < bits) {
		unsigned bit = x->rule->code == IR_SHIFT_LEFT ? bits - by : by - 1;

		x86_set_flags_if(x, emit_with_number(x->e, IR_AND, before, (uint64_t)1 << bit),
		                 X86_CARRY);
	} else if (by) {
		x86_set_result_flags(x, result, !(wanted & ~X86_RESULT_FLAGS));
	}
}

static void shift(struct x86 *x)
{
	struct x86_operand by = x->operands[1];
	ir_ref value = x86_read(x, x->operands[0]);
	ir_ref count = is_fixed(by) ? emit_constant(x->e, 4, fixed_count(x)) : x86_read(x, by);
	ir_ref result =
		emit(x->e, x->rule->code, x->operands[0].size, x->rule->detail, value, count, 0);

	x86_write(x, x->operands[0], result);
	set_shift_flags(x, by, value, result);
}

static void shift_without_flags(struct x86 *x)
{
	ir_ref value = x86_read(x, x->operands[1]);
	ir_ref count = x86_read_part(x, x->operands[2], 0, 4);

	x86_write(x, x->operands[0],
	          emit(x->e, x->rule->code, x->operands[0].size, x->rule->detail, value, count, 0));
}

static void shift_pair(struct x86 *x)
{
	enum ir_code code = x->rule->code;
	unsigned bits = 8 * x->operands[0].size;

	if (bits < 32) {
		x86_unknown(x);
		return;
	}
	ir_ref value = x86_read(x, x->operands[0]);
	ir_ref filler = x86_read(x, x->operands[1]);
	ir_ref result = value;

	if (!is_fixed(x->operands[2])) {
		ir_ref count = x86_read(x, x->operands[2]);
		ir_ref rest = emit_with_number(x->e, IR_XOR, count, bits - 1);

		/* In two steps, so that a count of 0 takes nothing from the filler. */
		filler = emit_binary(x->e, opposite(code), shift_by(x, opposite(code), filler, 1),
		                     rest);
		result = emit_binary(x->e, IR_OR, emit_binary(x->e, code, value, count), filler);
	} else if (fixed_count(x)) {
		filler = shift_by(x, opposite(code), filler, bits - fixed_count(x));
		result = emit_binary(x->e, IR_OR, shift_by(x, code, value, fixed_count(x)), filler);
	}
	x86_write(x, x->operands[0], result);
	set_shift_flags(x, x->operands[2], value, result);
}

static ir_ref rotated(struct x86 *x, ir_ref value, struct x86_operand by)
{
	struct emitter *e = x->e;
	unsigned bits = 8 * x->operands[0].size;
	ir_ref count, rest;

	if (is_fixed(by)) {
		count = emit_constant(e, 4, fixed_count(x) % bits);
		rest = emit_constant(e, 4, bits - fixed_count(x) % bits);
	} else {
		count = emit_with_number(e, IR_AND, x86_read(x, by), bits - 1);
		rest = emit_binary(e, IR_SUBTRACT, emit_constant(e, 1, bits), count);
	}
	ir_ref moved = emit_binary(e, x->rule->code, value, count);

	return emit_binary(e, IR_OR, moved, emit_binary(e, opposite(x->rule->code), value, rest));
}

/* A rotation changes only the carry and the overflow. */
static void rotate(struct x86 *x)
{
	x86_write(x, x->operands[0], rotated(x, x86_read(x, x->operands[0]), x->operands[1]));
	if (x86_wanted_flags(x) & ~X86_RESULT_FLAGS)
		x86_set_flags(x, emit_unknown(x->e, IR_FLAGS_SIZE));
}

static void rotate_without_flags(struct x86 *x)
{
	x86_write(x, x->operands[0], rotated(x, x86_read(x, x->operands[1]), x->operands[2]));
}

/* A register may number a bit beyond the word in memory. */
static void locate_word_of_bit(struct x86 *x, ir_ref position)
{
	struct emitter *e = x->e;
	unsigned size = x->operands[0].size;
	ir_ref count = emit_constant(e, 4, (unsigned)__builtin_ctz(8 * size));
	ir_ref index = emit_signed(e, IR_SHIFT_RIGHT, position, count);

	index = emit_resize(e, index, x->word_size, true);
	x86_locate(x);
	x->base = emit_binary(e, IR_ADD, x->base, emit_with_number(e, IR_MULTIPLY, index, size));
}

static ir_ref mask_of_bit(struct x86 *x)
{
	unsigned size = x->operands[0].size;

	if (is_fixed(x->operands[1]))
		return emit_constant(x->e, size, (uint64_t)1 << x->immediate % (8 * size));
	ir_ref position = x86_read(x, x->operands[1]);

	if (x->operands[0].kind == X86_MEMORY)
		locate_word_of_bit(x, position);
	if (size < 4)
		position = emit_with_number(x->e, IR_AND, position, 8 * size - 1);
	return emit_binary(x->e, IR_SHIFT_LEFT, emit_constant(x->e, size, 1), position);
}

/* The bit goes to the carry, and the zero flag stays. */
static void test_bit(struct x86 *x)
{
	struct emitter *e = x->e;
	enum ir_code change = x->rule->code;
	ir_ref mask = mask_of_bit(x);
	ir_ref value = x86_read(x, x->operands[0]);
	unsigned wanted = x86_wanted_flags(x);

	if (!(wanted & X86_ZERO))
		x86_set_flags_if(x, emit_binary(e, IR_AND, value, mask), X86_CARRY);
	else if (wanted != X86_ZERO)
		x86_set_flags(x, emit_unknown(e, IR_FLAGS_SIZE));
	if (change == IR_AND)
		mask = emit_with_number(e, IR_XOR, mask, UINT64_MAX);
	if (change != IR_TEST)
		x86_write(x, x->operands[0], emit_binary(e, change, value, mask));
}

/* With no bit set, the output stays as it is. */
static void scan_bits(struct x86 *x)
{
	ir_ref value = x86_read(x, x->operands[1]);
	ir_ref position = emit_math(x->e, x->rule->detail, value, IR_NONE);

	if (x->rule->detail == IR_LEADING_ZEROS)
		position = emit_with_number(x->e, IR_XOR, position, 8 * x->operands[0].size - 1);
	x86_write(x, x->operands[0],
	          emit_select(x->e, value, position, x86_read(x, x->operands[0])));
	x86_set_result_flags(x, value, true);
}

static void count_bits(struct x86 *x)
{
	unsigned wanted = x86_wanted_flags(x);
	ir_ref value = x86_read(x, x->operands[1]);
	ir_ref count = emit_math(x->e, x->rule->detail, value, IR_NONE);

	x86_write(x, x->operands[0], count);
	if (wanted == X86_CARRY && x->rule->detail != IR_COUNT_ONES) {
		ir_ref zero = emit_constant(x->e, x->operands[0].size, 0);

		x86_set_flags_if(x, emit_compare(x->e, IR_EQUAL, value, zero), X86_CARRY);
	} else {
		x86_set_result_flags(x, count, !(wanted & ~X86_ZERO));
	}
}

static void reverse_bytes(struct x86 *x)
{
	ir_ref value = x86_read(x, x->operands[x->form->second]);

	x86_write(x, x->operands[0], emit_math(x->e, IR_REVERSE_BYTES, value, IR_NONE));
}

static void and_not(struct x86 *x)
{
	ir_ref inverse = emit_with_number(x->e, IR_XOR, x86_read(x, x->operands[1]), UINT64_MAX);
	ir_ref result = emit_binary(x->e, IR_AND, x86_read(x, x->operands[2]), inverse);

	x86_write(x, x->operands[0], result);
	x86_set_result_flags(x, result, true);
}

const struct x86_rule x86_bit_rules[] = {
	X86_RULE(SHL, shift, IR_SHIFT_LEFT),
	X86_RULE(SHR, shift, IR_SHIFT_RIGHT),
	X86_RULE(SAR, shift, IR_SHIFT_RIGHT, IR_SIGNED),
	X86_RULE(SHLX, shift_without_flags, IR_SHIFT_LEFT),
	X86_RULE(SHRX, shift_without_flags, IR_SHIFT_RIGHT),
	X86_RULE(SARX, shift_without_flags, IR_SHIFT_RIGHT, IR_SIGNED),
	X86_RULE(SHLD, shift_pair, IR_SHIFT_LEFT),
	X86_RULE(SHRD, shift_pair, IR_SHIFT_RIGHT),
	X86_RULE(ROL, rotate, IR_SHIFT_LEFT),
	X86_RULE(ROR, rotate, IR_SHIFT_RIGHT),
	X86_RULE(RORX, rotate_without_flags, IR_SHIFT_RIGHT),
	X86_RULE(BT, test_bit, IR_TEST),
	X86_RULE(BTS, test_bit, IR_OR),
	X86_RULE(BTR, test_bit, IR_AND),
	X86_RULE(BTC, test_bit, IR_XOR),
	X86_RULE(BSF, scan_bits, .detail = IR_TRAILING_ZEROS),
	X86_RULE(BSR, scan_bits, .detail = IR_LEADING_ZEROS),
	X86_RULE(TZCNT, count_bits, .detail = IR_TRAILING_ZEROS),
	X86_RULE(LZCNT, count_bits, .detail = IR_LEADING_ZEROS),
	X86_RULE(POPCNT, count_bits, .detail = IR_COUNT_ONES),
	X86_RULE(BSWAP, reverse_bytes),
	X86_RULE(MOVBE, reverse_bytes),
	X86_RULE(ANDN, and_not),
	{ 0 },
};
