/* The tracer for x86 and x86-64. What an instruction that is not followed writes becomes unknown.
 */
#include "base/reader.h"
#include "code/scan/x86_decoder.h"
#include "code/trace/trace_machine.h"

enum {
	X86_STACK_POINTER = 4,
	X86_FRAME_POINTER = 5,
};

typedef ZydisDecodedOperand x86_operand;

static unsigned width_of(const x86_operand *operand)
{
	return operand->size / 8U;
}

static bool is_vector(const x86_operand *operand)
{
	ZydisRegisterClass class = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
	                                   ? ZydisRegisterGetClass(operand->reg.value)
	                                   : ZYDIS_REGCLASS_INVALID;

	return class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM;
}

static bool is_high_byte(ZydisRegister reg)
{
	return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

static unsigned number_of(ZydisRegister reg)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
	               ? (unsigned)(whole - ZYDIS_REGISTER_RAX)
	               : MACHINE_NO_REGISTER;
}

/* Of a memory operand or a vector register. */
static struct trace_value address_of(const struct machine *machine, const x86_operand *operand)
{
	if (is_vector(operand))
		return machine_vector((unsigned)ZydisRegisterGetId(operand->reg.value));
	struct trace_value base = machine->registers[number_of(operand->mem.base)];

	if (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_NONE)
		base = trace_number(operand->mem.base == ZYDIS_REGISTER_RIP ? machine->next : 0);
	if (operand->mem.index != ZYDIS_REGISTER_NONE ||
	    operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
		return TRACE_NOT_KNOWN;
	return trace_offset(base, (uint64_t)operand->mem.disp.value);
}

static struct trace_value get(struct machine *machine, const x86_operand *operand)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return machine_narrow(trace_number(operand->imm.value.u +
		                                   (operand->imm.is_relative ? machine->next : 0)),
		                      operand->imm.is_relative ? machine->binary->pointer_size : 8);
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY || is_vector(operand))
		return machine_load(machine, address_of(machine, operand), width_of(operand));
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || is_high_byte(operand->reg.value))
		return TRACE_NOT_KNOWN;
	return machine_narrow(machine->registers[number_of(operand->reg.value)], width_of(operand));
}

static void put(struct machine *machine, const x86_operand *operand, struct trace_value value)
{
	unsigned width = width_of(operand);

	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY || is_vector(operand)) {
		machine_store(machine, address_of(machine, operand), value,
		              is_vector(operand) ? MACHINE_VECTOR_SIZE : width);
		return;
	}
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return;
	unsigned reg = number_of(operand->reg.value);
	struct trace_value old = machine->registers[reg];

	value = is_high_byte(operand->reg.value) ? TRACE_NOT_KNOWN : machine_narrow(value, width);
	if (width < 4 && value.base == TRACE_NUMBER && old.base == TRACE_NUMBER)
		value.offset |= old.offset >> 8 * width << 8 * width;
	machine_set(machine, reg, value, machine->binary->pointer_size);
}

static void push(struct machine *machine, struct trace_value value)
{
	struct trace_value *top = &machine->registers[X86_STACK_POINTER];

	top->offset -= machine->binary->pointer_size;
	machine_store(machine, *top, value, machine->binary->pointer_size);
}

static struct trace_value pop(struct machine *machine)
{
	struct trace_value *top = &machine->registers[X86_STACK_POINTER];
	struct trace_value value = machine_load(machine, *top, machine->binary->pointer_size);

	top->offset += machine->binary->pointer_size;
	return value;
}

/* 32-bit code learns its own address by calling the next instruction, or `mov reg, [esp]; ret`. */
static void call(struct machine *machine, struct trace_value callee)
{
	bool is_32 = machine->binary->cpu == CPU_X86 && callee.base == TRACE_NUMBER;
	uint64_t start = is_32 ? binary_uint(machine->binary, callee.offset, 4) : 0;

	if (is_32 && callee.offset == machine->next)
		push(machine, callee);
	else if ((start & 0xffffc7ff) == 0xc324048b)
		machine_set(machine, start >> 11 & 7, trace_number(machine->next), 4);
	else
		machine_call(machine, callee);
}

