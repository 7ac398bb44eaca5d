/*
 * The calls and stores of a small function in the order of one path, from a plain reading by the
 * analysis. It is for code that IL2CPP writes by rote, where every argument is a constant:
 * attribute generators and interop stubs. It adds what the analysis leaves alone: the heap.
 */
#pragma once

#include "base/hash.h"
#include "base/limits.h"
#include "code/analysis/analysis.h"

/* What a value's offset is added to. */
enum replay_base {
	REPLAY_NUMBER,
	REPLAY_UNKNOWN,
	REPLAY_STACK,
	REPLAY_PARAMETER, /* plus its position, with `this` first */
	/* Plus a position in `nodes` */
	REPLAY_NODE = REPLAY_PARAMETER + LIMIT_MANAGED_PARAMETERS + 2,
};

struct replay_value {
	uint32_t base;
	uint64_t offset;
};

/* The result of a call, or a word that was in memory before the function ran. */
struct replay_node {
	uint32_t call; /* a position in `calls`, or NONE */
	struct replay_value address;
};

/* One outside the frame. */
struct replay_store {
	struct replay_value address;
	struct replay_value value;
	unsigned width;
};

struct replay_call {
	struct replay_value callee; /* a number is a code pointer, or a WebAssembly index */
	uint32_t store_count;       /* made before it */
	const struct call *source;
};

enum replay_route {
	REPLAY_TO_RETURN,  /* the first path that returns, falling through where it can */
	REPLAY_TO_BRANCH,  /* up to the first branch */
	REPLAY_ALL_BLOCKS, /* no path: a value that depends on one is unknown */
};

/* Zeroed is ready. One serves many functions of a game, on one thread. */
struct replay {
	const struct game *game;
	VECTOR(struct replay_call) calls;
	VECTOR(struct replay_store) stores;
	VECTOR(struct replay_node) nodes;
	size_t size_limit; /* optional: bytes of code, for a caller that needs only short functions
	                    */
	size_t size;       /* bytes of code that were read */
	uint64_t pic_base;
	bool has_returned; /* the path reached the function's end */

	struct analysis *analysis; /* from here on, private */
	const struct routine *routine;
	VECTOR(uint32_t) arrivals; /* of each block: which of its entries the path took, or NONE */
	/* Of a call's node, its row in `nodes`; of a load's, the number of stores before it. */
	VECTOR(uint32_t) moments;
	struct map loads;
	size_t work_left;
};

/*
 * `method` may be NULL; it tells where the parameters are. False if there is no code, or this build
 * cannot lift it.
 */
bool replay_run(struct replay *replay, const struct game *game, struct function function,
                const struct managed_method *method, enum replay_route route);
void replay_deinit(struct replay *replay);

static inline struct replay_value replay_number(uint64_t number)
{
	return (struct replay_value){ REPLAY_NUMBER, number };
}

static inline struct replay_value replay_offset(struct replay_value value, uint64_t distance)
{
	return (struct replay_value){ value.base, value.offset + distance };
}

#define REPLAY_NOT_KNOWN ((struct replay_value){ REPLAY_UNKNOWN, 0 })

/* The 1 to 8 bytes at `address`, outside the frame, after the first `store_count` stores. */
struct replay_value replay_read(struct replay *replay, size_t store_count,
                                struct replay_value address, unsigned width);
/* The same as a call finds them, in the frame too. */
struct replay_value replay_read_at_call(struct replay *replay, const struct replay_call *call,
                                        struct replay_value address, unsigned width);
/* Each is NULL unless the value is exactly that. */
const struct replay_call *replay_result_of(const struct replay *replay, struct replay_value value);
const struct replay_value *replay_loaded_from(const struct replay *replay,
                                              struct replay_value value);

/* Takes a call's arguments in order. A zeroed cursor is at the first. */
struct replay_value replay_argument(struct replay *replay, const struct replay_call *call,
                                    struct abi_cursor *cursor, unsigned width, bool is_real);
/* Of a call whose arguments up to `position` are all pointers. */
struct replay_value replay_pointer_argument(struct replay *replay, const struct replay_call *call,
                                            unsigned position);

/* For replay.c: 1 to 8 bytes of a node. A part of a symbol counts as it if it comes first. */
struct replay_value replay_value_of(struct replay *replay, ir_ref node, uint64_t offset,
                                    unsigned width);
