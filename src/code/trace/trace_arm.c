/* The tracer for ARM and Thumb. An access to memory that is not followed ends the path. */
#include "code/scan/scan_arm.h"
#include "code/trace/trace_machine.h"

#include <capstone.h>

struct location {
	unsigned number; /* of a core register, or MACHINE_NO_REGISTER */
	struct trace_value vector;
	unsigned width;
};

static struct location locate(int reg)
{
	static const struct {
		int first, last;
		unsigned width;
	} vectors[] = { { ARM_REG_S0, ARM_REG_S31, 4 },
		        { ARM_REG_D0, ARM_REG_D31, 8 },
		        { ARM_REG_Q0, ARM_REG_Q15, 16 } };
	struct location found = { MACHINE_NO_REGISTER, TRACE_NOT_KNOWN, 4 };

	if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12)
		found.number = (unsigned)(reg - ARM_REG_R0);
	else if (reg == ARM_REG_SP || reg == ARM_REG_LR || reg == ARM_REG_PC)
		found.number = reg == ARM_REG_SP   ? ARM_STACK
		               : reg == ARM_REG_LR ? ARM_LINK
		                                   : ARM_PC;
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++)
		if (reg >= vectors[i].first && reg <= vectors[i].last) {
			found.width = vectors[i].width;
			found.vector =
				trace_offset(machine_vector(0),
			                     (uint64_t)(reg - vectors[i].first) * found.width);
		}
	return found;
}

static bool is_vector(struct location location)
{
	return location.vector.base == TRACE_VECTORS;
}

static struct trace_value get(struct machine *machine, const cs_arm_op *operand)
{
	if (operand->shift.type || operand->vector_index != -1)
		return TRACE_NOT_KNOWN;
	if (operand->type == ARM_OP_IMM)
		return trace_number((uint32_t)operand->imm);
	return operand->type == ARM_OP_REG ? machine->registers[locate(operand->reg).number]
	                                   : TRACE_NOT_KNOWN;
}

static void put(struct machine *machine, const cs_arm_op *operand, struct trace_value value)
{
	if (operand->type != ARM_OP_REG)
		return;
	struct location to = locate(operand->reg);

	if (is_vector(to))
		machine_store(machine, to.vector, value, to.width);
	else if (to.number == ARM_PC) /* a jump table, or a return that is not a pop */
		machine->has_stopped = true;
	else
		machine_set(machine, to.number, value, 4);
}

/* Registers to or from consecutive memory. With `width` 0, each is as wide as its register. */
static unsigned transfer(struct machine *machine, const cs_arm_op *operands, unsigned count,
                         struct trace_value address, bool is_load, unsigned width)
{
	unsigned size = 0;

	for (unsigned i = 0; i < count; i++) {
		struct location reg = locate(operands[i].reg);
		struct trace_value at = trace_offset(address, size);
		unsigned part = width ? width : reg.width;

		if (is_vector(reg))
			machine_copy(machine, is_load ? reg.vector : at, is_load ? at : reg.vector,
			             part);
		else if (!is_load)
			machine_store(machine, at, get(machine, operands + i), part);
		else if (reg.number == ARM_PC)
			machine_return(machine);
		else
			put(machine, operands + i, machine_load(machine, at, part));
		size += part;
	}
	return size;
}

static void transfer_addressed(struct machine *machine, const cs_arm *in, bool is_load,
                               unsigned width)
{
	unsigned count = 0;

	while (count < in->op_count && in->operands[count].type == ARM_OP_REG)
		count++;
	const cs_arm_op *memory = &in->operands[count];

	if (!count || count == in->op_count || memory->type != ARM_OP_MEM) {
		machine->has_stopped = true;
		return;
	}
	unsigned base = locate((int)memory->mem.base).number;
	struct trace_value address = machine->registers[base];
	bool is_list = is_vector(locate(in->operands[0].reg)) && width; /* vld1 and vst1 */
	bool is_post_indexed = in->op_count > count + 1;

	if (memory->mem.index) {
		bool is_plain = !memory->shift.type && !memory->subtracted && memory->mem.scale > 0;

		address = machine_compute(
			MACHINE_ADD, address,
			is_plain ? machine->registers[locate((int)memory->mem.index).number]
				 : TRACE_NOT_KNOWN);
	} else if (!is_list) { /* for those the displacement is an alignment */
		address.offset &= base == ARM_PC ? ~(uint64_t)3 : UINT64_MAX;
		address = trace_offset(address, (uint64_t)(int64_t)memory->mem.disp);
	}
	if (is_list && (in->operands[0].vector_index != -1 || in->operands[0].neon_lane != -1))
		machine->has_stopped = true;
	unsigned size = transfer(machine, in->operands, count, address, is_load, width);

	if (is_post_indexed)
		address = machine_compute(memory[1].subtracted ? MACHINE_SUBTRACT : MACHINE_ADD,
		                          address, get(machine, memory + 1));
	else if (is_list)
		address = trace_offset(address, size);
	if (is_post_indexed || in->writeback)
		machine_set(machine, base, address, 4);
}

