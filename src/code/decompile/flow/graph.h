/*
 * A body between the analysis and its final form: blocks of C# statements, joined by jumps.
 * tidy.c and conditions.c make the graph small, coalesce.c gives values that flow into each other
 * one variable, and structure.c turns the jumps into statements.
 */
#pragma once

#include "code/decompile/syntax/builder.h"

enum graph_exit {
	GRAPH_END,    /* its last statement returns or throws */
	GRAPH_JUMP,   /* to its one successor */
	GRAPH_BRANCH, /* to the first if `value` holds, else to the second */
	GRAPH_SWITCH, /* to the one at the position of `value` in `cases`, else to the last */
	GRAPH_GUARD,  /* to the first if the block throws at its end; see handlers/handlers.h */
};

struct graph_block {
	struct syntax *statements; /* a SYNTAX_BLOCK */
	enum graph_exit exit;
	struct syntax *value;
	struct graph_block **successors;
	struct syntax **cases; /* constants, one fewer than the successors */
	uint32_t successor_count;

	/* As graph_order() left them */
	uint32_t order;                /* its position in reverse postorder */
	uint32_t entry_count;          /* of edges that lead to it */
	struct graph_block *dominator; /* the nearest */
	bool is_loop_head;
	bool is_listed;
	struct graph_block **sources; /* of its `entry_count` edges, after graph_list_sources() */

	uint32_t mark; /* for the pass that is running */
};

enum graph_stage {
	GRAPH_TRANSLATED, /* each variable is set once, or is a phi, and expressions have no effects
	                   */
	GRAPH_FOLDED,
	GRAPH_COALESCED,
};

struct graph {
	struct workshop *shop;
	enum graph_stage stage;
	struct graph_block *entry;   /* no edge leads to it */
	struct graph_block **blocks; /* those that can be reached, in order */
	uint32_t count;
	uint32_t made; /* of blocks, whether or not they can be reached */
	uint32_t room;
};

struct graph_block *graph_add_block(struct graph *graph);
void graph_set_exit(struct graph *graph, struct graph_block *block, enum graph_exit exit,
                    uint32_t successor_count);
void graph_set_jump(struct graph *graph, struct graph_block *block, struct graph_block *to);
/* Lists the blocks anew, after edges have changed. */
void graph_order(struct graph *graph);
bool graph_dominates(const struct graph_block *one, const struct graph_block *other);
struct graph_block *graph_common_dominator(struct graph_block *one, struct graph_block *other);
/* Counts the reads and writes of all variables. */
void graph_count(struct graph *graph);
void graph_list_sources(struct graph *graph);
/* After that: lists a loop's blocks, and gives their number. */
uint32_t graph_loop_members(struct graph *graph, struct graph_block *head,
                            struct graph_block **members);
/* Whether the two do the same and go on to the same. */
bool graph_are_alike(struct graph *graph, const struct graph_block *one,
                     const struct graph_block *other);
/* Takes the statements from one block, and puts them after those of another. */
void graph_move_statements(struct graph_block *to, struct graph_block *from);

/* simplify.c: applies the passes below that suit the graph's stage. */
void graph_simplify(struct graph *graph);
/* The first of those, which need the graph as it was translated. */
void graph_recover_tests(struct graph *graph);

/* For the graph as it was translated, with only copies taken out. */
bool variable_is_steady(const struct variable *variable);
/* Of the variables that are calculated from steady ones alone; see syntax/numbers.h. */
struct definitions graph_definitions(struct graph *graph);
void graph_find_counters(struct graph *graph);
void graph_find_switches(struct graph *graph);

/* Each is true if it changed the graph, which it leaves in order. */
bool graph_tidy(struct graph *graph);
bool graph_take_copies(struct graph *graph);
bool graph_drop_idle_variables(struct graph *graph);
bool graph_fold_temporaries(struct graph *graph);
bool graph_merge_conditions(struct graph *graph);
bool graph_merge_starts(struct graph *graph);
bool graph_merge_heads(struct graph *graph);
bool graph_merge_tails(struct graph *graph); /* needs the sources */

void graph_coalesce(struct graph *graph);

/* A SYNTAX_BLOCK, with as few `goto` as can be. */
struct syntax *graph_structure(struct graph *graph);
