/*
 * Tests of one value against constants. Compilers spread them over trees, tables and masks, and
 * here they are read back as the values that lead to each place. All of it runs before temporaries
 * are folded, while a variable is set once and a test has no effect.
 */
#pragma once

#include "code/decompile/flow/graph.h"
#include "code/decompile/syntax/numbers.h"

/* Values from `first` to `last` that have the same outcome. */
struct stretch {
	uint64_t first;
	uint64_t last;
	uint32_t outcome;
};

struct stretches {
	struct stretch *items;
	uint32_t count;
};

/* ranges.c */
/* What a test is about; NULL if it is of no such kind. `ret_is_coded` is only ever set. */
const struct syntax *ranges_subject(struct workshop *shop, struct definitions definitions,
                                    const struct syntax *test, bool *ret_is_coded);
/* Adds the next values, for which there must be room. */
void ranges_add(struct stretches *stretches, uint64_t first, uint64_t run, uint32_t outcome);
/* The test for an outcome, in comparisons; NULL if that takes too many. */
struct syntax *ranges_test(struct workshop *shop, const struct syntax *subject,
                           struct stretches stretches, uint32_t outcome);
/* Spells out each test in a tree that is like `(uint)(x - 1) < 3`. */
void ranges_decode(struct workshop *shop, struct definitions definitions, struct syntax *node);

/* regions.c: a block, and those after it that only go on with its test. */
enum {
	REGION_LIMIT = 1024
};

struct region {
	struct graph *graph;
	struct probe probe;
	struct graph_block **blocks; /* the head comes first */
	uint32_t count;
	uint32_t *entries;               /* by a block's order: the edges to it from the region */
	struct definitions with_strings; /* those of the probe, and questions about strings */
	bool is_coded;
	bool is_strict; /* it ends where ways meet */
};

void region_gather(struct region *region, struct graph_block *head,
                   bool (*belongs)(struct region *region, const struct graph_block *block));
bool region_holds(const struct region *region, const struct graph_block *block);
/* Where the probe's value leaves the region, and the next `ret_run` values too; or NULL. */
struct graph_block *region_follow(const struct region *region, uint64_t *ret_run);
/* For when the head has been given an exit that stands for them all. */
void region_drop_rest(struct region *region);

/* tables.c */
void tables_expand(struct graph *graph);

/* string_switches.c */
void string_switch_prepare(struct graph *graph);
bool string_switch_find(struct region *region, struct graph_block *head);