static void transfer_stack(struct machine *machine, const cs_arm *in, bool is_load)
{
	struct trace_value top = machine->registers[ARM_STACK];
	uint64_t size = (uint64_t)in->op_count * locate(in->operands[0].reg).width;
	struct trace_value moved = trace_offset(top, is_load ? size : -size);

	machine_set(machine, ARM_STACK, moved, 4);
	transfer(machine, in->operands, in->op_count, is_load ? top : moved, is_load, 0);
}

static void transfer_multiple(struct machine *machine, const cs_arm *in, bool is_load,
                              unsigned distance)
{
	struct trace_value base = get(machine, in->operands);
	unsigned size = transfer(machine, in->operands + 1, in->op_count - 1U,
	                         trace_offset(base, distance), is_load, 0);

	if (in->writeback)
		put(machine, in->operands, trace_offset(base, size));
}

static bool access_memory(struct machine *machine, unsigned id, const cs_arm *in)
{
	static const struct {
		unsigned load, store, width;
	} forms[] = {
		{ ARM_INS_LDR, ARM_INS_STR, 0 },   { ARM_INS_LDRD, ARM_INS_STRD, 0 },
		{ ARM_INS_LDRB, ARM_INS_STRB, 1 }, { ARM_INS_LDRH, ARM_INS_STRH, 2 },
		{ ARM_INS_VLDR, ARM_INS_VSTR, 0 }, { ARM_INS_VLD1, ARM_INS_VST1, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (id == forms[i].load || id == forms[i].store) {
			transfer_addressed(machine, in, id == forms[i].load, forms[i].width);
			return true;
		}
	if (id == ARM_INS_PUSH || id == ARM_INS_VPUSH || id == ARM_INS_POP || id == ARM_INS_VPOP)
		transfer_stack(machine, in, id == ARM_INS_POP || id == ARM_INS_VPOP);
	else if (id == ARM_INS_LDM || id == ARM_INS_STM || id == ARM_INS_STMIB)
		transfer_multiple(machine, in, id == ARM_INS_LDM, id == ARM_INS_STMIB ? 4 : 0);
	else
		return false;
	return true;
}

/* Of an instruction that writes its first operand. Thumb may name that only once. */
static struct trace_value result_of(struct machine *machine, unsigned id, const cs_arm *in)
{
	struct trace_value left = get(machine, &in->operands[in->op_count - 2]);
	struct trace_value right = get(machine, &in->operands[in->op_count - 1]);

	if (in->op_count > 3 || is_vector(locate(in->operands[0].reg)))
		return TRACE_NOT_KNOWN;
	switch (id) {
	case ARM_INS_MOV:
	case ARM_INS_MOVW:
		return in->op_count == 2 ? right : TRACE_NOT_KNOWN;
	case ARM_INS_ADR:
		return machine_compute(
			MACHINE_ADD, trace_number(machine->registers[ARM_PC].offset & ~(uint64_t)3),
			right);
	case ARM_INS_MVN:
		return machine_compute(MACHINE_XOR, in->op_count == 2 ? right : TRACE_NOT_KNOWN,
		                       trace_number(UINT32_MAX));
	case ARM_INS_MOVT:
		return machine_compute(MACHINE_OR,
		                       machine_compute(MACHINE_AND, left, trace_number(0xffff)),
		                       trace_number(right.offset << 16));
	case ARM_INS_ADD:
	case ARM_INS_ADDW:
		return machine_compute(MACHINE_ADD, left, right);
	case ARM_INS_SUB:
	case ARM_INS_SUBW:
		return machine_compute(MACHINE_SUBTRACT, left, right);
	case ARM_INS_AND:
		return machine_compute(MACHINE_AND, left, right);
	case ARM_INS_ORR:
		return machine_compute(MACHINE_OR, left, right);
	default:
		return TRACE_NOT_KNOWN;
	}
}

/* A constant into a vector register, or a vector register into one or two core registers. */
static void move_vector(struct machine *machine, const cs_arm *in)
{
	const cs_arm_op *source = &in->operands[in->op_count - 1];
	struct location to = locate(in->operands[0].reg);
	struct trace_value from = TRACE_NOT_KNOWN;

	if (source->type == ARM_OP_FP && to.width <= 8) {
		put(machine, in->operands, machine_real(source->fp, to.width));
	} else if (source->type == ARM_OP_IMM && !source->imm) {
		put(machine, in->operands, trace_number(0));
	} else if (is_vector(to)) {
		for (unsigned i = 0; i < in->op_count / 2U; i++)
			put(machine, in->operands + i, TRACE_NOT_KNOWN);
	} else {
		if (source->type == ARM_OP_REG && source->vector_index == -1 && in->op_count < 4)
			from = locate(source->reg).vector;
		transfer(machine, in->operands, MINIMUM(in->op_count - 1U, 2), from, true, 0);
	}
}

static bool control(struct machine *machine, unsigned id, const cs_arm *in)
{
	const cs_arm_op *last = &in->operands[in->op_count - 1];
	bool is_test = id == ARM_INS_CBZ || id == ARM_INS_CBNZ;
	bool is_call = id == ARM_INS_BL || id == ARM_INS_BLX;
	bool is_return = last->type == ARM_OP_REG &&
	                 (id == ARM_INS_POP ? last->reg == ARM_REG_PC
	                                    : id == ARM_INS_BX && last->reg == ARM_REG_LR);
	struct trace_value target = get(machine, last);

	if (!is_test && !is_call && !is_return && id != ARM_INS_B && id != ARM_INS_BX)
		return false;
	if ((is_test || machine->is_doubtful) && !machine_branches(machine))
		return true;
	machine->is_doubtful = false;
	if (last->type == ARM_OP_IMM)
		target.offset |= machine->trace->body.thumb != (id == ARM_INS_BLX);
	if (is_return)
		machine_return(machine);
	else if (is_call)
		machine_call(machine, target);
	else
		machine_jump(machine, target);
	return true;
}

/* Capstone 5 tells apart some forms that version 4 does not. */
static unsigned identify(const cs_insn *instruction)
{
#if CS_API_MAJOR >= 5
	if (instruction->id == ARM_INS_FCONSTD || instruction->id == ARM_INS_FCONSTS)
		return ARM_INS_VMOV;
	if (instruction->id == ARM_INS_MOVS)
		return ARM_INS_MOV;
#endif
	return instruction->id;
}

void machine_step_arm(struct machine *machine, struct span code)
{
	const cs_insn *instruction = machine->disassembler.instruction;
	unsigned length = disassembler_decode_arm(&machine->disassembler, machine->site, code);
	const cs_arm *in = &instruction->detail->arm;
	unsigned id = identify(instruction);
	const char *name = instruction->mnemonic + (instruction->mnemonic[0] == 'v');

	machine->next = machine->site + length;
	machine->has_stopped |= !length || id == ARM_INS_UDF || id == ARM_INS_TRAP ||
	                        id == ARM_INS_TBB || id == ARM_INS_TBH;
	if (machine->has_stopped || !in->op_count || id == ARM_INS_CMP || id == ARM_INS_CMN ||
	    id == ARM_INS_TST || id == ARM_INS_TEQ)
		return;
	machine->registers[ARM_PC] =
		trace_number(machine->site + (machine->trace->body.thumb ? 4 : 8));
	machine->is_doubtful = in->cc != ARM_CC_AL && in->cc != ARM_CC_INVALID;
	if (control(machine, id, in) || access_memory(machine, id, in))
		return;
	machine->has_stopped |= strncmp(name, "ld", 2) == 0 || strncmp(name, "st", 2) == 0;
	if (in->op_count < 2)
		return;
	if (id == ARM_INS_VMOV) {
		move_vector(machine, in);
		return;
	}
	put(machine, in->operands, result_of(machine, id, in));
	if (in->op_count > 3) /* a long multiplication writes its second operand too */
		put(machine, in->operands + 1, TRACE_NOT_KNOWN);
}
