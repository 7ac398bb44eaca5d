/*
 * Where an exception goes from each call of a function, whichever table says so. Itanium tables
 * (ELF, Mach-O) lead to a landing pad, which is the function's own code. Those of MSVC for x64 lead
 * to a chain of steps that the runtime takes, most of them by calling a funclet: a piece of the
 * function that lies apart from it and is given the address of its frame.
 */
#pragma once

#include "base/vector.h"
#include "binary/binary.h"

#define UNWIND_NONE UINT32_MAX

enum unwind_kind {
	UNWIND_NOTHING, /* no range or step leads to one of these */
	UNWIND_PAD,
	UNWIND_CLEAN_UP,        /* calls a funclet */
	UNWIND_DESTROY,         /* calls a destructor with the address of `object` */
	UNWIND_DESTROY_POINTED, /* the same with the pointer that `object` holds */
	UNWIND_CATCH, /* stores the exception in `object`, unless that is 0, and calls a funclet */
};

struct unwind_step {
	enum unwind_kind kind;
	uint64_t address; /* of the code, without a Thumb bit */
	uint32_t object;  /* an offset in the frame */
	/* The step after this one; for a catch, after an exception that leaves its funclet. */
	uint32_t next;
	uint32_t other_catch; /* the next clause of the same `try` */
	/* A catch's funclet returns a position among these or, if there are none, an address. */
	unsigned continuation_count;
	uint64_t continuations[2];
};

/* It runs up to the next one, and gives its value to the calls whose last byte lies in it. */
struct unwind_range {
	uint64_t start;
	uint32_t value;
};

/* Sorted. */
typedef VECTOR(struct unwind_range) unwind_ranges;

/* Zeroed is empty. */
struct unwind_map {
	unwind_ranges ranges; /* of the first step, or UNWIND_NONE */
	unwind_ranges pushed; /* of the bytes of arguments that are popped before a pad runs */
	VECTOR(struct unwind_step) steps;
	/* MSVC's frame lies `frame_offset` below this register, in the CPU's own numbering. */
	unsigned frame_register;
	unsigned frame_offset;
	size_t rows_read; /* a measure of the work, also for a table that was given up */
	bool is_cut;      /* past LIMIT_HANDLER_ROWS, or memory ran out */
};

/*
 * Fills an empty map for the function or catch funclet at `va`. It has no ranges if there is no
 * handler, or if the tables make no sense. Safe under threads.
 */
void unwind_map_read(struct unwind_map *map, const struct binary *binary, uint64_t va);
void unwind_map_deinit(struct unwind_map *map);

/* The first step for the call that ends before `next`, or UNWIND_NONE. */
uint32_t unwind_map_find(const struct unwind_map *map, uint64_t next);
uint32_t unwind_map_pushed(const struct unwind_map *map, uint64_t next);

/* False where handlers are found in other ways: 32-bit Windows and iOS, and Windows on ARM. */
bool unwind_is_readable(const struct binary *binary);
