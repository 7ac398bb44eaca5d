/*
 * Runs a few instructions in Unicorn and, lifted, in the interpreter, from the same random state.
 * It compares the registers, the conditions, the memory and the address at which they go on. A call
 * ends the run at its target.
 */
#pragma once

#include "base/buffer.h"
#include "code/ir/interpreter.h"

#include <unicorn/unicorn.h>

enum {
	HARNESS_MEMORY_SIZE = 0x24000, /* from address 0, filled with random bytes */
	HARNESS_POINTER = 0x8000,      /* registers that are pointers lie a little above this */
	HARNESS_CODE_PAGE = 0x20000,   /* the one page that is executable, and not writable */
	HARNESS_CODE = HARNESS_CODE_PAGE + 0x800,
	HARNESS_REGISTERS = 72,
};

/* Decides which values a register starts with. */
enum harness_role {
	HARNESS_INTEGER,
	HARNESS_STACK, /* a pointer that is a multiple of 16 */
	HARNESS_VECTOR,
	HARNESS_FLAGS,
};

/* Registers that follow each other in the IR and in Unicorn. A count of 0 ends a table. */
struct harness_registers {
	unsigned first;
	int unicorn; /* 0 if `write_rest` and `read_rest` see to them */
	unsigned count;
	unsigned size;
	enum harness_role role;
};

struct harness;

struct harness_cpu {
	enum binary_cpu cpu;
	unsigned pointer_size;
	bool thumb;
	uc_arch arch;
	uc_mode mode;
	int model; /* 0 for Unicorn's default */
	int pc;    /* Unicorn's number for it */
	const struct harness_registers *registers;

	uint32_t flag_bits; /* of a flags register, those that start at random; the others are 0 */
	/* Bit N answers the ir_condition N. A condition is compared if it or its opposite holds. */
	unsigned (*conditions_of)(uint32_t flags);
	uint8_t orders[IR_NO_PARITY + 1]; /* what each condition asks of reals */

	/* These may be NULL. */
	void (*set_up)(uc_engine *uc);
	void (*write_rest)(struct harness *h); /* from `start` to Unicorn */
	void (*read_rest)(struct harness *h);  /* from Unicorn to `actual` and `actual_next` */
};

enum harness_outcome {
	HARNESS_SAME,
	HARNESS_DIFFERENT, /* or the operations break a rule; `report` says how */
	HARNESS_UNKNOWN,   /* the lifter does not know an instruction; all else is the same */
	HARNESS_UNDECODED, /* the lifter takes the first bytes for no instruction, and Unicorn too
	                    */
	HARNESS_REFUSED,   /* Unicorn raised an exception */
	HARNESS_SKIPPED,   /* no state was found in which the code ends, and stays within the memory
	                    */
	HARNESS_OUTCOME_COUNT
};

struct harness {
	/* For the test to set */
	void (*prepare)(struct harness *h); /* may change `start`, but not its flags */
	void *context;
	unsigned ignored_conditions; /* bit N for the ir_condition N */

	const struct harness_cpu *cpu;
	uc_engine *uc;
	uint64_t seed;
	struct span code;
	struct lifted lifted;
	struct cell start[HARNESS_REGISTERS];
	struct cell expected[HARNESS_REGISTERS]; /* by the interpreter */
	struct cell actual[HARNESS_REGISTERS];   /* by Unicorn; flags as it has them */
	uint64_t expected_next;                  /* a code pointer, with any Thumb bit */
	uint64_t actual_next;                    /* without, unless `read_rest` adds it */
	struct buffer report;
	size_t counts[HARNESS_OUTCOME_COUNT];
	struct harness_inside *inside;
};

struct harness *harness_open(const struct harness_cpu *cpu, uint64_t seed);
void harness_close(struct harness *h);

uint64_t harness_random(struct harness *h);
/* Often small, or at the edge of a size. */
uint64_t harness_random_integer(struct harness *h);
uint64_t harness_random_real(struct harness *h, unsigned size);

/* Lifts the code as a function at HARNESS_CODE, and compares once. */
enum harness_outcome harness_run(struct harness *h, struct span code);
