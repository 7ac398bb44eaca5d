/*
 * The direct calls of a thunk, read off its lifted operations. Every thunk is read at first use,
 * and the analysis itself asks for the result, so this does without it.
 */
#pragma once

#include "code/cpu/lift.h"

struct thunk_call {
	uint64_t target; /* a code pointer with any Thumb bit, or a WebAssembly function index */
	uint32_t site;
	ir_ref op;
};

/* Zeroed is ready. */
struct thunk_code {
	struct lifted lifted;
	VECTOR(struct thunk_call) calls; /* in the order of their sites */
};

void thunk_code_read(struct thunk_code *code, const struct binary *binary, struct lift_body body);
void thunk_code_deinit(struct thunk_code *code);
