/* The tracer for arm64. An access to memory that is not followed ends the path. */
#include "code/trace/trace_machine.h"

#include <capstone.h>

enum {
	ARM64_STACK_POINTER = 31
};

struct location {
	unsigned number;
	unsigned width;
	bool is_vector;
};

static struct location locate(unsigned reg)
{
	static const struct {
		unsigned first, last;
		struct location location;
	} banks[] = {
		{ ARM64_REG_X0, ARM64_REG_X28, { 0, 8, false } },
		{ ARM64_REG_X29, ARM64_REG_X29, { 29, 8, false } },
		{ ARM64_REG_X30, ARM64_REG_X30, { 30, 8, false } },
		{ ARM64_REG_SP, ARM64_REG_SP, { ARM64_STACK_POINTER, 8, false } },
		{ ARM64_REG_W0, ARM64_REG_W30, { 0, 4, false } },
		{ ARM64_REG_WZR, ARM64_REG_WZR, { MACHINE_NO_REGISTER, 4, false } },
		{ ARM64_REG_B0, ARM64_REG_B31, { 0, 1, true } },
		{ ARM64_REG_H0, ARM64_REG_H31, { 0, 2, true } },
		{ ARM64_REG_S0, ARM64_REG_S31, { 0, 4, true } },
		{ ARM64_REG_D0, ARM64_REG_D31, { 0, 8, true } },
		{ ARM64_REG_Q0, ARM64_REG_Q31, { 0, 16, true } },
		{ ARM64_REG_V0, ARM64_REG_V31, { 0, 16, true } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(banks); i++)
		if (reg >= banks[i].first && reg <= banks[i].last) {
			struct location found = banks[i].location;

			found.number += reg - banks[i].first;
			return found;
		}
	return (struct location){ MACHINE_NO_REGISTER, 8, false };
}

static struct trace_value get(struct machine *machine, const cs_arm64_op *operand)
{
	bool is_plain = !operand->ext && operand->vector_index == -1 &&
	                (!operand->shift.type || operand->shift.type == ARM64_SFT_LSL);

	if (is_plain && operand->type == ARM64_OP_IMM)
		return trace_number((uint64_t)operand->imm << (operand->shift.value & 63));
	if (!is_plain || operand->type != ARM64_OP_REG || operand->shift.value)
		return TRACE_NOT_KNOWN;
	if (operand->reg == ARM64_REG_XZR || operand->reg == ARM64_REG_WZR)
		return trace_number(0);
	struct location from = locate(operand->reg);

