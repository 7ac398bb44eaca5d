/*
 * What each instruction of one function does with fixed addresses, from a plain reading by the
 * analysis. Nothing here has a meaning in the game's terms yet.
 */
#pragma once

#include "code/analysis/analysis.h"

enum site_kind {
	SITE_DATA,     /* `size` bytes here are a literal pool or a jump table */
	SITE_CONSTANT, /* makes a word that may or may not be meant as an address */
	SITE_LOAD,     /* reads `size` bytes at the address `value` */
	SITE_ADDRESS,  /* forms `value` from the program counter, or loads it, as from the GOT */
	SITE_CALL,     /* `value` is a code pointer with any Thumb bit; in WebAssembly an index */
};

enum site_argument {
	ARGUMENT_UNKNOWN,
	ARGUMENT_NUMBER,
	ARGUMENT_LOADED, /* what was read at that address */
};

struct site {
	uint64_t address; /* of the instruction; its file offset in WebAssembly */
	enum site_kind kind;
	uint32_t size;
	uint64_t value;
	/* The first argument of a call. One that takes none has a leftover. */
	enum site_argument argument_kind;
	uint64_t argument;
};

/* Zeroed is ready. One serves many functions of a game, on one thread. */
struct sites {
	VECTOR(struct site) found; /* ordered by address, then kind */
	uint64_t pic_base;         /* 32-bit x86: the GOT's address, if the function finds it */
	size_t reached;            /* native code: the end of its furthest instruction or datum */
	struct analysis *analysis;
};

/*
 * Replaces `found`. `size_limit` and `depth` are as for the analysis. A function past its budget
 * has no sites, and reaches as far as it may.
 */
void sites_find(struct sites *sites, const struct game *game, struct function function,
                size_t size_limit, enum analysis_depth depth);
/*
 * After that, adds the sites that follow calls which never return. A compiler that does not know
 * this of a callee leaves code there.
 */
void sites_add_unreachable(struct sites *sites, const struct game *game, struct function function);
void sites_deinit(struct sites *sites);
