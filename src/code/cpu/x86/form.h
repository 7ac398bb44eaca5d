/* A form is what an instruction's bytes say before its displacement and its immediate. */
#pragma once

#include "base/span.h"

#include <Zydis/Zydis.h>

struct x86;

/* What an instruction means. A table of these ends with one that has no `lift`. */
struct x86_rule {
	uint16_t mnemonic;
	uint16_t vex_mnemonic;
	void (*lift)(struct x86 *x);
	uint8_t code; /* these three are for `lift` to interpret */
	uint8_t detail;
	uint8_t lane; /* the size of an element */
	bool is_scalar;
};

#define X86_RULE(name, ...)                                            \
	{                                                              \
		.mnemonic = ZYDIS_MNEMONIC_##name, .lift = __VA_ARGS__ \
	}
/* For an instruction and its VEX form. */
#define X86_VECTOR_RULE(name, ...)                                                         \
	{                                                                                  \
		.mnemonic = ZYDIS_MNEMONIC_##name, .vex_mnemonic = ZYDIS_MNEMONIC_V##name, \
		.lift = __VA_ARGS__                                                        \
	}

extern const struct x86_rule x86_arithmetic_rules[], x86_bit_rules[], x86_control_rules[],
	x86_flag_rules[], x86_move_rules[], x86_string_rules[], x86_packed_rules[],
	x86_real_rules[], x86_shuffle_rules[], x86_x87_rules[];

enum x86_operand_kind {
	X86_ABSENT,
	X86_GENERAL,
	X86_VECTOR,
	X86_STACKED, /* on the x87 stack */
	X86_MEMORY,
	X86_IMMEDIATE,
	X86_FOREIGN, /* a register that the IR does not have, or has only half of */
};

struct x86_operand {
	uint8_t kind; /* an x86_operand_kind */
	uint8_t size;
	uint8_t reg;    /* as in code/cpu/registers.h */
	uint8_t offset; /* 1 for ah, ch, dh and bh */
};

enum {
	X86_NO_REGISTER = UINT8_MAX,
	X86_NEXT_ADDRESS = UINT8_MAX - 1, /* rip as a base */
	X86_OPERAND_LIMIT = 4,
};

/* Where a number lies among the instruction's bytes. */
struct x86_field {
	uint8_t offset;
	uint8_t size;
};

struct x86_form {
	uint64_t key;
	const struct x86_rule *rule; /* NULL for an instruction that is not known */
	/* For x87, only the one in memory or else the register that the last byte names. */
	struct x86_operand operands[X86_OPERAND_LIMIT];
	uint16_t flags_read; /* ZYDIS_CPUFLAG_ bits */
	uint16_t flags_written;
	uint8_t length;
	uint8_t opcode;
	uint8_t operand_size;
	uint8_t address_size;
	uint8_t base, index, scale;
	/* The positions of a vector instruction's inputs. Without VEX the first is the output too.
	 */
	uint8_t first, second;
	struct x86_field displacement, immediate;
	bool is_immediate_signed;
	bool is_vex;
	bool is_repeated;
	bool is_thread_relative; /* through fs or gs */
	bool ends_flags;         /* it jumps, calls, returns or traps */
};

struct x86_decoding {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* These fail for bytes that are no whole instruction. The second may return `storage`. */
bool x86_decode_fully(struct span code, unsigned word_size, struct x86_decoding *ret);
const struct x86_form *x86_form_of(struct span code, unsigned word_size, struct x86_form *storage);

struct x86_operand x86_operand_of_register(ZydisRegister reg);
/* Takes the base, the index and the segment of a memory operand. */
void x86_form_set_address(struct x86_form *form, const ZydisDecodedOperand *memory);
