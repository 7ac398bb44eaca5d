/* Calling conventions: where a function finds its arguments and leaves its result. */
#pragma once

#include "binary/binary.h"

enum {
	ARM64_RESULT_ADDRESS = 8 /* the register */
};

enum abi_family {
	ABI_ARM64,
	ABI_ARM, /* reals travel in integer registers */
	ABI_SYSTEM_V,
	ABI_WINDOWS_64,
	ABI_X86,
	ABI_WASM,
};

struct abi {
	enum abi_family family;
	bool is_apple;
	bool is_microsoft;
	bool copies_all_structs; /* old WebAssembly: even a struct of one number goes by address */
	unsigned word;           /* the size of a pointer */
	unsigned stack_register;
	unsigned stack_start; /* of the arguments: the return address may lie below */
	unsigned integer_count;
	uint8_t integers[8];
	unsigned real_count;
	unsigned first_real;
	unsigned integer_results[2];
	unsigned real_result;
	unsigned pic_register; /* holds the GOT's address in a call through the PLT; or UINT_MAX */
	bool pushes_return;
	unsigned integer_register_count; /* those below it hold one word */
	uint64_t clobbered;              /* a bit for each register that a call leaves undefined */
};

struct abi abi_of(const struct binary *binary);

/* What a convention needs to know of a type. */
struct abi_shape {
	uint32_t size; /* 0 for `void` */
	uint32_t alignment;
	bool is_struct;
	uint8_t scalar_count;  /* 1 for a number or a pointer */
	uint8_t real_size;     /* of each, if all its scalars are reals of one size; else 0 */
	uint8_t integer_words; /* bit N: bytes 8N to 8N + 7 hold more than reals */
};

static inline struct abi_shape abi_integer(unsigned size)
{
	return (struct abi_shape){ size, size, false, 1, 0, 1 };
}

static inline struct abi_shape abi_real(unsigned size)
{
	return (struct abi_shape){ size, size, false, 1, (uint8_t)size, 0 };
}

enum abi_home {
	ABI_REGISTER, /* `at` is its number */
	ABI_STACK,    /* `at` is the offset from the stack pointer on entry */
	ABI_OPERAND,  /* WebAssembly: `at` is the position among the arguments, or 0 for the result
	               */
};

struct abi_part {
	enum abi_home home;
	uint32_t at;
	uint32_t size;
	bool is_widened; /* a float that the x87 stack holds as a double */
};

/* The parts hold the value's bytes in order, or its address. */
struct abi_place {
	bool is_address;
	unsigned count;
	struct abi_part parts[5];
};

/* Zeroed is the start. The result comes first, then each argument in order. */
struct abi_cursor {
	unsigned integers;
	unsigned reals;
	uint32_t stack;
	uint32_t popped; /* bytes that the callee takes off the stack */
};

void abi_result(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                struct abi_place *place);
/* Fills in a place that is empty. Use abi_argument(). */
void abi_place_argument(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                        struct abi_place *place);

/* Only its first `count` parts are written. Most arguments are an integer in a register. */
static inline void abi_argument(const struct abi *abi, struct abi_cursor *cursor,
                                struct abi_shape shape, struct abi_place *ret)
{
	bool is_integer =
		!shape.is_struct && !shape.real_size && shape.size && shape.size <= abi->word;

	ret->is_address = false;
	ret->count = 1;
	if (is_integer && abi->family == ABI_WASM) {
		ret->parts[0] =
			(struct abi_part){ ABI_OPERAND, cursor->integers++, shape.size, false };
	} else if (is_integer && cursor->integers < abi->integer_count) {
		ret->parts[0] = (struct abi_part){ ABI_REGISTER, abi->integers[cursor->integers++],
			                           shape.size, false };
	} else {
		ret->count = 0;
		abi_place_argument(abi, cursor, shape, ret);
	}
}

/* The argument at `position` of a function that takes only words up to there. */
static inline struct abi_part abi_word_at(const struct abi *abi, unsigned position)
{
	if (abi->family == ABI_WASM)
		return (struct abi_part){ ABI_OPERAND, position, abi->word, false };
	if (position < abi->integer_count)
		return (struct abi_part){ ABI_REGISTER, abi->integers[position], abi->word, false };
	return (struct abi_part){ ABI_STACK,
		                  abi->stack_start + (position - abi->integer_count) * abi->word,
		                  abi->word, false };
}
