/*
 * The counters of loops. Compilers shift them, widen them, count down where the source counts up,
 * and keep several in step. counters.c finds them and chooses the one that the source had, and
 * recount.c writes every use in terms of that.
 */
#pragma once

#include "code/decompile/flow/graph.h"
#include "code/decompile/syntax/numbers.h"

enum {
	LATCH_LIMIT = 6
};

/* A way back to the loop's head. */
struct latch {
	struct graph_block *block;
	struct syntax *step;
	/* If set, the counter steps before this test, into `next`. */
	struct graph_block *test;
	struct variable *next;
};

/* The head has `variable = carrier`, and each way into it sets the carrier. */
struct counter {
	struct variable *variable;
	struct variable *carrier;
	struct graph_block *head;
	struct counter *sibling;      /* of the same loop */
	const struct counter *source; /* that its step adds to: itself, or a sibling */
	struct syntax *start;         /* the assignment */
	struct latch latches[LATCH_LIMIT];
	unsigned latch_count;
	int64_t stride;
	bool is_irregular;
	bool stands_for_long;

	/* How it is used, apart from its own step */
	bool is_used; /* outside of comparisons */
	bool is_index;
	bool counts_bytes;
	bool is_ordered; /* by `<` or the like */
	bool is_bounded_by_int;
	bool is_used_as_long;
	int64_t offset; /* that the most telling use adds to it */
	unsigned offset_rank;
};

struct counters {
	struct graph *graph;
	struct workshop *shop;
	struct counter **by_variable; /* also by carrier */
	struct definitions all;
	struct definitions
		sums; /* the variables that are a counter and a constant, or were counters */
};

static inline struct counter *counter_of(const struct counters *c, const struct syntax *node)
{
	struct counter *counter =
		node->kind == SYNTAX_VARIABLE && node->variable->number < c->sums.count
			? c->by_variable[node->variable->number]
			: NULL;

	return counter && !counter->is_irregular ? counter : NULL;
}

/* 4 or 8 for the types that loops count in; else 0. */
uint32_t counter_width(const struct workshop *shop, const struct managed_type *type);
struct syntax *counter_stepped(struct workshop *shop, const struct counter *counter);
/* The sum that a node is; false if it is a single term that is no variable. */
bool counters_sum(const struct counters *c, const struct syntax *node, uint32_t width,
                  struct sum *ret);
/* Whether a sum of longs is a small constant and at most one int. */
bool sum_is_of_int(const struct sum *sum);
void counters_rewrite(const struct counters *c);
