/* Moves of integers, the stack and strings. An atomic instruction means what it does on one thread.
 */
#include "code/cpu/x86/x86.h"

static void nothing(struct x86 *x)
{
	(void)x;
}

static void move(struct x86 *x)
{
	if (x->operands[1].kind == X86_IMMEDIATE)
		x86_write_constant(x, x->operands[0], x->immediate);
	else
		x86_write(x, x->operands[0], x86_read(x, x->operands[1]));
}

static void move_extended(struct x86 *x)
{
	x86_write(x, x->operands[0],
	          emit_resize(x->e, x86_read(x, x->operands[1]), x->operands[0].size,
	                      x->rule->detail));
}

static void load_address(struct x86 *x)
{
	unsigned size = x->operands[0].size;
	ir_ref address = x86_address(x, MINIMUM(size, x->form->address_size));

	x86_write(x, x->operands[0], emit_resize(x->e, address, size, false));
}

static void extend_ax(struct x86 *x)
{
	unsigned size = x->rule->lane;

	x86_write(x, x86_general(X86_AX, size),
	          emit_resize(x->e, emit_get(x->e, X86_AX, 0, size / 2), size, true));
}

static void extend_into_dx(struct x86 *x)
{
	unsigned size = x->rule->lane;
	ir_ref value = emit_get(x->e, X86_AX, 0, size);

	x86_write(
		x, x86_general(X86_DX, size),
		emit_signed(x->e, IR_SHIFT_RIGHT, value, emit_constant(x->e, size, 8 * size - 1)));
	x->n->carried |= x->rule->detail;
}

static void push(struct x86 *x)
{
	x86_push(x, x86_read(x, x->operands[0]));
}

static void pop(struct x86 *x)
{
	x86_write(x, x->operands[0], x86_pop(x, x->operands[0].size, 0));
}

static void leave(struct x86 *x)
{
	unsigned size = x->form->operand_size;

	x86_set_word(x, X86_SP, x86_get_word(x, X86_BP));
	x86_write(x, x86_general(X86_BP, size), x86_pop(x, size, 0));
}

static void exchange(struct x86 *x)
{
	ir_ref a = x86_read(x, x->operands[0]);
	ir_ref b = x86_read(x, x->operands[1]);

	x86_write(x, x->operands[0], b);
	x86_write(x, x->operands[1], a);
}

static void exchange_and_add(struct x86 *x)
{
	ir_ref a = x86_read(x, x->operands[0]);
	ir_ref b = x86_read(x, x->operands[1]);

	x86_write(x, x->operands[1], a);
	x86_write(x, x->operands[0], emit_binary(x->e, IR_ADD, a, b));
	x86_set_flags(x, emit_flags(x->e, IR_FLAGS_SUM, a, b));
}

/* A register that is not written keeps its upper half. */
static void write_if(struct x86 *x, ir_ref condition, struct x86_operand operand, ir_ref value)
{
	if (operand.kind == X86_GENERAL && operand.size == 4) {
		operand.size = (uint8_t)x->word_size;
		value = emit_resize(x->e, value, operand.size, false);
	}
	x86_write(x, operand, emit_select(x->e, condition, value, x86_read(x, operand)));
}

static void compare_and_exchange(struct x86 *x)
{
	struct x86_operand ax = x86_general(X86_AX, x->operands[0].size);
	ir_ref expected = x86_read(x, ax);
	ir_ref found = x86_read(x, x->operands[0]);
	ir_ref replacement = x86_read(x, x->operands[1]);

	if (ax.size == 4 && x->word_size == 8)
		write_if(x, emit_compare(x->e, IR_NOT_EQUAL, expected, found), ax, found);
	else
		x86_write(x, ax, found);
	write_if(x, emit_compare(x->e, IR_EQUAL, expected, found), x->operands[0], replacement);
	x86_set_flags(x, emit_flags(x->e, IR_FLAGS_DIFFERENCE, expected, found));
}

static ir_ref read_pair(struct x86 *x, unsigned low_reg, unsigned high_reg)
{
	ir_ref low = emit_get(x->e, low_reg, 0, 4);

	return emit_join(x->e, low, emit_get(x->e, high_reg, 0, 4));
}

static void compare_and_exchange_pair(struct x86 *x)
{
	if (x->word_size == 8 || x86_wanted_flags(x) & ~X86_ZERO) {
		x86_unknown(x);
		return;
	}
	ir_ref expected = read_pair(x, X86_AX, X86_DX);
	ir_ref found = x86_read(x, x->operands[0]);
	ir_ref is_equal = emit_compare(x->e, IR_EQUAL, expected, found);

	write_if(x, is_equal, x->operands[0], read_pair(x, X86_BX, X86_CX));
	x86_set_word(x, X86_AX, emit_slice(x->e, found, 0, 4));
	x86_set_word(x, X86_DX, emit_slice(x->e, found, 4, 4));
	x86_set_flags(x, emit_flags(x->e, IR_FLAGS_DIFFERENCE, expected, found));
}

