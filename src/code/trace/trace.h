/*
 * Runs a small function along one path, with symbols for what it cannot know, and records its calls
 * and stores. It is for code that IL2CPP writes by rote, where every argument is a constant:
 * attribute generators and interop stubs. Unlike code/scan/scan.h it follows memory and floats.
 */
#pragma once

#include "base/hash.h"
#include "code/functions/body.h"

enum {
	TRACE_ARGUMENT_COUNT = 16,
	TRACE_STORE_LIMIT = 1 << 16,
	TRACE_BRANCH_LIMIT = 1024,
};

/* What a value's offset is added to. */
enum trace_base {
	TRACE_NUMBER,
	TRACE_UNKNOWN,
	TRACE_STACK,
	TRACE_VECTORS,   /* the vector registers, and WebAssembly's globals, are kept as memory */
	TRACE_PARAMETER, /* plus its position */
	TRACE_NODE = TRACE_PARAMETER + TRACE_ARGUMENT_COUNT, /* plus a position in `nodes` */
};

struct trace_value {
	uint32_t base;
	uint64_t offset;
};

/* The result of a call, or a word that was in memory before the function ran. */
struct trace_node {
	uint32_t call; /* a position in `calls`, or NONE */
	struct trace_value address;
};

struct trace_store {
	struct trace_value address;
	struct trace_value value;
	unsigned width;
};

struct trace_call {
	struct trace_value callee; /* a number is as the value of a SCAN_CALL */
	uint32_t store_count;      /* made before it */
	struct trace_value stack;  /* above the return address */
	struct trace_value registers[TRACE_ARGUMENT_COUNT];
};

/* Zeroed is ready. One serves many functions, on one thread. */
struct trace {
	const struct game *game;
	VECTOR(struct trace_call) calls;
	VECTOR(struct trace_store) stores;
	VECTOR(struct trace_node) nodes;
	struct trace_call entry; /* the function's own parameters, as the arguments of a call */
	size_t work_limit; /* optional: for a caller that runs many functions, and needs only short
	                      ones */
	bool has_returned; /* the path reached the function's end */

	struct lift_body body; /* from here on, private */
	struct map loads;
	size_t work_left;
	unsigned branch_limit;
	unsigned branch_count;
	bool is_taken[TRACE_BRANCH_LIMIT];
};

/*
 * Takes the path that falls through every branch, and stops before branch number `branch_limit`.
 * False if there is no code, or this build cannot decode it.
 */
bool trace_first(struct trace *trace, const struct game *game, struct function function,
                 unsigned branch_limit);
/* Takes another path. False when all were tried, or the work allowed for one function is spent. */
bool trace_next(struct trace *trace);
void trace_deinit(struct trace *trace);

static inline struct trace_value trace_number(uint64_t number)
{
	return (struct trace_value){ TRACE_NUMBER, number };
}

static inline struct trace_value trace_offset(struct trace_value value, uint64_t distance)
{
	return (struct trace_value){ value.base, value.offset + distance };
}

#define TRACE_NOT_KNOWN ((struct trace_value){ TRACE_UNKNOWN, 0 })

/* The 1 to 8 bytes at `address` after the first `store_count` stores. */
struct trace_value trace_read(struct trace *trace, size_t store_count, struct trace_value address,
                              unsigned width);
/* Each is NULL unless the value is exactly that. */
const struct trace_call *trace_result_of(const struct trace *trace, struct trace_value value);
const struct trace_value *trace_loaded_from(const struct trace *trace, struct trace_value value);

/* Takes a call's arguments in order, by the platform's convention. Zeroed is the first. */
struct trace_cursor {
	unsigned integers;
	unsigned reals;
	uint64_t stack;
};

struct trace_value trace_argument(struct trace *trace, const struct trace_call *call,
                                  struct trace_cursor *cursor, unsigned width, bool is_real);
/* Of a call whose arguments up to `position` are all pointers. */
struct trace_value trace_pointer_argument(struct trace *trace, const struct trace_call *call,
                                          unsigned position);
