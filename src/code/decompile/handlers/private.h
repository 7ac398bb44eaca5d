/*
 * Private to this folder. While `try` blocks are being found, the graph is made of atoms: blocks
 * that have one statement, or one test, or a guard with the statement that may throw.
 */
#pragma once

#include "code/decompile/handlers/handlers.h"

/*
 * Statements that stand where the handler changes, so that nothing that may throw is moved into or
 * out of a `try`. The second is a check that has no handler.
 */
#define RAW_BOUNDARY "boundary"
#define RAW_CHECKED "checked"
/* Follows the start of a handler, which is thus not folded into a later statement. */
#define RAW_STARTED "started"
/* Starts the graph of a part of a `try`, and refers to the variables that other graphs use too. */
#define RAW_SHARED "shared"

enum {
	TO_HANDLER,
	TO_NEXT, /* the successors of a guard */
};

static inline bool syntax_is_raw(const struct syntax *node, const char *text)
{
	return syntax_is(node, SYNTAX_RAW) && !strcmp(node->text, text);
}

static inline bool is_boundary(const struct syntax *statement)
{
	return syntax_is_raw(statement, RAW_BOUNDARY) || syntax_is_raw(statement, RAW_CHECKED) ||
	       syntax_is_raw(statement, RAW_STARTED);
}

/* The variable of `variable = __raw_caught()`; else NULL. */
static inline struct variable *caught_by(const struct syntax *statement)
{
	struct variable *variable = syntax_assigned(statement);

	return variable && syntax_is_raw(statement->first->next, RAW_CAUGHT) ? variable : NULL;
}

static inline bool is_catch(const struct syntax *statement)
{
	return caught_by(statement) || syntax_is_raw(statement, RAW_CAUGHT);
}

static inline bool throws_variable(const struct syntax *statement, const struct variable *variable)
{
	return syntax_is(statement, SYNTAX_THROW) && statement->first &&
	       syntax_is_variable(syntax_bare(statement->first), variable);
}

static inline struct syntax *statement_of(const struct graph_block *atom)
{
	return atom->statements->first;
}

/* Where an atom without a test goes on to. */
static inline struct graph_block *next_of(const struct graph_block *atom)
{
	return atom->successors[atom->exit == GRAPH_GUARD ? TO_NEXT : 0];
}

/* atoms.c */
struct syntax *marker_new(struct workshop *shop, const char *text);
/* Whether it sets a variable, and does nothing else. */
bool is_quiet(struct workshop *shop, const struct syntax *statement);
/* Whether it only ends a path that never gets that far. */
bool is_unreached(const struct syntax *statement);
/* `statement` may be NULL. */
struct graph_block *atom_new(struct graph *graph, struct syntax *statement,
                             struct graph_block *next);
/* Moves the exit, and the statements from `*link` on, to a new block that the old one jumps to. */
struct graph_block *block_split(struct graph *graph, struct graph_block *block,
                                struct syntax **link);
void guard_remove(struct graph *graph, struct graph_block *guard);
void atoms_make(struct graph *graph);
/* The atom that catches what a guard throws; NULL if other code runs first. */
struct graph_block *guard_handler(struct graph *graph, const struct graph_block *guard);
struct graph_block *atom_past_empty(struct graph_block *atom);
/* Whether the two do the same from here on. */
bool atoms_are_alike(struct workshop *shop, struct graph_block *one, struct graph_block *other);
/* Both accept NULL. */
bool statement_sets(const struct syntax *statement, const struct variable *variable);
bool statement_reads(struct workshop *shop, const struct syntax *node,
                     const struct variable *variable);
/* In the graph of a part: whether another graph has the variable too. */
bool is_shared(struct graph *graph, const struct variable *variable);
bool is_live_at(struct graph *graph, struct graph_block *atom, const struct variable *variable);

/* landings.c */
bool graph_has_guards(const struct graph *graph);
/* Makes plain branches of the guards that are left, and takes the boundaries out. */
void guards_give_up(struct graph *graph);

/* A set of atoms, which is good until the graph is ordered again. */
struct zone {
	struct graph_block *entry;
	bool *holds; /* by order */
	uint32_t count;
};

static inline bool zone_has(const struct zone *zone, const struct graph_block *atom)
{
	return atom->order < zone->count && zone->holds[atom->order];
}

/* Assignments that are met on a way out of a `try`, the last one first. */
struct carried {
	const struct syntax *assignment;
	const struct carried *earlier;
};

struct sequel {
	struct graph_block *atom;
	const struct carried
		*carried; /* what is to be set before it, and may be before the `finally` */
};

/* Where the normal path runs a `finally`. */
struct finally_copy {
	struct graph_block *start;
	struct sequel sequel;
	struct syntax
		*before; /* blocks of assignments, which make the handler's copy do its work */
	struct syntax *after;
	struct finally_copy *next;
};

enum variable_use {
	USE_READ = 1,
	USE_WRITTEN = 2,
};

