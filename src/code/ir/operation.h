/*
 * The operations that every CPU's instructions are turned into.
 *
 * A value is a string of 1 to 16 bytes, little-endian, with no type: an operation says how it reads
 * its operands. Arithmetic takes 1, 2, 4 or 8 bytes, and reals take 4 or 8. Both operands have the
 * size of the result, except where a comment says otherwise. A vector instruction is one operation
 * for each lane. A truth value has 4 bytes and is 0 or 1.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum ir_code {
	IR_CONSTANT, /* `number`, of at most 8 bytes; `detail` is IR_FROM_PC, IR_PAGE or 0 */
	IR_UNKNOWN,  /* what an instruction gave that the lifter does not know; `detail` is an
	                ir_unknown */

	/* Integers. `detail` is IR_SIGNED or 0 for those from IR_DIVIDE on. */
	IR_ADD,
	IR_SUBTRACT,
	IR_MULTIPLY,
	IR_AND,
	IR_OR,
	IR_XOR,
	IR_SHIFT_LEFT, /* the count has any size, and is taken modulo 32, or 64 for 8 bytes */
	IR_DIVIDE,     /* unspecified for a divisor of 0 and on overflow */
	IR_REMAINDER,
	IR_MULTIPLY_HIGH, /* the upper half of the full product */
	IR_SHIFT_RIGHT,
	IR_COMPARE, /* a truth value; `detail` is an ir_condition up to IR_ABOVE_EQUAL */

	/* Reals */
	IR_REAL_ADD,
	IR_REAL_SUBTRACT,
	IR_REAL_MULTIPLY,
	IR_REAL_DIVIDE,
	IR_REAL_COMPARE, /* a truth value; `detail` has the ir_order bits that make it true */

	IR_CONVERT, /* `a` from its own size; `detail` is an ir_conversion */
	IR_MATH,    /* `detail` is an ir_math, of `a` and for some of `b` */
	IR_SELECT,  /* `a` if operand `number`, of any size, is not zero; else `b` */

	/* Bytes */
	IR_EXTEND, /* `a` made longer; `detail` is IR_SIGNED or 0 */
	IR_SLICE,  /* the bytes of `a` from offset `number` */
	IR_JOIN,   /* the bytes of `a`, then those of `b` */

	/* A CPU's condition flags are one value, which says what was compared. */
	IR_FLAGS, /* of size IR_FLAGS_SIZE; `detail` is an ir_flags */
	IR_TEST,  /* a truth value, of the flags `a`: see ir_flags */

	/* State */
	IR_GET,    /* the bytes of register `number`, from offset `detail` */
	IR_SET,    /* writes `a` there, and keeps the register's other bytes */
	IR_LOAD,   /* at the address `a` + `number` */
	IR_STORE,  /* `b` there */
	IR_EFFECT, /* an unknown instruction that may write memory; at `a`, unless that is IR_NONE
	            */
	/* Of as many bytes at the address `a` as operand `number` says. These have size 0. */
	IR_COPY, /* from the address `b`; the two may overlap */
	IR_FILL, /* with the lowest byte of `b` */

	/*
	 * Calls the address `a`; in WebAssembly a function pointer, or with IR_CALL_INDEX a
	 * function index. Native code has set its link register or pushed its return address
	 * before, and has arguments and results where its ABI says. In WebAssembly the arguments
	 * are list `b`, and the operation's own value, of size 0 if there is none, is the result.
	 */
	IR_CALL,
	IR_THREW, /* a truth value: the last call ended in an exception */

	/* These end a block. */
	IR_JUMP,    /* to label `number` */
	IR_BRANCH,  /* the same if `a` is not zero; else it goes on */
	IR_SWITCH,  /* to the label at position `a` of list `b`; past the end, to the last one */
	IR_JUMP_TO, /* to the address `a`: a case of a switch, or a tail call */
	/*
	 * Native code has `a`, the address that it returns to, and `number`, the bytes of arguments
	 * that it has popped. In WebAssembly `a` is the result or IR_NONE.
	 */
	IR_RETURN,
	IR_TRAP, /* does not go on; `detail` is an ir_trap */

	IR_MACHINE_CODE_COUNT
};

#define IR_NONE UINT32_MAX

enum {
	IR_SIGNED = 1,
	IR_FROM_PC = 1, /* it counts from the instruction's address, so it is an address itself */
	IR_PAGE = 2,    /* the same, but only the upper part of one */
	IR_TRUTH_SIZE = 4,
	IR_FLAGS_SIZE = 4,
	IR_REGISTER_SIZE = 16,
};

/* Bits of a call's `detail`. */
enum {
	IR_CALL_INDEX = 1,
	IR_CALL_TAIL = 2, /* the callee returns in the function's place; an IR_RETURN follows */
};

