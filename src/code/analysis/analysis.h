/*
 * The analysis of one function, from lifted operations to a routine (routine.h).
 *
 * It is one walk over the blocks in order, which does everything at once, because each part needs
 * the others: only the type of an object tells which method a vtable slot is, only that method's
 * signature tells which registers are its arguments, and its result is the next object.
 *
 *   blocks.c    cuts the operations into blocks and orders them
 *   walk.c      runs each block, and again if a guess about a loop was wrong
 *   state.c     what registers and the frame hold; merges.c the phis where paths meet
 *   predicates.c  ARM's conditional instructions
 *   simplify.c  arithmetic and conditions; bytes.c takes values apart and joins them
 *   facts.c     what is known of a value, also along one edge
 *   places.c    what an address means; memory.c loads and stores; metadata.c reads the runtime
 *   calls/      what a call is, and its arguments; calls.c there names the parts
 *   switches.c  jump tables
 *   verify.c    checks the result, in builds for fuzzing
 *   plain.c     the reading that gives calls and slots no meaning
 */
#pragma once

#include "code/analysis/routine.h"
#include "code/cpu/abi.h"
#include "game/functions/function.h"

enum analysis_depth {
	/* Every path is kept, and only the arguments that can be addresses are looked up. */
	ANALYSE_REFERENCES,
	/* All values are followed, and the paths that initialise a method or a class are left out.
	 */
	ANALYSE_BODY,
	/* As for references, but with no knowledge of the runtime: it is how that is found. */
	ANALYSE_SAMPLE,
	/* The same, and nothing is known of any callee. */
	ANALYSE_ALONE,
};

struct analysis_subject {
	struct function function;
	const struct managed_method *method; /* may be NULL */
	bool has_boxed_this;                 /* the function is a struct's adjustor thunk */
	size_t size_limit;                   /* bytes that are read; 0 for all */
	/*
	 * The code is read as it stands: no callee is copied in or understood, and none writes
	 * memory; a slot is loaded like any word; `marks` is filled in. Of callees, the depth only
	 * tells which never return. With ANALYSE_ALONE neither they nor thunks are looked up.
	 */
	bool is_plain;
};

/* Working memory for one thread. NULL when memory runs out. */
struct analysis *analysis_acquire(const struct game *game);
/* Accepts NULL. */
void analysis_release(struct analysis *analysis);

/* Valid until the next use of `analysis`. A function without code gives no blocks. */
const struct routine *analysis_run(struct analysis *analysis, struct analysis_subject subject,
                                   enum analysis_depth depth);

/* What the address `node` + `offset` means in the routine that was analysed last, along an edge or
 * NONE. */
struct memory_place analysis_place_of(struct analysis *analysis, ir_ref node, int64_t offset,
                                      uint32_t edge);

/* Some bytes of a node of the routine that was analysed last. It may add nodes and lists. */
ir_ref analysis_slice(struct analysis *analysis, ir_ref node, uint32_t offset, uint32_t size);
ir_ref analysis_join(struct analysis *analysis, ir_ref low, ir_ref high);
/* What the address `node` means with all that is known at the end of a block. */
struct memory_place analysis_place_in(struct analysis *analysis, ir_ref node, uint32_t block);
ir_ref analysis_sum(struct analysis *analysis, ir_ref one, ir_ref other);
/* Whether an object is known to be null with this `knowledge` of a block or an edge. */
bool analysis_is_null(const struct analysis *analysis, ir_ref node, uint32_t knowledge);
/* False if that has spent the budget. */
bool analysis_is_within_budget(const struct analysis *analysis);
/* Whether both are one value. Constants are made anew at each use. */
bool analysis_is_same(const struct analysis *analysis, ir_ref one, ir_ref other);
/* Whether it is 0 or 1. */
bool analysis_is_truth(const struct analysis *analysis, ir_ref node);

/* After a plain reading: a call's arguments in turn, and bytes of the frame as it finds them. */
ir_ref analysis_next_argument(struct analysis *analysis, const struct call *call,
                              struct abi_cursor *cursor, struct abi_shape shape);
ir_ref analysis_frame_at_call(struct analysis *analysis, const struct call *call, int64_t offset,
                              uint32_t size);

/* Before version 27: the rows of usagePairs in the list that this argument names, if any. */
struct range analysis_usage_list(const struct routine *routine, const struct node *argument);

/* The fact of `size` bytes at `offset` within a value of this type. */
struct fact fact_inside(const struct game *game, const struct managed_type *type, uint64_t offset,
                        uint32_t size);
/* The outermost type that starts there, or NULL. */
const struct managed_type *place_type(const struct game *game, const struct memory_place *place);

/* Whether a method's code surely makes no use of an argument; `this` is at position 0. */
bool analysis_ignores_argument(const struct game *game, uint32_t method, uint32_t position);

/* Whether it is the struct with which List, Dictionary or their like are enumerated. */
bool type_is_collection_enumerator(const struct game *game, const struct managed_type *type);

/* A method's own code, and that of a generic instance. Behind a thunk, they are its body. */
struct analysis_subject analysis_subject_of_method(const struct game *game, uint32_t method);
struct analysis_subject analysis_subject_of_instance(const struct game *game, uint32_t instance);
