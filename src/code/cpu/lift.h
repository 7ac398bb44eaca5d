/*
 * Lifting turns one function's machine code into the operations of code/ir/operation.h. This folder
 * is the one place that knows each CPU: a sub-folder gives each instruction its meaning, native.c
 * follows the branches of native code, and emit.h has what the lifters write operations with.
 *
 * The result is a flat list that starts at its first operation. An operand is an earlier operation
 * that has run on every path to its use; all other state goes through registers and memory.
 */
#pragma once

#include "base/vector.h"
#include "binary/binary.h"
#include "code/ir/operation.h"

struct lift_body {
	uint64_t start; /* its address; in WebAssembly, its offset in the module */
	struct span
		bytes;  /* may run on into padding; in WebAssembly, from the local declarations */
	uint32_t index; /* of a WebAssembly function */
	bool thumb;
};

enum lift_treatment {
	LIFT_CALL,
	LIFT_CALL_FOR_GOOD, /* the callee never returns */
	LIFT_COPY,          /* the callee's code stands in for the call */
};

/* What the caller knows of the rest of the binary. */
struct lift_advice {
	/*
	 * `target` is a code pointer with any Thumb bit, or a WebAssembly function index. `ret` is
	 * filled in for LIFT_COPY.
	 */
	enum lift_treatment (*treat_call)(void *context, uint64_t target, struct lift_body *ret);
	void *context;
};

enum {
	/* Copies within copies. A call that lies deeper stays a call. */
	LIFT_COPY_DEPTH = 5,
};

/* Native code that the function's own branches reach only through a table. */
struct lift_case {
	uint32_t site;    /* of the IR_JUMP_TO */
	uint64_t address; /* without a Thumb bit */
	uint32_t label;   /* filled in by lifting; IR_NONE if the address lies outside the body */
};

/* Zeroed is ready. One serves many functions without allocating again, on one thread. */
struct lifted {
	VECTOR(struct ir_op) ops;
	VECTOR(uint32_t) labels; /* the position of each in `ops` */
	VECTOR(uint32_t) lists;  /* a list is the position of its count, which its items follow */
	VECTOR(struct lift_case) cases; /* given by the caller */
	uint32_t register_count;
	uint32_t instruction_count;
	uint32_t unknown_count; /* of instructions that gave IR_UNKNOWN or IR_EFFECT */
	bool is_cut;            /* past LIMIT_OPERATIONS, or memory ran out: `ops` is not usable */

	/* Native code */
	size_t reached;        /* the end of the body's furthest instruction or datum */
	VECTOR(uint64_t) data; /* literal pools: an offset in the body << 32 | a size */

	/* Scratch space of the lifters */
	VECTOR(uint32_t) marks;
	VECTOR(uint64_t) work;
	VECTOR(uint32_t) operands;
};

void lifted_deinit(struct lifted *lifted);

/* NULL if this build can lift the binary's code; otherwise why not, as part of a sentence. */
const char *lift_unsupported_reason(const struct binary *binary);

/* Replaces all of `lifted` but its cases. `advice` may be NULL. */
void lift_function(struct lifted *lifted, const struct binary *binary, struct lift_body body,
                   const struct lift_advice *advice);
