/* The condition flags: how instructions leave them, and those that read them. */
#include "code/cpu/x86/x86.h"

enum {
	/* Compilers schedule moves between a comparison and its use. */
	LOOKAHEAD_LIMIT = 24,
	/* The orders of reals that set each flag. The x87 status word has the same three bits. */
	CARRY_ORDERS = IR_ORDER_LESS | IR_ORDER_NAN,
	ZERO_ORDERS = IR_ORDER_EQUAL | IR_ORDER_NAN,
	PARITY_ORDERS = IR_ORDER_NAN,
	ORDER_FLAGS = X86_CARRY | X86_ZERO | X86_PARITY,
	/* Bit 1 of the flags register is always set. */
	RESERVED_FLAG = 2,
};

static const struct x86_operand ah = { X86_GENERAL, 1, X86_AX, 1 };

void x86_set_flags(struct x86 *x, ir_ref flags)
{
	x->n->carried &= ~(uint32_t)(X86_FLAGS_ARE_REAL | X86_AH_IS_FLAGS);
	emit_set(x->e, X86_FLAGS, 0, flags);
}

ir_ref x86_condition(struct x86 *x, enum ir_condition condition)
{
	static const uint8_t orders[IR_NO_PARITY + 1] = {
		[IR_EQUAL] = ZERO_ORDERS,      [IR_GREATER] = IR_ORDER_LESS | IR_ORDER_GREATER,
		[IR_ABOVE] = IR_ORDER_GREATER, [IR_BELOW] = CARRY_ORDERS,
		[IR_PARITY] = PARITY_ORDERS,
	};
	unsigned negation = condition & 1 ? IR_ORDER_ANY : 0;

	return emit_test(x->e, emit_get(x->e, X86_FLAGS, 0, IR_FLAGS_SIZE), condition,
	                 orders[condition & ~1U] ^ negation);
}

unsigned x86_wanted_flags(const struct x86 *x)
{
	struct span code = span_from(x->n->code, x->form->length);
	unsigned live = X86_ALL_FLAGS;
	unsigned wanted = 0;

	for (unsigned i = 0; live && i < LOOKAHEAD_LIMIT; i++) {
		struct x86_form storage;
		const struct x86_form *form = x86_form_of(code, x->word_size, &storage);

		if (!form || form->ends_flags)
			break;
		wanted |= form->flags_read & live;
		live &= ~(unsigned)form->flags_written;
		code = span_from(code, form->length);
	}
	return wanted;
}

void x86_set_result_flags(struct x86 *x, ir_ref result, bool is_enough)
{
	struct emitter *e = x->e;

	if (is_enough)
		x86_set_flags(x, emit_flags(e, IR_FLAGS_DIFFERENCE, result,
		                            emit_constant(e, emit_size_of(e, result), 0)));
	else
		x86_set_flags(x, emit_unknown(e, IR_FLAGS_SIZE));
}

static ir_ref fixed_flags(struct x86 *x, unsigned raised)
{
	bool is_less = !(raised & X86_SIGN) != !(raised & X86_OVERFLOW);
	const bool holds[IR_NO_PARITY + 1] = {
		[IR_EQUAL] = raised & X86_ZERO,
		[IR_LESS] = is_less,
		[IR_GREATER] = !is_less && !(raised & X86_ZERO),
		[IR_ABOVE] = !(raised & (X86_CARRY | X86_ZERO)),
		[IR_BELOW] = raised & X86_CARRY,
		[IR_NEGATIVE] = raised & X86_SIGN,
		[IR_OVERFLOW] = raised & X86_OVERFLOW,
		[IR_PARITY] = raised & X86_PARITY,
	};
	unsigned answers = 0;

	for (unsigned condition = 0; condition < IR_NO_PARITY; condition += 2)
		answers |= 1U << (condition + !holds[condition]);
	return emit(x->e, IR_FLAGS, IR_FLAGS_SIZE, IR_FLAGS_FIXED, IR_NONE, IR_NONE, answers);
}

void x86_set_flags_if(struct x86 *x, ir_ref condition, unsigned raised)
{
	ir_ref then = fixed_flags(x, raised);

	x86_set_flags(x, emit_select(x->e, condition, then, fixed_flags(x, 0)));
}

/* The bits of ORDER_FLAGS that an order sets. */
static unsigned flags_of_order(unsigned order)
{
	return (order & CARRY_ORDERS ? X86_CARRY : 0) | (order & ZERO_ORDERS ? X86_ZERO : 0) |
	       (order & PARITY_ORDERS ? X86_PARITY : 0);
}

