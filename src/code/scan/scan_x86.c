/*
 * x86 and x86-64. Zydis splits an instruction into its fields; its operand decoding is left off,
 * because the opcode alone says enough about the few moves and sums that carry addresses.
 */
#include "code/scan/flow.h"
#include "code/scan/x86_instruction.h"

enum x86_register {
	X86_AX,
	X86_CX,
	X86_DX,
	X86_BX,
	X86_SP,
	X86_BP,
	X86_SI,
	X86_DI,
	X86_R8,
	X86_R9,
	X86_TOP = 16, /* 32-bit code passes arguments in the stack's top words, kept as registers */
	X86_TOP_COUNT = 8,
	X86_TEMPORARY = X86_TOP + X86_TOP_COUNT,
};

#define X86_TOP_BITS ((FLOW_BIT(X86_TOP_COUNT) - 1) << X86_TOP)
#define X86_SCRATCH_BITS (FLOW_BIT(X86_AX) | FLOW_BIT(X86_CX) | FLOW_BIT(X86_DX))
#define X86_STRING_BITS (FLOW_BIT(X86_SI) | FLOW_BIT(X86_DI))
#define X86_R8_TO_R11_BITS 0xf00

/* No object has a field this far from its start. */
#define X86_FIELD_LIMIT 0x4000

static bool x86_is_32(const struct flow *flow)
{
	return flow->binary->cpu == CPU_X86;
}

static unsigned x86_reg(const struct x86_instruction *in)
{
	return (unsigned)(in->form->raw.rex.R << 3 | in->form->raw.modrm.reg);
}

/* The register that the r/m field names, if it names one. */
static unsigned x86_rm(const struct x86_instruction *in)
{
	return in->form->raw.modrm.mod == 3
	               ? (unsigned)(in->form->raw.rex.B << 3 | in->form->raw.modrm.rm)
	               : FLOW_NO_REGISTER;
}

static unsigned x86_opcode_register(const struct x86_instruction *in)
{
	return (unsigned)(in->form->raw.rex.B << 3 | (in->form->opcode & 7));
}

static uint64_t x86_immediate(const struct x86_instruction *in)
{
	return in->form->operand_width == 64 ? in->immediate : (uint32_t)in->immediate;
}

/*
 * The register that the memory operand's displacement is added to. X86_TEMPORARY is made to hold
 * the base where there is no such register.
 */
static unsigned x86_base(struct flow *flow, const struct x86_instruction *in)
{
	bool has_sib = in->form->raw.modrm.rm == X86_SP;
	unsigned base = has_sib ? in->form->raw.sib.base : in->form->raw.modrm.rm;
	int64_t displacement = in->displacement;

	if ((has_sib && (in->form->raw.sib.index != X86_SP || in->form->raw.rex.X)) ||
	    in->form->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS) ||
	    in->form->address_width != 8 * flow->binary->pointer_size)
		return FLOW_NO_REGISTER;
	if (in->form->raw.modrm.mod == 0 && base == X86_BP) {
		if (has_sib || x86_is_32(flow))
			flow_set(flow, X86_TEMPORARY, 0);
		else
			flow_set_base(flow, X86_TEMPORARY, flow->site + in->form->length);
		return X86_TEMPORARY;
	}
	base |= (unsigned)in->form->raw.rex.B << 3;
	/* With so few registers, the GOT's address often comes back from the stack. */
	if (flow->scan->pic_base && !flow_knows(flow, base) && base != X86_SP &&
	    in->form->raw.modrm.mod == 2 &&
	    (llabs(displacement) >= X86_FIELD_LIMIT || (displacement < 0 && base != X86_BP))) {
		flow_set(flow, X86_TEMPORARY, flow->scan->pic_base);
		return X86_TEMPORARY;
	}
	return base;
}

/* Puts the r/m operand's value in `reg`. */
static void x86_read(struct flow *flow, const struct x86_instruction *in, unsigned reg)
{
	if (in->form->raw.modrm.mod == 3)
		flow_copy(flow, reg, x86_rm(in));
	else
		flow_load_offset(flow, reg, x86_base(flow, in), (uint64_t)in->displacement,
		                 in->form->operand_width / 8);
}

