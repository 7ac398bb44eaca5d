#include "x86_cpu.h"

#include "code/cpu/x86/x86.h"
#include "code/ir/evaluate.h"

#include <math.h>

enum {
	X87_DEPTH = 8,
	X87_COMPARED = 6, /* a pop leaves the deepest registers open */
	X87_SIZE = 10,
	X87_BIAS = 0x3fff,
	X87_NOT_FINITE = 0x7fff,
	X87_SIGN = 0x8000,
	X87_DOUBLE_PRECISION = 0x27f,
	SSE_DEFAULT_CONTROL = 0x1f80,
	EXPONENT_BITS = 11,
};

#define DOUBLE_EXPONENT 0x7ff0000000000000U
#define DOUBLE_QUIET 0x0008000000000000U
#define TOP_BIT 0x8000000000000000U

static unsigned conditions_of(uint32_t flags)
{
	bool is_less = !(flags & X86_SIGN) != !(flags & X86_OVERFLOW);

	return 1U << (flags & X86_ZERO ? IR_EQUAL : IR_NOT_EQUAL) |
	       1U << (is_less ? IR_LESS : IR_GREATER_EQUAL) |
	       1U << (is_less || flags & X86_ZERO ? IR_LESS_EQUAL : IR_GREATER) |
	       1U << (flags & (X86_CARRY | X86_ZERO) ? IR_BELOW_EQUAL : IR_ABOVE) |
	       1U << (flags & X86_CARRY ? IR_BELOW : IR_ABOVE_EQUAL) |
	       1U << (flags & X86_SIGN ? IR_NEGATIVE : IR_NOT_NEGATIVE) |
	       1U << (flags & X86_OVERFLOW ? IR_OVERFLOW : IR_NO_OVERFLOW) |
	       1U << (flags & X86_PARITY ? IR_PARITY : IR_NO_PARITY);
}

static struct cell extended_of(uint64_t bits)
{
	double real = fabs(ir_real_of((struct ir_number){ bits, 8 }));
	uint64_t mantissa = TOP_BIT | bits << EXPONENT_BITS;
	int exponent = X87_NOT_FINITE;

	if (isfinite(real)) {
		mantissa = (uint64_t)ldexp(frexp(real, &exponent), 64);
		exponent = mantissa ? exponent + X87_BIAS - 1 : 0;
	}
	struct cell cell = cell_of(mantissa);

	memcpy(cell.bytes + 8, cell_of(exponent | (bits & TOP_BIT ? X87_SIGN : 0)).bytes, 2);
	return cell;
}

static uint64_t double_of(const uint8_t *extended)
{
	struct span bytes = { extended, X87_SIZE };
	uint64_t mantissa = span_uint(bytes, 0, 8);
	int exponent = (int)span_uint(bytes, 8, 2);
	uint64_t sign = exponent & X87_SIGN ? TOP_BIT : 0;

	exponent &= ~X87_SIGN;
	if (exponent == X87_NOT_FINITE)
		return sign | DOUBLE_EXPONENT | mantissa >> EXPONENT_BITS;
	return sign | ir_bits_of(ldexp((double)mantissa, exponent - X87_BIAS - 63), 8);
}

static const struct x86_form *first_form(const struct harness *h, struct x86_form *storage)
{
	return x86_form_of(h->code, h->cpu->pointer_size, storage);
}

static void write_rest(struct harness *h)
{
	const uint64_t control = X87_DOUBLE_PRECISION;
	const uint64_t sse_control = SSE_DEFAULT_CONTROL;
	struct x86_form storage;
	const struct x86_form *form = first_form(h, &storage);

	uc_reg_write(h->uc, UC_X86_REG_FPCW, &control);
	uc_reg_write(h->uc, UC_X86_REG_MXCSR, &sse_control);
	for (int i = 0; i < X87_DEPTH; i++)
		uc_reg_write(h->uc, UC_X86_REG_ST0 + i,
		             extended_of(cell_number(&h->start[X86_REALS + i], 8)).bytes);
	/* Unicorn ignores the extra operand of VEX, and takes the output as the first input. */
	if (form && form->rule && form->first && form->operands[0].kind == X86_VECTOR)
		uc_reg_write(h->uc, UC_X86_REG_XMM0 + form->operands[0].reg - X86_VECTORS,
		             h->start[form->operands[1].reg].bytes);
}