/* One `try`. */
struct try_plan {
	struct graph *graph;
	struct workshop *shop;
	struct graph_block *handler;
	struct variable *caught;
	bool *is_site; /* by order: a guard whose exception comes here, at once or in the end */
	struct zone body;
	bool is_finally;
	struct finally_copy *copies;

	/* For copies.c */
	const struct syntax *
		*definitions; /* of the variables that are set once, without an effect */
	uint8_t *uses;        /* by variable: what the `finally` does with it */
	size_t variable_count;
	struct partner *partners;
};

/* zones.c */
struct zone zone_new(struct graph *graph, struct graph_block *entry);
/* The first handler that lies in no other's `try`, and has not been given up. False if none. */
bool attempt_next(struct graph *graph, struct try_plan *ret);
bool attempt_find_body(struct try_plan *attempt);
struct finally_copy *attempt_copy_at(const struct try_plan *attempt,
                                     const struct graph_block *start);

/* hoisting.c: an assignment that cannot be made before the throw stays on its edge. */
void guards_hoist(struct graph *graph);

/* copies.c */
/* Whether the handler always throws the exception again, and does not look at it. */
bool attempt_may_be_finally(struct try_plan *attempt);
/* After that: NULL unless the code of the handler starts here. */
struct finally_copy *copy_find(struct try_plan *attempt, struct graph_block *start);

/* Whether the `finally` does nothing. */
bool attempt_is_idle(const struct try_plan *attempt);

/* sequels.c. `from` is the atom of the `try` that is left last, or NULL. */
/* Whether the `finally` sets one of the variables in a tree, or perhaps only reads it. */
bool finally_touches(const struct try_plan *attempt, const struct syntax *node, bool is_read_too);
/* Whether it is an assignment that may come before the `finally` as well as after it. */
bool may_precede_finally(const struct try_plan *attempt, const struct syntax *statement);
const struct carried *carried_add(struct workshop *shop, const struct carried *earlier,
                                  const struct syntax *assignment);
void carried_write(struct workshop *shop, const struct carried *carried, struct syntax *block);
/* Past the tests that this way out decides. */
struct sequel sequel_advance(const struct try_plan *attempt, const struct graph_block *from,
                             struct sequel sequel);
bool sequels_agree(const struct try_plan *attempt, const struct graph_block *from,
                   struct sequel one, struct sequel other);

/* The body or a clause. */
struct part {
	struct zone zone;
	struct syntax *clause; /* NULL for the body */
	struct syntax *filter;
	struct graph_block *start;
	struct graph_block *end; /* jumps to `label` */
	uint32_t label;
	struct graph graph;
	struct part *next;
};

struct departure {
	struct part *part;
	struct graph_block *atom;
	struct departure *next;
};

struct way_out {
	struct graph_block *target;
	struct departure *departures;
	bool is_return; /* that may stand inside */
	bool is_shared; /* by several parts */
	struct way_out *next;
};

struct ways {
	struct try_plan *attempt;
	struct way_out *first;
};

/* exits.c */
/* Takes an edge that leaves a part. */
void ways_add(struct ways *ways, struct part *part, const struct graph_block *from,
              struct graph_block **edge);
/* `start` is the empty atom that comes before `whole`, which stands for the `try`. */
void ways_connect(struct ways *ways, struct graph_block *start, struct graph_block *whole);

/* sharing.c: makes the graphs of the parts. `whole` stands for them in the graph around. */
void parts_separate(struct graph *graph, struct part *parts, struct graph_block *whole);

/* using.c */
/* The block of a `try` that has only a `finally`; else NULL. */
struct syntax *finally_of(const struct syntax *node);
/* The expression under the casts that change nothing. */
const struct syntax *syntax_uncast(const struct syntax *node);
/* The `x` of `x.Dispose();`, which may be guarded against null; else NULL. */
const struct syntax *disposed_by(struct workshop *shop, const struct syntax *statement);
/* Whether a local is only used in a tree, apart from so many assignments. */
bool is_confined_to(struct workshop *shop, const struct variable *variable,
                    const struct syntax *node, unsigned writes_before);
bool is_assigned_in(struct workshop *shop, const struct syntax *node,
                    const struct variable *variable);
/* Brings a variable's last assignment right before a statement. Gives the link to it, or NULL. */
struct syntax **bring_assignment(struct workshop *shop, struct syntax *block,
                                 const struct syntax *before, const struct variable *variable);

/* Whether it is `Monitor.Enter(object, ref taken)`, with which the `try` of a `lock` starts. */
bool enters_lock(const struct workshop *shop, const struct syntax *statement);
/* Puts the first statements of a `try` before it, up to one. */
void try_start_at(struct syntax *block, struct syntax *node, struct syntax *first);

/* clauses.c */
/* Within a clause, `throw variable` becomes `throw`. */
void rethrows_shorten(struct workshop *shop, struct syntax *node, const struct variable *variable);
