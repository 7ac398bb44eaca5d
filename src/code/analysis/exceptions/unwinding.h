/*
 * C++ exceptions in a body. IL2CPP wraps every managed exception in one C++ type, and each `catch`
 * and `finally` is a C++ catch of that type. unwinding.c takes the calls of the C++ runtime out,
 * and leaves a HELPER_CATCH whose value is the managed exception. parting.c gives a path that
 * carries an exception its own copy of the code that it shares with others, as that of a `finally`.
 */
#pragma once

#include "code/analysis/routine.h"

struct analysis;
struct call_site;
struct callee;

enum flight {
	FLIGHT_NONE,
	FLIGHT_UNWINDING,
	FLIGHT_MATCHED, /* the code has found that the C++ exception has the type that it catches */
};

enum call_fate {
	FATE_RETURNS, /* also if it was the runtime's bookkeeping, which C# does not show */
	FATE_OPEN,
	FATE_THROWS,
};

/* What holds at one point of a path. */
struct unwinding {
	uint8_t flight;   /* an enum flight */
	uint8_t fate;     /* an enum call_fate, of the last call */
	bool is_catching; /* between __cxa_begin_catch and __cxa_end_catch */
	bool is_tested;   /* a clause has looked at the type of `caught` */
	ir_ref caught; /* the exception, until a clause has taken it or it is thrown again; or 0 */
};

enum {
	/* What is followed like a variable but is none lies in the frame from here on, far from
	 * any. */
	UNWINDING_FRAME_OFFSET = 1 << 29
};

enum frame_stack {
	STACK_OF_EXCEPTIONS,
	STACK_OF_TARGETS,
	STACK_COUNT,
};

struct indexed_stack {
	int64_t offset; /* in the frame, without the index */
	bool is_indexed;
};

/* unwinding.c. All but the first are only for a routine that `has_handlers`. */
void unwinding_start(struct analysis *an);
void unwinding_enter_block(struct analysis *an);
/* False, with nothing done, unless the call is the C++ runtime's or throws what was caught. */
bool unwinding_call(struct analysis *an, struct call_site *site, const struct callee *callee);
/* Whether it disposes of the enumerator of a collection, which does nothing that shows. */
bool unwinding_is_idle_dispose(const struct analysis *an, const struct managed_method *method);
void unwinding_note_call(struct analysis *an, const struct call_site *site);
/* Whether the call at this operation ends its block, because it throws and no handler is near. */
bool unwinding_stops_at(const struct analysis *an, const struct block *block, uint32_t op);
ir_ref unwinding_value(struct analysis *an, const struct ir_op *op);
/* The answer to a comparison with an exception; else IR_NONE. */
ir_ref unwinding_compare(struct analysis *an, enum ir_condition condition, ir_ref a, ir_ref b);
void unwinding_leave_block(struct analysis *an, struct block *block);
struct unwinding unwinding_along(const struct analysis *an, const struct edge *edge);
bool unwinding_is_caught(const struct analysis *an, ir_ref value);

/* stacks.c: for a store to the frame, true if nothing is left to do. `index` may be IR_NONE. */
bool stacks_push(struct analysis *an, int64_t offset, ir_ref index, ir_ref value);
/* For a load from the frame with an index; IR_NONE if it is from neither stack. */
ir_ref stacks_top(struct analysis *an, int64_t offset, uint32_t size);

/* parting.c: true if it has changed the blocks, which must then be walked again. */
bool paths_part(struct analysis *an);

/*
 * cloning.c. `copies` has an entry for each block. Those that are not 0 are copied, with any others
 * that use their operations, and get the numbers of their copies in `unordered`. None lies before
 * `first`. False if that is too much.
 */
bool blocks_clone(struct analysis *an, uint32_t *copies, uint32_t first, uint32_t *last);