static void read_rest(struct harness *h)
{
	for (int i = 0; i < X87_COMPARED; i++) {
		struct cell cell = { 0 };

		uc_reg_read(h->uc, UC_X86_REG_ST0 + i, cell.bytes);
		uint64_t bits = double_of(cell.bytes);
		uint64_t expected = cell_number(&h->expected[X86_REALS + i], 8);

		/* A result too small for a normal double is rounded twice here. */
		if (!(bits & DOUBLE_EXPONENT) && (bits + 1 == expected || bits - 1 == expected))
			bits = expected;
		h->actual[X86_REALS + i] = cell_of(bits);
	}
}

/* No x87 register holds a signalling NaN. */
static void prepare(struct harness *h)
{
	for (unsigned i = X86_REALS; i < X86_REAL_FLAGS; i++) {
		uint64_t bits = cell_number(&h->start[i], 8);

		if (isnan(ir_real_of((struct ir_number){ bits, 8 })))
			h->start[i] = cell_of(bits | DOUBLE_QUIET);
	}
}

#define GENERAL_REGISTERS(prefix, size)                           \
	{ X86_AX, prefix##AX, 1, size, HARNESS_INTEGER },         \
		{ X86_CX, prefix##CX, 1, size, HARNESS_INTEGER }, \
		{ X86_DX, prefix##DX, 1, size, HARNESS_INTEGER }, \
		{ X86_BX, prefix##BX, 1, size, HARNESS_INTEGER }, \
		{ X86_SP, prefix##SP, 1, size, HARNESS_STACK },   \
		{ X86_BP, prefix##BP, 1, size, HARNESS_INTEGER }, \
		{ X86_SI, prefix##SI, 1, size, HARNESS_INTEGER }, \
	{                                                         \
		X86_DI, prefix##DI, 1, size, HARNESS_INTEGER      \
	}

struct harness *x86_harness_open(unsigned word_size, uint64_t seed)
{
	enum {
		L = IR_ORDER_LESS,
		E = IR_ORDER_EQUAL,
		G = IR_ORDER_GREATER,
		N = IR_ORDER_NAN,
		ANY = IR_ORDER_ANY
	};
	static const struct harness_registers narrow[] = {
		GENERAL_REGISTERS(UC_X86_REG_E, 4),
		{ X86_FLAGS, UC_X86_REG_EFLAGS, 1, 4, HARNESS_FLAGS },
		{ X86_VECTORS, UC_X86_REG_XMM0, 8, 16, HARNESS_VECTOR },
		{ X86_REALS, 0, X87_COMPARED, 8, HARNESS_VECTOR },
		{ 0 },
	};
	static const struct harness_registers wide[] = {
		GENERAL_REGISTERS(UC_X86_REG_R, 8),
		{ X86_R8, UC_X86_REG_R8, 8, 8, HARNESS_INTEGER },
		{ X86_FLAGS, UC_X86_REG_EFLAGS, 1, 4, HARNESS_FLAGS },
		{ X86_VECTORS, UC_X86_REG_XMM0, 16, 16, HARNESS_VECTOR },
		{ X86_REALS, 0, X87_COMPARED, 8, HARNESS_VECTOR },
		{ 0 },
	};
	static struct harness_cpu cpus[2];
	bool is_wide = word_size == 8;

	cpus[is_wide] = (struct harness_cpu){
		.cpu = is_wide ? CPU_X86_64 : CPU_X86,
		.pointer_size = word_size,
		.arch = UC_ARCH_X86,
		.mode = is_wide ? UC_MODE_64 : UC_MODE_32,
		.model = UC_CPU_X86_HASWELL,
		.pc = is_wide ? UC_X86_REG_RIP : UC_X86_REG_EIP,
		.registers = is_wide ? wide : narrow,
		.flag_bits = X86_ALL_FLAGS,
		.conditions_of = conditions_of,
		.orders = { E | N, L | G, 0, ANY, L | G, E | N, G, L | E | N, L | N, E | G, 0, ANY,
		            0, ANY, N, L | E | G },
		.write_rest = write_rest,
		.read_rest = read_rest,
	};
	struct harness *h = harness_open(&cpus[is_wide], seed);

	h->prepare = prepare;
	return h;
}

static bool is_wrong_in_unicorn(const struct x86_form *form, const ZydisDecodedInstruction *in)
{
	bool is_vector = form->operands[0].kind == X86_VECTOR;
	bool is_branch = in->meta.category == ZYDIS_CATEGORY_COND_BR ||
	                 in->meta.category == ZYDIS_CATEGORY_UNCOND_BR;

	/* With VEX, write_rest cannot stand in for these. */
	if (form->is_vex && is_vector &&
	    (!form->rule->vex_mnemonic || form->operands[3].kind == X86_VECTOR ||
	     (form->first && x86_is_same_register(form->operands[0], form->operands[2])) ||
	     (in->opcode_map == ZYDIS_OPCODE_MAP_0F && in->opcode >= 0x71 && in->opcode <= 0x73)))
		return true;
	/* CPUs differ on a branch of 16 bits, and on a REX prefix that is not the last. */
	if (in->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && (form->ends_flags || is_branch))
		return true;
	for (unsigned i = 0; i + 1 < in->raw.prefix_count; i++)
		if (in->raw.prefixes[i].value >> 4 == 4)
			return true;
	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_FNSTSW: /* these need a comparison before them */
	case ZYDIS_MNEMONIC_LAHF:
	case ZYDIS_MNEMONIC_FLDCW:
		return true;
	case ZYDIS_MNEMONIC_RET:
		return in->raw.imm[0].value.u > INT16_MAX;
	case ZYDIS_MNEMONIC_BSWAP:
		return form->operand_size == 2;
	case ZYDIS_MNEMONIC_CMPXCHG: /* it clears the upper half of a register that is not written
	                              */
		return form->operands[0].kind == X86_GENERAL && form->operand_size == 4;
	case ZYDIS_MNEMONIC_SHLD: /* it forgets the immediate in the length of the instruction */
	case ZYDIS_MNEMONIC_SHRD:
		return form->base == X86_NEXT_ADDRESS && form->immediate.size;
	case ZYDIS_MNEMONIC_PAUSE:
		return in->raw.rex.B;
	default: /* a branch into itself */
		return is_branch && in->raw.imm[0].value.s < 0 &&
		       in->raw.imm[0].value.s >= -in->length;
	}
}

/* Only the lanes that are used are loaded, so the interpreter may not meet a bad address. */
static bool is_fault_in_unused_lanes(const struct harness *h, const struct x86_form *form)
{
	static const char fault[] = "Unicorn: Invalid memory read";

	return form->operands[0].kind == X86_VECTOR && h->report.size >= strlen(fault) &&
	       !memcmp(h->report.data, fault, strlen(fault));
}

enum harness_outcome x86_run_one(struct harness *h, struct span code)
{
	static const unsigned flags_of_setcc[] = {
		X86_OVERFLOW,
		X86_CARRY,
		X86_ZERO,
		X86_CARRY | X86_ZERO,
		X86_SIGN,
		X86_PARITY,
		X86_SIGN | X86_OVERFLOW,
		X86_SIGN | X86_OVERFLOW | X86_ZERO,
	};
	struct x86_decoding decoding;
	const ZydisDecodedInstruction *in = &decoding.instruction;
	struct x86_form storage;
	const struct x86_form *form = x86_form_of(code, h->cpu->pointer_size, &storage);
	unsigned condition = harness_random(h) % 16;
	BUFFER_LOCAL(run, 32);

	if (!form || !x86_decode_fully(code, h->cpu->pointer_size, &decoding))
		return HARNESS_UNDECODED;
	if (!form->rule)
		return HARNESS_UNKNOWN;
	if (is_wrong_in_unicorn(form, in))
		return HARNESS_SKIPPED;
	buffer_bytes(&run, code.data, in->length);
	h->ignored_conditions = form->flags_written ? UINT16_MAX : 0;
	unsigned open = form->flags_written ? in->cpu_flags->undefined : X86_ALL_FLAGS;

	if (in->meta.category == ZYDIS_CATEGORY_X87_ALU) /* Unicorn's fcomi does not clear them */
		open |= X86_SIGN | X86_OVERFLOW;
	if (!(open & flags_of_setcc[condition / 2]))
		buffer_bytes(&run, (const uint8_t[]){ 0x0f, 0x90 + condition, 0xc7 }, 3);
	enum harness_outcome outcome = harness_run(h, buffer_since(&run, 0));

	return is_fault_in_unused_lanes(h, form) ? HARNESS_SKIPPED : outcome;
}
