/* Jumps, calls and returns, and the calls that compilers use for something else. */
#include "code/cpu/x86/x86.h"

#define CODE(text) ((struct span){ (const uint8_t *)(text), sizeof(text) - 1 })

enum {
	FAST_FAIL_INTERRUPT = 0x29, /* Windows ends the process */
};

static uint64_t relative_target(const struct x86 *x)
{
	return (x->next + x->immediate) & ir_mask(x->form->operand_size);
}

static bool starts_with(struct span code, struct span start)
{
	return code.size >= start.size && !memcmp(code.data, start.data, start.size);
}

/* On 64-bit Windows __chkstk only touches the pages that its caller then takes from the stack. */
static bool is_stack_probe(const struct x86 *x, struct span callee)
{
	struct x86_form storage;
	const struct x86_form *next = x86_peek(x, &storage);

	if (next && next->rule && next->rule->mnemonic == ZYDIS_MNEMONIC_SUB &&
	    x86_is_same_register(next->operands[0], x86_general(X86_SP, 8)) &&
	    next->operands[1].kind == X86_GENERAL)
		return true;
	/* sub rsp, 16; mov [rsp], r10; mov [rsp+8], r11; xor r11, r11; lea r10, [rsp+24] */
	return starts_with(callee, CODE("\x48\x83\xec\x10\x4c\x89\x14\x24\x4c\x89\x5c\x24\x08"
	                                "\x4d\x33\xdb\x4c\x8d\x54\x24\x18"));
}

/*
 * On 32-bit Windows _chkstk and _alloca_probe_N take eax bytes from the stack themselves. Gives
 * the alignment that they leave, or 0 for another function.
 */
static unsigned stack_allocator_alignment(struct span callee)
{
	/* push ecx; lea ecx, [esp+4]; sub ecx, eax; sbb eax, eax; not eax; and ecx, eax; mov eax,
	 * esp */
	if (starts_with(callee,
	                CODE("\x51\x8d\x4c\x24\x04\x2b\xc8\x1b\xc0\xf7\xd0\x23\xc8\x8b\xc4")))
		return 1;
	/* push ecx; lea ecx, [esp+8]; sub ecx, eax; and ecx, N - 1; add eax, ecx */
	if (starts_with(callee, CODE("\x51\x8d\x4c\x24\x08\x2b\xc8\x83\xe1\x0f\x03\xc1")))
		return 16;
	if (starts_with(callee, CODE("\x51\x8d\x4c\x24\x08\x2b\xc8\x83\xe1\x07\x03\xc1")))
		return 8;
	return 0;
}

static bool allocate_stack(struct x86 *x, struct span callee)
{
	unsigned alignment = stack_allocator_alignment(callee);

	if (!alignment)
		return false;
	ir_ref top = x86_get_word(x, X86_SP);

	top = emit_binary(x->e, IR_SUBTRACT, top, x86_get_word(x, X86_AX));
	if (alignment > 1)
		top = emit_with_number(x->e, IR_AND, top, -(uint64_t)alignment);
	x86_set_word(x, X86_SP, top);
	x86_set_word(x, X86_AX, emit_unknown(x->e, x->word_size));
	return true;
}

/* gcc's position-independent code learns its address from `mov REGISTER, [esp]; ret`. */
static bool load_own_address(struct x86 *x, struct span callee)
{
	const uint32_t thunk = 0xc324048b;
	const unsigned register_bit = 11;
	uint32_t code = (uint32_t)span_uint(callee, 0, 4);

	if ((code & ~(7U << register_bit)) != thunk)
		return false;
	x86_set_word(x, native_bits(code, register_bit, 3), emit_from_pc(x->e, 4, x->next));
	return true;
}

/* False for a real call. */
static bool lift_compiler_call(struct x86 *x, uint64_t target)
{
	const struct binary *binary = x->e->binary;

	if (binary->format == BINARY_PE && x->word_size == 8)
		return is_stack_probe(x, binary_bytes(binary, target));
	if (binary->format == BINARY_PE)
		return allocate_stack(x, binary_bytes(binary, target));
	return x->word_size == 4 && load_own_address(x, binary_bytes(binary, target));
}

/* `call next; pop` learns its own address. A function may also follow a call that never returns. */
static bool is_push_of_own_address(const struct x86 *x)
{
	struct x86_form storage;
	const struct x86_form *next = x->immediate ? NULL : x86_peek(x, &storage);

	return next && next->rule && next->rule->mnemonic == ZYDIS_MNEMONIC_POP;
}

static void call(struct x86 *x)
{
	bool is_direct = x->operands[0].kind == X86_IMMEDIATE;

	if (x->form->operand_size != x->word_size) {
		x86_unknown(x);
		return;
	}
	if (is_direct && lift_compiler_call(x, relative_target(x)))
		return;
	ir_ref target = is_direct ? IR_NONE : x86_read(x, x->operands[0]);

	x->n->carried = 0;
	x86_push(x, emit_from_pc(x->e, x->word_size, x->next));
	if (!is_direct)
		native_call_to(x->n, target, x->next);
	else if (!is_push_of_own_address(x))
		native_call(x->n, relative_target(x), x->next);
}

static void jump(struct x86 *x)
{
	if (x->operands[0].kind == X86_IMMEDIATE)
		native_jump(x->n, relative_target(x));
	else if (x->operands[0].size == x->word_size)
		native_jump_to(x->n, x86_read(x, x->operands[0]));
	else
		x86_unknown(x);
}

static void branch_if_no_count(struct x86 *x)
{
	ir_ref count = emit_get(x->e, X86_CX, 0, x->form->address_size);
	ir_ref zero = emit_constant(x->e, x->form->address_size, 0);

	native_branch(x->n, emit_compare(x->e, IR_EQUAL, count, zero), relative_target(x));
}

static void return_to_caller(struct x86 *x)
{
	unsigned popped = (uint16_t)x->immediate;

	if (x->form->operand_size == x->word_size)
		native_return(x->n, x86_pop(x, x->word_size, popped), popped);
	else
		x86_unknown(x);
}

static void trap(struct x86 *x)
{
	emit_trap(x->e, IR_TRAP_INSTRUCTION);
}

static void interrupt(struct x86 *x)
{
	if (x->immediate == FAST_FAIL_INTERRUPT)
		trap(x);
	else
		x86_unknown(x);
}

const struct x86_rule x86_control_rules[] = {
	X86_RULE(CALL, call),
	X86_RULE(JMP, jump),
	X86_RULE(JECXZ, branch_if_no_count),
	X86_RULE(JRCXZ, branch_if_no_count),
	X86_RULE(RET, return_to_caller),
	X86_RULE(INT3, trap),
	X86_RULE(UD0, trap),
	X86_RULE(UD1, trap),
	X86_RULE(UD2, trap),
	X86_RULE(HLT, trap),
	X86_RULE(INT, interrupt),
	{ 0 },
};