const struct x86_rule x86_move_rules[] = {
	X86_RULE(MOV, move),
	X86_RULE(MOVNTI, move),
	X86_RULE(MOVZX, move_extended),
	X86_RULE(MOVSX, move_extended, .detail = IR_SIGNED),
	X86_RULE(MOVSXD, move_extended, .detail = IR_SIGNED),
	X86_RULE(LEA, load_address),
	X86_RULE(CBW, extend_ax, .lane = 2),
	X86_RULE(CWDE, extend_ax, .lane = 4),
	X86_RULE(CDQE, extend_ax, .lane = 8),
	X86_RULE(CWD, extend_into_dx, .lane = 2),
	X86_RULE(CDQ, extend_into_dx, .lane = 4, .detail = X86_DX_IS_SIGN_OF_4),
	X86_RULE(CQO, extend_into_dx, .lane = 8, .detail = X86_DX_IS_SIGN_OF_8),
	X86_RULE(PUSH, push),
	X86_RULE(POP, pop),
	X86_RULE(LEAVE, leave),
	X86_RULE(XCHG, exchange),
	X86_RULE(XADD, exchange_and_add),
	X86_RULE(CMPXCHG, compare_and_exchange),
	X86_RULE(CMPXCHG8B, compare_and_exchange_pair),
	X86_RULE(NOP, nothing),
	X86_RULE(PAUSE, nothing),
	X86_RULE(ENDBR32, nothing),
	X86_RULE(ENDBR64, nothing),
	X86_RULE(LFENCE, nothing),
	X86_RULE(SFENCE, nothing),
	X86_RULE(MFENCE, nothing),
	X86_RULE(PREFETCHW, nothing),
	X86_RULE(PREFETCHNTA, nothing),
	X86_RULE(PREFETCHT0, nothing),
	X86_RULE(PREFETCHT1, nothing),
	X86_RULE(PREFETCHT2, nothing),
	X86_RULE(VZEROUPPER, nothing),
	X86_RULE(FWAIT, nothing),
	X86_RULE(CLD, nothing),
	{ 0 },
};

/* Every ABI keeps the direction flag clear, so strings run upwards. */
static void move_elements(struct x86 *x, unsigned count)
{
	struct emitter *e = x->e;
	bool is_copy = x->rule->code == IR_LOAD;
	bool is_zero = !is_copy && x->n->carried & X86_AX_IS_ZERO;
	unsigned total = count * x->rule->lane;
	ir_ref to = x86_get_word(x, X86_DI);
	ir_ref from = is_copy ? x86_get_word(x, X86_SI) : IR_NONE;

	for (unsigned done = 0, size; done < total; done += size) {
		ir_ref value;

		/* Compilers copy only between places that do not overlap. */
		size = (is_zero || is_copy) && total - done >= x->word_size ? x->word_size
		                                                            : x->rule->lane;
		if (is_copy)
			value = emit_load(e, from, done, size);
		else
			value = is_zero ? emit_constant(e, size, 0) : emit_get(e, X86_AX, 0, size);
		emit_store(e, to, done, value);
	}
	x86_set_word(x, X86_DI, emit_with_number(e, IR_ADD, to, total));
	if (is_copy)
		x86_set_word(x, X86_SI, emit_with_number(e, IR_ADD, from, total));
}

static void move_in_loop(struct x86 *x)
{
	struct emitter *e = x->e;
	uint32_t again = emit_new_label(e);
	uint32_t done = emit_new_label(e);

	emit_place(e, again);
	ir_ref count = x86_get_word(x, X86_CX);

	emit_branch(e, emit_compare(e, IR_EQUAL, count, emit_constant(e, x->word_size, 0)), done);
	move_elements(x, 1);
	x86_set_word(x, X86_CX, emit_with_number(e, IR_SUBTRACT, count, 1));
	emit_jump(e, again);
	emit_place(e, done);
}

/* A fixed count copies or clears a struct, whose fields show only in separate stores. */
static void move_string(struct x86 *x)
{
	unsigned count = x->n->carried >> X86_COUNT_SHIFT;

	if (!x->form->is_repeated) {
		move_elements(x, 1);
	} else if (count) {
		move_elements(x, count);
		x86_write_constant(x, x86_general(X86_CX, x->word_size), 0);
	} else {
		move_in_loop(x);
	}
}

const struct x86_rule x86_string_rules[] = {
	X86_RULE(MOVSB, move_string, IR_LOAD, .lane = 1),
	X86_RULE(MOVSW, move_string, IR_LOAD, .lane = 2),
	X86_RULE(MOVSD, move_string, IR_LOAD, .lane = 4),
	X86_RULE(MOVSQ, move_string, IR_LOAD, .lane = 8),
	X86_RULE(STOSB, move_string, IR_GET, .lane = 1),
	X86_RULE(STOSW, move_string, IR_GET, .lane = 2),
	X86_RULE(STOSD, move_string, IR_GET, .lane = 4),
	X86_RULE(STOSQ, move_string, IR_GET, .lane = 8),
	{ 0 },
};
