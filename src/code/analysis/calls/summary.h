/* What a function's own code shows, before anything is known of its callers or callees. */
#pragma once

#include "code/cpu/lift.h"
#include "game/functions/function.h"

/* Bytes of a function that are looked at to judge it, and that are copied. */
#define SUMMARY_BODY_LIMIT 4096

struct summary {
	uint8_t treatment; /* an enum lift_treatment */
	uint16_t popped;   /* bytes of arguments that it takes off the stack */

	/* These only matter to bodies. */
	bool can_be_copied;  /* whatever its treatment */
	bool is_tiny;        /* it only moves a value, or passes its arguments on */
	bool could_be_check; /* it is as short and plain as a cast or a check of bounds */
	bool sets_element;
	bool may_be_math;
	bool gives_nothing; /* or only a constant; known in WebAssembly */
};

/* The answer is kept. */
struct summary summary_of(const struct game *game, struct function function);