	return from.is_vector ? machine_load(machine, machine_vector(from.number), from.width)
	                      : machine_narrow(machine->registers[from.number], from.width);
}

static void put(struct machine *machine, const cs_arm64_op *operand, struct trace_value value)
{
	if (operand->type != ARM64_OP_REG)
		return;
	struct location to = locate(operand->reg);

	if (to.is_vector)
		machine_store(machine, machine_vector(to.number),
		              operand->vector_index == -1 ? value : TRACE_NOT_KNOWN,
		              MACHINE_VECTOR_SIZE);
	else
		machine_set(machine, to.number, value, to.width);
}

/* Loads and stores of one or two registers. With `width` 0, each is as wide as its register. */
static void transfer(struct machine *machine, const cs_arm64 *in, bool is_load, unsigned width)
{
	unsigned count = in->op_count > 2 && in->operands[1].type == ARM64_OP_REG ? 2 : 1;
	const cs_arm64_op *memory = &in->operands[count];
	struct trace_value address = get(machine, memory); /* of a literal */

	if (memory->type == ARM64_OP_MEM) {
		unsigned base = locate(memory->mem.base).number;

		address = memory->mem.index ? TRACE_NOT_KNOWN
		                            : trace_offset(machine->registers[base],
		                                           (uint64_t)(int64_t)memory->mem.disp);
		if (in->op_count > count + 1)
			machine_set(machine, base,
			            machine_compute(MACHINE_ADD, address, get(machine, memory + 1)),
			            8);
		else if (in->writeback)
			machine_set(machine, base, address, 8);
	}
	for (unsigned i = 0; i < count; i++) {
		struct location reg = locate(in->operands[i].reg);
		unsigned size = width ? width : reg.width;
		struct trace_value at = trace_offset(address, (uint64_t)i * size);
		struct trace_value vector = machine_vector(reg.number);

		if (size > 8)
			machine_copy(machine, is_load ? vector : at, is_load ? at : vector, size);
		else if (is_load)
			put(machine, &in->operands[i], machine_load(machine, at, size));
		else
			machine_store(machine, at, get(machine, &in->operands[i]), size);
	}
}

static bool access_memory(struct machine *machine, unsigned id, const cs_arm64 *in)
{
	static const struct {
		unsigned load, store, width;
	} forms[] = {
		{ ARM64_INS_LDR, ARM64_INS_STR, 0 },     { ARM64_INS_LDUR, ARM64_INS_STUR, 0 },
		{ ARM64_INS_LDP, ARM64_INS_STP, 0 },     { ARM64_INS_LDAR, ARM64_INS_STLR, 0 },
		{ ARM64_INS_LDRB, ARM64_INS_STRB, 1 },   { ARM64_INS_LDURB, ARM64_INS_STURB, 1 },
		{ ARM64_INS_LDARB, ARM64_INS_STLRB, 1 }, { ARM64_INS_LDRH, ARM64_INS_STRH, 2 },
		{ ARM64_INS_LDURH, ARM64_INS_STURH, 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (id == forms[i].load || id == forms[i].store) {
			transfer(machine, in, id == forms[i].load, forms[i].width);
			return true;
		}
	return false;
}

/* Of an instruction that writes its first operand and nothing else. */
static struct trace_value result_of(struct machine *machine, const cs_insn *instruction)
{
	const cs_arm64 *in = &instruction->detail->arm64;
	struct trace_value source = get(machine, &in->operands[1]);
	bool is_vector = locate(in->operands[0].reg).is_vector;
	struct trace_value other = is_vector ? TRACE_NOT_KNOWN : get(machine, &in->operands[2]);
	/* Versions of Capstone differ in which of these they spell as mov. */
	bool is_move = strcmp(instruction->mnemonic, "mov") == 0;

	if (is_move && is_vector && in->operands[1].vector_index == -1)
		return machine_load(machine, machine_vector(locate(in->operands[1].reg).number), 4);
	switch (is_move ? ARM64_INS_MOV : instruction->id) {
	case ARM64_INS_FMOV:
		return in->operands[1].type == ARM64_OP_FP
		               ? machine_real(in->operands[1].fp, locate(in->operands[0].reg).width)
		               : source;
	case ARM64_INS_MOV:
	case ARM64_INS_MOVZ:
	case ARM64_INS_ADR:
	case ARM64_INS_ADRP:
		return source;
	case ARM64_INS_MOVN:
		return machine_compute(MACHINE_XOR, source, trace_number(UINT64_MAX));
	case ARM64_INS_MOVK:
		other = trace_number(~((uint64_t)0xffff << (in->operands[1].shift.value & 63)));
		return machine_compute(
			MACHINE_OR, machine_compute(MACHINE_AND, get(machine, in->operands), other),
			source);
	case ARM64_INS_ADD:
		return machine_compute(MACHINE_ADD, source, other);
	case ARM64_INS_SUB:
		return machine_compute(MACHINE_SUBTRACT, source, other);
	case ARM64_INS_AND:
		return machine_compute(MACHINE_AND, source, other);
	case ARM64_INS_ORR:
		return machine_compute(MACHINE_OR, source, other);
	default:
		return TRACE_NOT_KNOWN;
	}
}

/* By the encoding, as Capstone 4 does not know the forms that check a signed pointer. */
static bool control(struct machine *machine, uint32_t word, const cs_arm64 *in)
{
	bool is_conditional = (word & 0x7c000000) == 0x34000000 || word >> 24 == 0x54;
	struct trace_value target = machine->registers[word >> 5 & 31];
	unsigned kind = word >> 21 & 7;

	if (is_conditional || (word & 0x7c000000) == 0x14000000) {
		if (!in || !in->op_count)
			return false;
		target = get(machine, &in->operands[in->op_count - 1]);
		kind = !is_conditional && word >> 31;
	} else if ((word & 0xfe000000) != 0xd6000000) {
		return false;
	}
	if (kind == 1)
		machine_call(machine, target);
	else if (kind == 2)
		machine_return(machine);
	else if (!is_conditional || machine_branches(machine))
		machine_jump(machine, target);
	return true;
}

void machine_step_arm64(struct machine *machine, struct span code)
{
	const cs_insn *instruction = machine->disassembler.instruction;
	bool is_known = disassembler_decode_arm(&machine->disassembler, machine->site, code);
	const cs_arm64 *in = is_known ? &instruction->detail->arm64 : NULL;
	uint32_t word = (uint32_t)span_uint(code, 0, 4);
	bool is_memory = (word & 0x0a000000) == 0x08000000;
	bool is_barrier_or_hint = (word & 0xffffe01f) == 0xd503201f;

	machine->next = machine->site + 4;
	if (control(machine, word, in) || is_barrier_or_hint)
		return;
	if (!in || word >> 24 == 0xd4) { /* brk */
		machine->has_stopped = true;
	} else if (is_memory) {
		machine->has_stopped |= !access_memory(machine, instruction->id, in);
	} else if (instruction->id == ARM64_INS_MOVI) {
		/* Only zero is the same in every arrangement. */
		bool is_zero = in->op_count == 2 && (word & 0x000703e0) == 0 &&
		               in->operands[1].shift.type != ARM64_SFT_MSL;

		put(machine, in->operands, is_zero ? trace_number(0) : TRACE_NOT_KNOWN);
	} else if (in->op_count && !strstr(instruction->mnemonic, "cmp") &&
	           !strstr(instruction->mnemonic, "cmn") && instruction->id != ARM64_INS_TST) {
		put(machine, in->operands, result_of(machine, instruction));
	}
}
