/* Splits WebAssembly code into instructions: 2.0, with threads, tail calls and exceptions. */
#pragma once

#include "base/reader.h"

/* Those that need a name. A prefixed opcode is its prefix << 16 | the number after it. */
enum wasm_opcode {
	WASM_UNREACHABLE = 0x00,
	WASM_NOP = 0x01,
	WASM_BLOCK = 0x02,
	WASM_LOOP = 0x03,
	WASM_IF = 0x04,
	WASM_ELSE = 0x05,
	WASM_TRY = 0x06,
	WASM_CATCH = 0x07,
	WASM_END = 0x0b,
	WASM_BR = 0x0c,
	WASM_BR_IF = 0x0d,
	WASM_CALL = 0x10,
	WASM_CALL_INDIRECT = 0x11,
	WASM_RETURN_CALL = 0x12,
	WASM_RETURN_CALL_INDIRECT = 0x13,
	WASM_DELEGATE = 0x18,
	WASM_CATCH_ALL = 0x19,
	WASM_DROP = 0x1a,
	WASM_SELECT = 0x1b,
	WASM_TRY_TABLE = 0x1f,
	WASM_LOCAL_GET = 0x20,
	WASM_LOCAL_SET = 0x21,
	WASM_LOCAL_TEE = 0x22,
	WASM_GLOBAL_GET = 0x23,
	WASM_I32_LOAD = 0x28,
	WASM_LAST_LOAD = 0x35,
	WASM_I32_STORE = 0x36,
	WASM_LAST_STORE = 0x3e,
	WASM_I32_CONST = 0x41,
	WASM_LAST_CONST = 0x44,
	WASM_FIRST_NUMERIC = 0x45, /* these have no immediates, and one result */
	WASM_I32_ADD = 0x6a,
	WASM_I32_AND = 0x71,
	WASM_I64_SHR_U = 0x88,
	WASM_I32_WRAP_I64 = 0xa7,
	WASM_LAST_NUMERIC = 0xc4,
};

/* What follows the opcode, and where struct wasm_instruction has it. */
enum wasm_shape {
	WASM_SHAPE_INVALID,
	WASM_SHAPE_NONE,
	WASM_SHAPE_INDEX,       /* first */
	WASM_SHAPE_TWO_INDICES, /* first, second */
	WASM_SHAPE_SIGNED,      /* first, sign-extended */
	WASM_SHAPE_BLOCK,  /* first, sign-extended: a type index, or negative for a value type */
	WASM_SHAPE_MEMORY, /* first is the offset, second the alignment's logarithm */
	WASM_SHAPE_MEMORY_LANE, /* the same, then a lane: the last byte of `immediates` */
	WASM_SHAPE_BYTE,        /* first */
	WASM_SHAPE_F32,         /* first has the bits */
	WASM_SHAPE_F64,         /* the same */
	WASM_SHAPE_V128,        /* first has the low half, second the high */
	WASM_SHAPE_LABELS,      /* first is their count, without the default; see `immediates` */
	WASM_SHAPE_TYPES,       /* first is their count */
	WASM_SHAPE_HANDLERS, /* as a block, then the handlers of try_table; second is their count */
};

/* For `pops`: it depends on a signature, or the instruction is one of the vector or atomic ones. */
#define WASM_EFFECT_UNKNOWN 0xff

struct wasm_instruction {
	uint32_t opcode;
	enum wasm_shape shape;
	uint8_t pops;
	uint8_t pushes;
	uint64_t first;
	uint64_t second;
	struct span immediates; /* as encoded */
};

static inline bool wasm_opens_block(uint32_t opcode)
{
	return (opcode >= WASM_BLOCK && opcode <= WASM_IF) || opcode == WASM_TRY ||
	       opcode == WASM_TRY_TABLE;
}

static inline bool wasm_closes_block(uint32_t opcode)
{
	return opcode == WASM_END || opcode == WASM_DELEGATE;
}

/* As a signature has it. */
#define WASM_TYPE_V128 0x7b
#define WASM_TYPE_F64 0x7c
#define WASM_TYPE_I64 0x7e
#define WASM_TYPE_I32 0x7f

/* The block type of one that gives nothing. */
#define WASM_NO_RESULT (-0x40)

/* The bytes that a load or store of a number moves; negative for a load that extends the sign. */
static inline int wasm_access_width(uint32_t opcode)
{
	static const int widths[WASM_LAST_STORE - WASM_I32_LOAD + 1] = {
		4, 8, 4, 8, -1, 1, -2, 2, -1, 1, -2, 2, -4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4,
	};

	return widths[opcode - WASM_I32_LOAD];
}

unsigned wasm_numeric_pops(uint8_t opcode);

/* Moves from the start of a body to its first instruction. */
bool wasm_skip_locals(struct reader *code);
/* False at the end of the code, and for bytes that are not an instruction. */
bool wasm_instruction_read(struct reader *code, struct wasm_instruction *ret);
