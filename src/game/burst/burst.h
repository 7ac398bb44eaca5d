/*
 * Burst compiles some methods a second time into a library of their own, which exports each under a
 * hash. A manifest says which method each hash stands for. Either file may be missing. burst.c
 * joins the two: manifest.h reads the manifest's lines, signature.h parses the method names in
 * them, and method.h finds those methods in the game.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "game/burst/manifest.h"
#include "game/game.h"

enum {
	BURST_TARGET_LIMIT = 64,
	BURST_TARGET_NAME_SIZE = 32,
};

struct burst_entry {
	char hash[BURST_HASH_SIZE + 1];
	struct span signature; /* empty if no manifest has it */
	uint32_t method;       /* or NONE */
	uint64_t targets;      /* a bit for each of `target_names` */
	const char *library;   /* the file that exports it, or NULL */
	uint64_t rva;          /* 0 if unknown */
	struct burst_variant *variants;
	const struct burst_entry *next_of_method;
};

/* The code for one target, where the library exports it. The plain hash then only dispatches. */
struct burst_variant {
	unsigned target;
	uint64_t rva;
	struct burst_variant *next;
};

struct burst_problem {
	const char *file;
	const char *text;
};

struct burst {
	VECTOR(struct burst_entry) entries;                            /* sorted by hash */
	char target_names[BURST_TARGET_LIMIT][BURST_TARGET_NAME_SIZE]; /* in lower case */
	uint8_t target_order[BURST_TARGET_LIMIT]; /* their numbers, sorted by name */
	unsigned target_count;
	VECTOR(struct burst_problem) problems; /* at most one for each file */
	struct map first_of_method;
	struct arena arena;
};

/* Of the game's own files, built at first use. NULL when memory ran out. */
const struct burst *burst_of(const struct game *game);

/* Borrows the files' names. With NULL for `libraries` no address is looked for. NULL when memory
 * runs out. */
struct burst *burst_create(const struct game *game, struct input_list manifests,
                           const struct input_list *libraries);
void burst_destroy(struct burst *burst);

/* The first of a method's entries, in the order of their hashes, or NULL. */
const struct burst_entry *burst_of_method(const struct game *game, uint32_t method);