/* Where a result in the r/m operand is kept. */
static unsigned x86_destination(const struct flow *flow, const struct x86_instruction *in)
{
	uint64_t word = (uint64_t)in->displacement / 4;

	if (x86_is_32(flow) && in->form->raw.modrm.mod != 3 && in->form->raw.modrm.rm == X86_SP &&
	    in->form->raw.sib.base == X86_SP && in->form->raw.sib.index == X86_SP &&
	    word < X86_TOP_COUNT)
		return X86_TOP + (unsigned)word;
	return x86_rm(in);
}

static void x86_push(struct flow *flow, unsigned reg)
{
	if (!x86_is_32(flow))
		return;
	for (unsigned i = X86_TOP_COUNT - 1; i; i--)
		flow_copy(flow, X86_TOP + i, X86_TOP + i - 1);
	flow_copy(flow, X86_TOP, reg);
}

static void x86_set_immediate(struct flow *flow, const struct x86_instruction *in, unsigned reg)
{
	if (in->form->operand_width < 32)
		flow_forget(flow, FLOW_BIT(reg));
	else if (binary_is_mapped(flow->binary, x86_immediate(in), 1) && x86_immediate(in))
		flow_set_constant(flow, reg, x86_immediate(in));
	else
		flow_set(flow, reg, x86_immediate(in));
}

static void x86_add_immediate(struct flow *flow, const struct x86_instruction *in, unsigned reg)
{
	bool is_program_counter = flow->pointers & FLOW_BIT(reg) && !flow->origin[reg];

	if (is_program_counter && x86_is_32(flow)) {
		flow_set_base(flow, reg, flow->value[reg] + x86_immediate(in));
		flow->scan->pic_base = flow->value[reg];
	} else {
		flow_add(flow, reg, reg, x86_immediate(in));
	}
}

/* 32-bit code learns its own address by calling the next instruction, or `mov reg, [esp]; ret`. */
static bool x86_get_program_counter(struct flow *flow, uint64_t target)
{
	uint64_t next = flow->site + flow->length;
	uint64_t callee = binary_uint(flow->binary, target, 4);

	if (target == next && flow->length < flow->code.size)
		flow_set_base(flow, X86_TOP, next);
	else if ((callee & 0xffffc7ff) == 0xc324048b)
		flow_set_base(flow, callee >> 11 & 7, next);
	else
		return false;
	return true;
}

static enum flow_result x86_call(struct flow *flow, uint64_t target)
{
	if (x86_is_32(flow)) {
		if (x86_get_program_counter(flow, target & UINT32_MAX))
			return FLOW_NEXT;
		/* A function that the compiler has seen whole takes its first argument in ecx. */
		if (!((flow->known | flow->loaded) & FLOW_BIT(X86_TOP)))
			flow_copy(flow, X86_TOP, X86_CX);
	}
	flow_call(flow, target);
	return FLOW_CALLED;
}

/* Opcode FF: inc, dec, call, jmp, push. */
static enum flow_result x86_indirect(struct flow *flow, const struct x86_instruction *in)
{
	x86_read(flow, in, X86_TEMPORARY);
	if (in->form->raw.modrm.reg == 2) {
		flow_call_register(flow, X86_TEMPORARY);
		return FLOW_CALLED;
	}
	if (in->form->raw.modrm.reg == 4) {
		flow_branch_register(flow, X86_TEMPORARY);
		return FLOW_END;
	}
	if (in->form->raw.modrm.reg == 6)
		x86_push(flow, X86_TEMPORARY);
	else
		flow_forget(flow, FLOW_BIT(x86_rm(in)));
	return FLOW_NEXT;
}

