/* Which variables hold a value that is still to be read, at each point of a graph. */
#pragma once

#include "code/decompile/flow/graph.h"

/* A variable's `mark` is 1 + its position among those that are followed, or 0. */
struct liveness {
	struct graph *graph;
	struct variable **variables;
	uint32_t count;
	uint32_t words;     /* in a set */
	uint64_t *at_start; /* a set for each block */
	uint64_t *live;     /* the set at the point that a pass has come to */
};

struct liveness liveness_new(struct graph *graph);
/* Past a limit, a variable is not followed. */
void liveness_follow(struct liveness *liveness, struct variable *variable);
/* Follows all that are set more than once, and that no reference leads to. Counts the variables. */
struct liveness liveness_of_reassigned(struct graph *graph);
/* False if no variable is followed. */
bool liveness_solve(struct liveness *liveness);

void liveness_start_after(struct liveness *liveness, const struct graph_block *block);
/* Takes `live` from after a statement to before it. */
void liveness_step_back(struct liveness *liveness, const struct syntax *statement);
void liveness_unite(const struct liveness *liveness, uint64_t *set, const uint64_t *other);

/* A variable that is not followed is in every set. */
static inline bool liveness_has(const uint64_t *set, const struct variable *variable)
{
	return !variable->mark || set[(variable->mark - 1) / 64] >> (variable->mark - 1) % 64 & 1;
}

static inline void liveness_put(uint64_t *set, const struct variable *variable, bool is_live)
{
	uint32_t bit = variable->mark - 1;

	if (variable->mark)
		set[bit / 64] = (set[bit / 64] & ~((uint64_t)1 << bit % 64)) | (uint64_t)is_live
		                                                                       << bit % 64;
}

static inline bool liveness_enters(const struct liveness *liveness, const struct graph_block *block,
                                   const struct variable *variable)
{
	return !variable->mark ||
	       liveness_has(liveness->at_start + (size_t)block->order * liveness->words, variable);
}

/*
 * Passes over a coalesced graph, given its solved liveness_of_reassigned() and its sources. Each is
 * true if it changed the graph, after which both are out of date.
 */
bool graph_shorten_lives(struct liveness *liveness);
bool graph_undo_reloads(struct liveness *reassigned);
bool graph_unrotate_loops(struct liveness *liveness);
bool graph_split_tails(struct liveness *liveness);
bool graph_preset_results(struct liveness *liveness);
