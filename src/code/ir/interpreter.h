/* Runs lifted operations, to see what a function computes. Tests compare it with an emulator. */
#pragma once

#include "code/cpu/lift.h"

/* What is known of a byte. */
enum byte_mark {
	BYTE_KNOWN,
	BYTE_UNSPECIFIED, /* from IR_UNKNOWN, or from what ir_evaluate leaves open */
	BYTE_FLOAT_NAN,   /* part of a computed NaN, whose sign and payload are open */
	BYTE_DOUBLE_NAN,
};

struct cell {
	uint8_t bytes[IR_REGISTER_SIZE];
	uint8_t marks[IR_REGISTER_SIZE];
};

enum interpreter_end {
	INTERPRETER_RETURNED,    /* `result` is the operand of the IR_RETURN, if it has one */
	INTERPRETER_LEFT,        /* by IR_JUMP_TO or IR_CALL; `result` is the target */
	INTERPRETER_TRAPPED,     /* by IR_TRAP */
	INTERPRETER_FAULTED,     /* an access lies outside the memory */
	INTERPRETER_UNSPECIFIED, /* by IR_EFFECT, or a branch or address depends on an open value */
	INTERPRETER_ENDLESS,     /* or memory ran out */
};

/* The caller fills in the first group, and owns what it points to. */
struct interpreter {
	struct cell *registers; /* as many as the lifted code has */
	uint8_t *memory;        /* from address 0 */
	uint8_t *memory_marks;
	size_t memory_size;
	size_t step_limit;           /* in operations */
	const struct binary *binary; /* if not NULL, loads past the memory read its data */
	/*
	 * Stands in for each IR_CALL, and finds its operands in `values`. If it is NULL or gives
	 * false, the run ends there.
	 */
	bool (*call)(struct interpreter *in, const struct lifted *lifted, const struct ir_op *op,
	             struct cell *ret);
	void *context;
	bool threw; /* the answer to IR_THREW */

	VECTOR(struct cell) values; /* of each operation */
	const struct ir_op *last;   /* where the run ended */
	struct cell result;
	size_t written_start; /* a range that holds all stores of the run */
	size_t written_end;
};

/* `lifted` must have passed lifted_verify. */
enum interpreter_end interpreter_run(struct interpreter *in, const struct lifted *lifted);
void interpreter_deinit(struct interpreter *in);

/* A number is also a value of flags: bit N answers the ir_condition N. */
struct cell cell_of(uint64_t number);
uint64_t cell_number(const struct cell *cell, unsigned size);
bool cell_is_known(const struct cell *cell, unsigned size);
/* What IR_TEST gives. */
bool cell_test(const struct cell *flags, enum ir_condition condition, unsigned orders);

/* Whether `actual` is one of the values that the marked bytes allow. */
bool bytes_allow(const uint8_t *bytes, const uint8_t *marks, const uint8_t *actual, size_t size);