/* The registers that an instruction may write, for those whose result is not followed. */
static uint32_t x86_written(const struct x86_instruction *in)
{
	unsigned opcode = in->form->opcode;
	uint32_t reg = FLOW_BIT(x86_reg(in));
	uint32_t rm = FLOW_BIT(x86_rm(in));

	if (in->form->opcode_map == ZYDIS_OPCODE_MAP_0F) {
		if (opcode >> 4 == 0xa || opcode >> 4 == 0xb || opcode >> 4 == 0xc)
			return reg | rm | FLOW_BIT(X86_AX) | FLOW_BIT(x86_opcode_register(in));
		if (opcode >> 4 == 4 || opcode >> 1 == 0x16 || opcode == 0x50 || opcode == 0xd7)
			return reg; /* cmov, and vectors turned into integers */
		return opcode >> 4 == 9 || opcode == 0x7e ? rm : 0;
	}
	if (in->form->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT)
		return reg | rm;
	if (!(in->form->attributes & ZYDIS_ATTRIB_HAS_MODRM)) {
		if (opcode >> 3 == 7 || opcode >> 1 == 0x54 ||
		    in->form->mnemonic == ZYDIS_MNEMONIC_NOP)
			return 0; /* cmp, test */
		return X86_SCRATCH_BITS | FLOW_BIT(x86_opcode_register(in)) |
		       (opcode >> 4 == 0xa ? X86_STRING_BITS : 0);
	}
	if (in->form->mnemonic == ZYDIS_MNEMONIC_CMP || in->form->mnemonic == ZYDIS_MNEMONIC_TEST ||
	    opcode >> 3 == 0x1b) /* or x87 */
		return 0;
	if (opcode < 0x40 || opcode >> 2 == 0x22)
		return opcode & 2 ? reg : rm;
	if (opcode >> 1 == 0x7b) /* mul, div */
		return rm | FLOW_BIT(X86_AX) | FLOW_BIT(X86_DX);
	return opcode >= 0xc0 || opcode >> 2 == 0x20 ? rm : reg | rm;
}

static void x86_other(struct flow *flow, const struct x86_instruction *in)
{
	uint32_t written = x86_written(in);

	if (in->form->attributes & ZYDIS_ATTRIB_HAS_MODRM && in->form->raw.modrm.mod != 3) {
		bool may_store = in->form->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT ||
		                 in->form->mnemonic != ZYDIS_MNEMONIC_CMP;

		if (in->form->mnemonic == ZYDIS_MNEMONIC_CMP ||
		    in->form->opcode >> 4 == 4) /* or cmov */
			x86_read(flow, in, FLOW_NO_REGISTER);
		if (may_store)
			written |= FLOW_BIT(x86_destination(flow, in));
	}
	if (in->form->operand_width == 8) /* ah to bh are numbered 4 to 7 */
		written |= in->form->attributes & ZYDIS_ATTRIB_HAS_REX ? 0 : (written & 0xf0) >> 4;
	flow_forget(flow, written & FLOW_BIT(X86_SP) ? written | X86_TOP_BITS : written);
}

/* False for an instruction whose result is not followed. */
static bool x86_move(struct flow *flow, const struct x86_instruction *in)
{
	unsigned opcode = in->form->opcode;

	if (opcode == 0x8b) {
		x86_read(flow, in, x86_reg(in));
	} else if (opcode == 0x89) {
		if (in->form->raw.modrm.mod != 3)
			flow_store(flow, x86_reg(in), x86_base(flow, in),
			           (uint64_t)in->displacement);
		flow_copy(flow, x86_destination(flow, in), x86_reg(in));
	} else if (opcode == 0x8d) {
		flow_add(flow, x86_reg(in), x86_base(flow, in), (uint64_t)in->displacement);
	} else if (opcode == 0xa1) {
		flow_load(flow, X86_AX, (uint64_t)in->displacement, in->form->operand_width / 8);
	} else if (opcode >> 3 == 0x17) {
		x86_set_immediate(flow, in, x86_opcode_register(in));
	} else if (opcode == 0xc7) {
		x86_set_immediate(flow, in, x86_destination(flow, in));
	} else if (opcode == 0x68 || opcode == 0x6a) {
		x86_set_immediate(flow, in, X86_TEMPORARY);
		x86_push(flow, X86_TEMPORARY);
	} else if (opcode >> 3 == 0x0a) {
		x86_push(flow, x86_opcode_register(in));
	} else if (opcode >> 3 == 0x0b) { /* pop */
		flow_copy(flow, x86_opcode_register(in), X86_TOP);
		flow_forget(flow, X86_TOP_BITS);
	} else if (opcode == 0x05) {
		x86_add_immediate(flow, in, X86_AX);
	} else if ((opcode | 2) == 0x83 && in->form->raw.modrm.reg == 0 &&
	           flow_knows(flow, x86_rm(in))) {
		x86_add_immediate(flow, in, x86_rm(in));
	} else if ((opcode | 2) == 0x33 && x86_reg(in) == x86_rm(in)) { /* xor */
		flow_set(flow, x86_reg(in), 0);
	} else {
		return false;
	}
	return true;
}

