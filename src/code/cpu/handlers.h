/* What native.c, which follows branches, shares with handlers.c, which follows exceptions. */
#pragma once

#include "binary/unwind/unwind.h"
#include "code/cpu/native.h"

/* A step of unwinding that some call leads to. */
struct handler {
	uint32_t step;
	uint32_t site; /* of the first such call */
};

/* Zeroed is ready. The tables are read at the body's first call. */
struct handlers {
	bool is_read;
	struct unwind_map map;
	uint32_t *labels; /* 1 + the label of each step; 0 while nothing leads to it */
	VECTOR(struct handler) waiting;
};

enum walk_kind {
	WALK_FUNCTION,
	WALK_COPY,     /* of a callee */
	WALK_CLEAN_UP, /* these two are funclets of MSVC */
	WALK_CATCH,
};

/* What the walks of one function share. */
struct walk_function {
	uint64_t start;
	size_t table_work; /* rows of exception tables, and bytes of funclets */
};

/* One body being lifted. */
struct native_walk {
	enum walk_kind kind;
	struct walk_function *function;
	struct lift_body body;
	size_t marks;           /* where its marks start */
	size_t work;            /* where its offsets that wait to be lifted start */
	unsigned depth;         /* of copies */
	unsigned funclet_depth; /* of funclets within funclets */
	uint32_t return_label;  /* IR_NONE where its return is the function's */
	/*
	 * The label for an exception that leaves the body, IR_NONE until one does. NULL where it
	 * leaves the function too.
	 */
	uint32_t *escape;
	ir_ref frame; /* in a funclet, the frame that it was given; else IR_NONE */
	struct handlers handlers;
};

void walk_body(struct emitter *e, struct native_walk *walk);
/* The label of an instruction, which is thereby lifted. IR_NONE outside the body. */
uint32_t walk_label(struct native *n, uint64_t address);

/* Copied code keeps the site of its call. */
static inline void walk_set_site(struct native *n, uint64_t address)
{
	if (!n->walk->depth)
		n->e.site = (uint32_t)(address - n->walk->function->start);
}

/* For `next`, where the body's own handlers do not apply, as in a tail call. */
#define HANDLERS_NO_RETURN_ADDRESS 0

/* After an IR_CALL that returns to `next`: branches to its handler, if it has one. */
void handlers_follow_call(struct native *n, uint64_t next);
/* Lifts a copy that stands in for such a call. */
void handlers_walk_copy(struct native *n, struct native_walk *copy, uint64_t next);
/* Lifts a handler that a call leads to. False if none is left. */
bool handlers_lift_next(struct native *n);
void handlers_deinit(struct handlers *handlers);
