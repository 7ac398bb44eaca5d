/*
 * Puts back the calls that a compiler replaced by the callee's code. A build still has the callee,
 * so that is decompiled too, and serves as the pattern to look for.
 *
 *   values.c     where each variable of a freshly translated graph gets its value
 *   gates.c      branches as the expression that they work out
 *   patterns.c   a small method as a pattern; catalog.c keeps them, and lists those of a type
 *   match.c      whether some code is a pattern, and with which arguments
 *   gather.c     whether the statements that matched can become one call
 *   lanes.c      the fields of a struct, which the compiler has worked on one by one
 *   structs.c    puts those together again
 *   restore.c    goes through a body, and decides which patterns to try
 *   engine.c     the few methods of Unity that their own code does not show
 *   access.c     a member that a method cannot name proves that something was copied in
 *   accessors.c  the properties that only get or set a field
 */
#pragma once

#include "code/decompile/flow/graph.h"

/* For a graph as translate/ leaves it. */
void inlined_restore(struct graph *graph);
/* For the finished tree, as other rules learn more from a field than from a call. */
void inlined_restore_accessors(struct workshop *shop, struct syntax *body);