/* Padding between functions, or `push ebp; mov ebp, esp` in its three spellings. */
static bool x86_is_function_end(struct span code)
{
	return span_starts_with(code, "\xcc\xcc") || span_starts_with(code, "\x55\x8b\xec") ||
	       span_starts_with(code, "\x55\x89\xe5") || span_starts_with(code, "\x55\x48\x89\xe5");
}

static enum flow_result x86_step(struct flow *flow)
{
	struct x86_instruction in;

	if ((flow->may_have_ended && x86_is_function_end(flow->code)) ||
	    !x86_instruction_read(flow->decoder, flow->code, &in))
		return FLOW_INVALID;
	flow->length = in.form->length;
	flow_forget(flow, FLOW_BIT(X86_TEMPORARY));
	if (in.form->raw.imm[0].is_relative) {
		uint64_t target = flow->site + in.form->length + in.immediate;

		if (in.form->mnemonic == ZYDIS_MNEMONIC_CALL)
			return x86_call(flow, target);
		flow_branch(flow, target);
		return in.form->mnemonic == ZYDIS_MNEMONIC_JMP ? FLOW_END : FLOW_NEXT;
	}
	if (in.form->mnemonic == ZYDIS_MNEMONIC_RET || in.form->mnemonic == ZYDIS_MNEMONIC_INT3 ||
	    in.form->mnemonic == ZYDIS_MNEMONIC_UD2)
		return FLOW_END;
	if (in.form->mnemonic == ZYDIS_MNEMONIC_NOP)
		return flow->may_be_data ? FLOW_CALLED : FLOW_NEXT; /* padding settles nothing */
	bool is_plain =
		in.form->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && in.form->operand_width >= 32;

	if (is_plain && in.form->opcode == 0xff)
		return x86_indirect(flow, &in);
	if (!is_plain || !x86_move(flow, &in))
		x86_other(flow, &in);
	return FLOW_NEXT;
}

static const struct flow_cpu x86_stack_convention = {
	.step = x86_step,
	.alignment = 1,
	.caller_saved = X86_SCRATCH_BITS | X86_TOP_BITS,
	.frame_registers = FLOW_BIT(X86_BP), /* each push moves the stack pointer */
	.argument_count = X86_TOP_COUNT,
	.arguments = { X86_TOP, X86_TOP + 1, X86_TOP + 2, X86_TOP + 3, X86_TOP + 4, X86_TOP + 5,
	               X86_TOP + 6, X86_TOP + 7 },
};

static const struct flow_cpu x86_windows_convention = {
	.step = x86_step,
	.alignment = 1,
	.caller_saved = X86_SCRATCH_BITS | X86_R8_TO_R11_BITS,
	.frame_registers = FLOW_BIT(X86_SP) | FLOW_BIT(X86_BP),
	.argument_count = 4,
	.arguments = { X86_CX, X86_DX, X86_R8, X86_R9 },
};

static const struct flow_cpu x86_unix_convention = {
	.step = x86_step,
	.alignment = 1,
	.caller_saved = X86_SCRATCH_BITS | X86_STRING_BITS | X86_R8_TO_R11_BITS,
	.frame_registers = FLOW_BIT(X86_SP) | FLOW_BIT(X86_BP),
	.argument_count = 6,
	.arguments = { X86_DI, X86_SI, X86_DX, X86_CX, X86_R8, X86_R9 },
};

void scan_x86(struct scan *scan, const struct binary *binary, struct lift_body body)
{
	bool is_32 = binary->cpu == CPU_X86;
	const struct flow_cpu *cpu = is_32                         ? &x86_stack_convention
	                             : binary->format == BINARY_PE ? &x86_windows_convention
	                                                           : &x86_unix_convention;
	ZydisDecoder decoder;

	x86_decoder_init(&decoder, is_32);
	flow_run(scan, binary, body, cpu, &decoder);
}