enum ir_unknown {
	IR_UNKNOWN_VALUE,
	IR_UNKNOWN_THROWN, /* what a handler is given: a C++ exception, or the number of its type */
	IR_UNKNOWN_WRAPPER, /* the address of the C++ object that has been caught */
	IR_UNKNOWN_HANDLED, /* no value: the catch that was given it has ended */
};

enum ir_trap {
	IR_TRAP_INSTRUCTION, /* the code asks for it, or follows a call that never returns */
	IR_TRAP_UNWIND,      /* the exception that was caught goes on to the caller */
	IR_TRAP_LOST,        /* the bytes are no instruction, or lie outside the function */
};

/* Each is followed by its opposite, so `condition ^ 1` negates. */
enum ir_condition {
	IR_EQUAL,
	IR_NOT_EQUAL,
	IR_LESS, /* these four are signed */
	IR_GREATER_EQUAL,
	IR_GREATER,
	IR_LESS_EQUAL,
	IR_ABOVE, /* these four are unsigned */
	IR_BELOW_EQUAL,
	IR_BELOW,
	IR_ABOVE_EQUAL,
	/* Only for IR_TEST: */
	IR_NEGATIVE,
	IR_NOT_NEGATIVE,
	IR_OVERFLOW,
	IR_NO_OVERFLOW,
	IR_PARITY,
	IR_NO_PARITY,
};

/* How two reals can relate. */
enum ir_order {
	IR_ORDER_LESS = 1,
	IR_ORDER_EQUAL = 2,
	IR_ORDER_GREATER = 4,
	IR_ORDER_NAN = 8,
	IR_ORDER_ANY = 15,
};

/*
 * An IR_TEST does not know what set its flags, so it says what it asks of both kinds: `detail` is
 * the ir_condition for integers, and `number` has the ir_order bits for reals.
 */
enum ir_flags {
	IR_FLAGS_DIFFERENCE, /* of `a` - `b`; a logical result is compared with 0 */
	IR_FLAGS_BORROWED,   /* of `a` - `b` - the truth value that is operand `number` */
	IR_FLAGS_SUM,        /* of `a` + `b`, where IR_BELOW means a carry, as on x86 */
	IR_FLAGS_ARM_SUM,    /* the same, where IR_BELOW means no carry */
	IR_FLAGS_REAL,       /* of comparing the reals `a` and `b` */
	IR_FLAGS_FIXED,      /* bit N of `number` answers the ir_condition N */
};

/* From a real, the fraction is dropped, and a value out of range is unspecified. */
enum ir_conversion {
	IR_SIGNED_TO_REAL,
	IR_UNSIGNED_TO_REAL,
	IR_REAL_TO_SIGNED,
	IR_REAL_TO_UNSIGNED,
	IR_REAL_TO_REAL,
};

enum ir_math {
	/* Of a real */
	IR_NEGATE,
	IR_ABSOLUTE,
	IR_SQUARE_ROOT,
	IR_FLOOR,
	IR_CEILING,
	IR_TRUNCATE,
	IR_ROUND_TO_EVEN,
	IR_ROUND_AWAY,
	/* Of two reals; the first four are unspecified for a NaN and for zeros of both signs */
	IR_MINIMUM,
	IR_MAXIMUM,
	IR_MINIMUM_NUMBER, /* as fmin, which takes the other in the place of a NaN */
	IR_MAXIMUM_NUMBER,
	IR_REAL_REMAINDER, /* as fmod */
	IR_COPY_SIGN,
	/* Of an integer */
	IR_LEADING_ZEROS,
	IR_TRAILING_ZEROS,
	IR_COUNT_ONES,
	IR_REVERSE_BYTES,
	IR_REVERSE_BITS,
	/* Calls of the C library, which only the analysis knows. The last two are of two reals. */
	IR_SINE,
	IR_COSINE,
	IR_TANGENT,
	IR_ARC_SINE,
	IR_ARC_COSINE,
	IR_ARC_TANGENT,
	IR_HYPERBOLIC_SINE,
	IR_HYPERBOLIC_COSINE,
	IR_HYPERBOLIC_TANGENT,
	IR_EXPONENTIAL,
	IR_LOGARITHM,
	IR_DECIMAL_LOGARITHM,
	IR_POWER,
	IR_ANGLE, /* as atan2 */
};

/* The position of an operation in its function, which stands for its value. */
typedef uint32_t ir_ref;

struct ir_op {
	uint8_t code; /* an ir_code */
	uint8_t size; /* of the value; for IR_SET and IR_STORE, of what they write */
	uint8_t detail;
	uint32_t site; /* its instruction's offset in the body; in copied code, that of the call */
	ir_ref a;      /* IR_NONE where there is no such operand */
	ir_ref b;
	uint64_t number;
};

static inline uint64_t ir_mask(unsigned size)
{
	return size >= 8 ? UINT64_MAX : ((uint64_t)1 << 8 * size) - 1;
}