static bool is_same_register(const x86_operand *operands)
{
	return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operands[0].reg.value == operands[1].reg.value;
}

static void compute(struct machine *machine, enum machine_operation operation,
                    const x86_operand *operands)
{
	if (operation == MACHINE_XOR && is_same_register(operands))
		put(machine, operands, trace_number(0));
	else
		put(machine, operands,
		    machine_compute(operation, get(machine, operands), get(machine, operands + 1)));
}

static void move_vector(struct machine *machine, const x86_operand *operands)
{
	unsigned size = MINIMUM(width_of(operands), width_of(operands + 1));

	if (size <= 8)
		put(machine, operands, get(machine, operands + 1));
	else
		machine_copy(machine, address_of(machine, operands),
		             address_of(machine, operands + 1), size);
}

/* False for an instruction whose result is not followed. */
static bool move(struct machine *machine, ZydisMnemonic mnemonic, const x86_operand *operands)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
		put(machine, operands, get(machine, operands + 1));
		return true;
	case ZYDIS_MNEMONIC_MOVD:
	case ZYDIS_MNEMONIC_MOVQ:
	case ZYDIS_MNEMONIC_MOVSS:
	case ZYDIS_MNEMONIC_MOVSD:
	case ZYDIS_MNEMONIC_MOVAPS:
	case ZYDIS_MNEMONIC_MOVUPS:
	case ZYDIS_MNEMONIC_MOVDQA:
	case ZYDIS_MNEMONIC_MOVDQU:
		/* movsd is also a string instruction. */
		if (!is_vector(operands) && !is_vector(operands + 1))
			return false;
		move_vector(machine, operands);
		return true;
	case ZYDIS_MNEMONIC_LEA:
		put(machine, operands, address_of(machine, operands + 1));
		return true;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		compute(machine, mnemonic == ZYDIS_MNEMONIC_ADD ? MACHINE_ADD : MACHINE_SUBTRACT,
		        operands);
		return true;
	case ZYDIS_MNEMONIC_INC:
		put(machine, operands, trace_offset(get(machine, operands), 1));
		return true;
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
		compute(machine, mnemonic == ZYDIS_MNEMONIC_AND ? MACHINE_AND : MACHINE_OR,
		        operands);
		return true;
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_XORPS:
	case ZYDIS_MNEMONIC_PXOR:
		compute(machine, MACHINE_XOR, operands);
		return true;
	case ZYDIS_MNEMONIC_PUSH:
		push(machine, get(machine, operands));
		return true;
	case ZYDIS_MNEMONIC_POP:
		put(machine, operands, pop(machine));
		return true;
	case ZYDIS_MNEMONIC_LEAVE:
		machine->registers[X86_STACK_POINTER] = machine->registers[X86_FRAME_POINTER];
		machine->registers[X86_FRAME_POINTER] = pop(machine);
		return true;
	default:
		return false;
	}
}

void machine_step_x86(struct machine *machine, struct span code)
{
	struct x86_decoded in;

	if (!x86_decode(machine->binary, code, &in)) {
		machine->has_stopped = true;
		return;
	}
	machine->next = machine->site + in.instruction.length;
	switch (in.instruction.meta.category) {
	case ZYDIS_CATEGORY_CALL:
		call(machine, get(machine, in.operands));
		return;
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		if (in.instruction.mnemonic == ZYDIS_MNEMONIC_JMP || machine_branches(machine))
			machine_jump(machine, get(machine, in.operands));
		return;
	case ZYDIS_CATEGORY_RET:
		machine_return(machine);
		return;
	default:
		machine->has_stopped |= in.instruction.mnemonic == ZYDIS_MNEMONIC_INT3 ||
		                        in.instruction.mnemonic == ZYDIS_MNEMONIC_UD2 ||
		                        in.instruction.meta.category == ZYDIS_CATEGORY_STRINGOP;
	}
	if (move(machine, in.instruction.mnemonic, in.operands))
		return;
	for (unsigned i = 0; i < in.instruction.operand_count; i++)
		if (in.operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			put(machine, &in.operands[i], TRACE_NOT_KNOWN);
}