/* For flags that are known to come from reals. */
static ir_ref test_orders(struct x86 *x, unsigned reg, unsigned orders)
{
	return emit_test(x->e, emit_get(x->e, reg, 0, IR_FLAGS_SIZE), IR_EQUAL, orders);
}

void x86_copy_order_to_ah(struct x86 *x, unsigned reg)
{
	unsigned always = reg == X86_FLAGS ? RESERVED_FLAG : 0;
	ir_ref value = emit_constant(x->e, 1, always | flags_of_order(IR_ORDER_NAN));

	for (unsigned order = IR_ORDER_LESS; order < IR_ORDER_NAN; order <<= 1) {
		ir_ref bits = emit_constant(x->e, 1, always | flags_of_order(order));

		value = emit_select(x->e, test_orders(x, reg, order), bits, value);
	}
	x86_write(x, ah, value);
	x->n->carried |= reg == X86_FLAGS ? X86_AH_IS_FLAGS : X86_AH_IS_STATUS;
}

bool x86_test_order_in_ah(struct x86 *x)
{
	uint32_t source = x->n->carried & (X86_AH_IS_FLAGS | X86_AH_IS_STATUS);

	if (!source || !x86_is_same_register(x->operands[0], ah) ||
	    x->operands[1].kind != X86_IMMEDIATE || x->immediate & ~(uint64_t)ORDER_FLAGS)
		return false;
	unsigned wanted = x86_wanted_flags(x);
	unsigned orders = 0;

	if (wanted != X86_ZERO && wanted != X86_PARITY)
		return false;
	for (unsigned order = IR_ORDER_LESS; order <= IR_ORDER_NAN; order <<= 1) {
		unsigned result = flags_of_order(order) & x->immediate;

		if (wanted == X86_ZERO ? !result : !__builtin_parity(result))
			orders |= order;
	}
	x86_set_flags_if(
		x, test_orders(x, source == X86_AH_IS_FLAGS ? X86_FLAGS : X86_REAL_FLAGS, orders),
		wanted);
	return true;
}

static void load_ah(struct x86 *x)
{
	if (x->n->carried & X86_FLAGS_ARE_REAL)
		x86_copy_order_to_ah(x, X86_FLAGS);
	else
		x86_unknown(x);
}

static void store_ah(struct x86 *x)
{
	if (x->n->carried & X86_AH_IS_STATUS && !(x86_wanted_flags(x) & X86_OVERFLOW))
		x86_set_flags(x, emit_get(x->e, X86_REAL_FLAGS, 0, IR_FLAGS_SIZE));
	else
		x86_unknown(x);
}

static void branch_if(struct x86 *x)
{
	native_branch(x->n, x86_condition(x, x->rule->detail),
	              (x->next + x->immediate) & ir_mask(x->form->operand_size));
}

static void set_if(struct x86 *x)
{
	x86_write(x, x->operands[0], emit_slice(x->e, x86_condition(x, x->rule->detail), 0, 1));
}

static void move_if(struct x86 *x)
{
	ir_ref condition = x86_condition(x, x->rule->detail);
	ir_ref then = x86_read(x, x->operands[1]);

	x86_write(x, x->operands[0],
	          emit_select(x->e, condition, then, x86_read(x, x->operands[0])));
}

#define CONDITION_RULES(name, condition)                            \
	X86_RULE(J##name, branch_if, .detail = (condition)),        \
		X86_RULE(SET##name, set_if, .detail = (condition)), \
		X86_RULE(CMOV##name, move_if, .detail = (condition))

const struct x86_rule x86_flag_rules[] = {
	CONDITION_RULES(Z, IR_EQUAL),
	CONDITION_RULES(NZ, IR_NOT_EQUAL),
	CONDITION_RULES(L, IR_LESS),
	CONDITION_RULES(NL, IR_GREATER_EQUAL),
	CONDITION_RULES(NLE, IR_GREATER),
	CONDITION_RULES(LE, IR_LESS_EQUAL),
	CONDITION_RULES(NBE, IR_ABOVE),
	CONDITION_RULES(BE, IR_BELOW_EQUAL),
	CONDITION_RULES(B, IR_BELOW),
	CONDITION_RULES(NB, IR_ABOVE_EQUAL),
	CONDITION_RULES(S, IR_NEGATIVE),
	CONDITION_RULES(NS, IR_NOT_NEGATIVE),
	CONDITION_RULES(O, IR_OVERFLOW),
	CONDITION_RULES(NO, IR_NO_OVERFLOW),
	CONDITION_RULES(P, IR_PARITY),
	CONDITION_RULES(NP, IR_NO_PARITY),
	X86_RULE(LAHF, load_ah),
	X86_RULE(SAHF, store_ah),
	{ 0 },
};
