/* Private to the tracer: what the instructions of each CPU are turned into. */
#pragma once

#include "code/disassembler.h"
#include "code/trace/trace.h"

enum {
	MACHINE_REGISTER_COUNT = 33,
	MACHINE_NO_REGISTER = MACHINE_REGISTER_COUNT - 1,
	MACHINE_VECTOR_SIZE = 16,
	/* Far from zero, so that the frame's offsets do not wrap. */
	MACHINE_STACK_START = 1 << 30,
};

/* A calling convention. Registers have the numbers that instructions give them. */
struct convention {
	unsigned stack_pointer;
	unsigned integer_count;
	uint8_t integers[8];
	unsigned real_count;
	uint32_t caller_saved;
	uint32_t saved_vectors[2]; /* the first, and one past the last, that a call keeps */
	unsigned home_size;        /* Windows x64: the arguments on the stack come after this */
	bool pushes_return;
};

struct machine {
	struct trace *trace;
	const struct binary *binary;
	const struct convention *convention;
	struct disassembler disassembler;
	uint64_t site;
	uint64_t next;    /* the address of the instruction to run after this one */
	bool is_doubtful; /* this one may not run, so what it writes is unknown */
	bool has_stopped;
	struct trace_value registers[MACHINE_REGISTER_COUNT];
};

enum machine_operation {
	MACHINE_ADD,
	MACHINE_SUBTRACT,
	MACHINE_AND,
	MACHINE_OR,
	MACHINE_XOR,
};

const struct convention *convention_of(const struct binary *binary);

/* Each decodes and runs the instruction that `code` starts with. */
void machine_step_arm64(struct machine *machine, struct span code);
void machine_step_arm(struct machine *machine, struct span code);
void machine_step_x86(struct machine *machine, struct span code);
void machine_run_wasm(struct machine *machine);

/* False, with the machine stopped, when the work allowed is spent. */
bool machine_spend(struct machine *machine);

struct trace_value machine_compute(enum machine_operation operation, struct trace_value left,
                                   struct trace_value right);
/* The bits of a float or a double. */
struct trace_value machine_real(double real, unsigned width);
/* Keeps the low `width` bytes of a number. */
struct trace_value machine_narrow(struct trace_value value, unsigned width);
void machine_set(struct machine *machine, unsigned reg, struct trace_value value, unsigned width);
struct trace_value machine_load(struct machine *machine, struct trace_value address,
                                unsigned width);
void machine_store(struct machine *machine, struct trace_value address, struct trace_value value,
                   unsigned width);
void machine_copy(struct machine *machine, struct trace_value to, struct trace_value from,
                  unsigned size);

static inline struct trace_value machine_vector(unsigned reg)
{
	return (struct trace_value){ TRACE_VECTORS, (uint64_t)reg * MACHINE_VECTOR_SIZE };
}

/* Whether this path takes the conditional branch that it has come to. */
bool machine_branches(struct machine *machine);
/* Out of the function, it is a tail call. */
void machine_jump(struct machine *machine, struct trace_value target);
void machine_call(struct machine *machine, struct trace_value callee);
void machine_return(struct machine *machine);
/* Records a call whose `callee`, `stack` and `registers` are filled in, and gives its result. */
struct trace_value machine_record_call(struct machine *machine, struct trace_call call);
