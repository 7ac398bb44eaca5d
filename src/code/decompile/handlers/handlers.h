/*
 * try, catch and finally, and the statements that are made of them.
 *
 * Translation ends a block with a GRAPH_GUARD after each call or check that has a handler, so the
 * passes that follow see where an exception goes like any other jump.
 *
 *   landings.c   leads each guard straight to its handler, and drops those that do nothing
 *   enclose.c    takes each `try` out of the graph, as graphs of its own
 *   zones.c    which blocks lie in a `try`; hoisting.c takes the assignments off its edges
 *   copies.c     finds the copies of a `finally` on the ways out
 *   foreach.c, using.c, clauses.c   rules for the finished tree
 *
 * A `finally` whose copies are not all found stays `catch { ...; throw; }`, which does the same. A
 * handler that cannot be enclosed stays a branch on `__raw_threw`.
 */
#pragma once

#include "code/decompile/flow/graph.h"
#include "code/decompile/rules/rules.h"

/* The `text` of the SYNTAX_RAW that translation leaves. */
#define RAW_THREW "threw"   /* a guard's value: the block's last call has thrown */
#define RAW_FAILED "failed" /* the same for a check of null, of bounds or of a cast */
#define RAW_CAUGHT "caught" /* the exception, at the start of a handler */
#define RAW_RESUME "resume" /* is thrown where an exception goes on without having been caught */

/* Right after translation. */
void handlers_prepare(struct graph *graph);
/* After guards have been added or the ways between them have changed. */
void handlers_refresh(struct graph *graph);
/* Before coalescing, when more handlers have turned out to do nothing. True if it did anything. */
bool handlers_drop_idle(struct graph *graph);

typedef struct syntax *graph_finisher(struct graph *graph);
/* After coalescing. `finish` makes the tree of a graph that has no guards, as it does of each part.
 */
struct syntax *handlers_structure(struct graph *graph, graph_finisher *finish);

rule rule_make_foreach; /* foreach.c */
rule rule_make_using;   /* using.c */
rule rule_join_tries;   /* clauses.c */
