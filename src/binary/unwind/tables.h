/* What the readers of each kind of table share. They are false for a table that makes no sense. */
#pragma once

#include "binary/unwind/unwind.h"

/* Counts rows that are about to be read. False past the limit. */
bool unwind_spend(struct unwind_map *map, uint64_t rows);
/* Replaces a range with the same start. False for one that starts before the last. */
bool unwind_add_range(struct unwind_map *map, unwind_ranges *ranges, uint64_t start,
                      uint32_t value);
bool unwind_add_step(struct unwind_map *map, struct unwind_step step);

bool itanium_read(struct unwind_map *map, const struct binary *binary, uint64_t va);
/* Fills in `pushed`, for x86 code. */
bool frame_program_read(struct unwind_map *map, struct span program, uint64_t start);
bool msvc_read(struct unwind_map *map, const struct binary *binary, uint64_t va);

/* MSVC numbers the states of a function from 0, and each is the step at that position. */
struct msvc_function {
	const struct binary *binary;
	struct unwind_map *map;
	uint64_t start; /* an RVA, like `end` */
	uint64_t end;
	size_t state_count;
};

/* The tables of __CxxFrameHandler3, and the compressed ones of __CxxFrameHandler4. */
bool msvc_plain_read(struct msvc_function *function, struct span info);
bool msvc_compressed_read(struct msvc_function *function, struct span info);

static inline struct span msvc_bytes(const struct msvc_function *function, uint64_t rva)
{
	return rva ? binary_bytes(function->binary, function->binary->base + rva) : SPAN_EMPTY;
}

/* States come first, in order, and each leads to an earlier one. */
bool msvc_add_state(struct msvc_function *function, struct unwind_step step);
/*
 * Adds a clause to the `try` that starts with `state`. `last` is the clause before it, or
 * UNWIND_NONE, and becomes this one.
 */
bool msvc_add_catch(struct msvc_function *function, uint32_t state, uint32_t *last,
                    struct unwind_step clause);
/* The state of the calls that return to `rva` or later. */
bool msvc_add_range(struct msvc_function *function, uint64_t rva, uint32_t state);
