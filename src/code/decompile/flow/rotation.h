/*
 * Compilers move a loop's test to its end, and leave a copy of it before the loop as a guard.
 * rotation.c makes one test of the two again, and bounds.c decides whether they are the same.
 */
#pragma once

#include "code/decompile/flow/liveness.h"
#include "code/decompile/syntax/numbers.h"

/* A test under which a loop goes on, as it would read at the loop's head. */
struct bound {
	struct syntax *test;
	/* The variable that it compares, if each round steps that once by a constant. */
	struct variable *counter;
	int64_t stride;
	bool is_shifted; /* the code tests the counter before it steps, and `test` after */
	bool is_fixed;   /* the loop changes nothing else that it reads */
};

/*
 * `first` is the bound's test as it is before the first round. If the guard says the same, or
 * without a guard if it always holds, this gives the test as the source had it; else NULL.
 */
struct syntax *bound_match(struct workshop *shop, const struct bound *bound,
                           const struct syntax *first, const struct syntax *guard);
