/*
 * An attempt is one piece of work that succeeds or fails as a whole, such as the answer to one
 * request of a mount. The threads of a parallel_for take part in their caller's. Memory that runs
 * out spoils the attempt that needed it and no other. A thread that begins none has one for life.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct attempt {
	uint64_t number; /* later attempts have higher ones */
	_Atomic uint64_t memory_failures;
};

/* What a thread hands to the threads that help it. */
struct attempt_context {
	struct attempt *attempt;
	const struct lazy_slot *building; /* the innermost index that it is building, or NULL */
};

/* This thread's context. The caller may change it. */
struct attempt_context *attempt_context(void);
/* Ends this thread's attempt and begins another. */
void attempt_begin(void);
/* Whether an allocation has failed since this thread's attempt began. */
bool attempt_lacked_memory(void);
/* The number that the next attempt will get. */
uint64_t attempt_next_number(void);
