/*
 * The functions of C's mathematical library. IL2CPP calls them in the place of Math and Mathf. An
 * import has a name; one that is linked in has none, so it is run on a few numbers.
 */
#pragma once

#include "code/ir/operation.h"
#include "game/functions/function.h"

enum math_form {
	MATH_NONE,
	MATH_OF_ONE,
	MATH_OF_TWO,
	MATH_POWER_OF_TWO, /* exp2 */
	MATH_SPLIT,        /* modf: (real, address of its whole part) gives the fraction */
	MATH_SINE_COSINE,  /* sincos: (real, address of the sine, address of the cosine) */
};

struct math_function {
	uint8_t form; /* an enum math_form */
	uint8_t what; /* an enum ir_math */
	uint8_t size; /* of its reals */
};

struct math_function math_function_named(struct span name);
struct math_function math_function_by_trial(const struct game *game, struct function function);
