/*
 * What the C# compiler moved into types and methods of its own is put back.
 *
 *   on the graph:  caches.c ─▶ machines.c ─▶ iterators.c or awaits.c
 *   on the tree:   lambdas.c ─▶ closures.c ─▶ scopes.c
 *
 * Those types are known by their names, which no programmer can write. Where the code is not as
 * the compiler makes it, it stays as it is and names them.
 */
#pragma once

#include "code/decompile/steps.h"

/* caches.c: a delegate that is made once and kept in a field is simply made. */
void caches_remove(struct graph *graph);

enum body_kind {
	BODY_PLAIN,
	BODY_ITERATOR,
	BODY_ASYNC,
	BODY_STUB, /* it starts a state machine that could not be put back */
};

/* machines.c: before the graph is simplified, and for the finished tree. */
enum body_kind machine_restore(struct method_graph *method);
void machine_finish(const struct method_graph *method, enum body_kind kind, struct syntax *body);

/* lambdas.c and closures.c work on a body whose locals are declared. */
void lambdas_inline(struct workshop *shop, struct syntax *body);
void closures_dissolve(struct workshop *shop, struct syntax *body);
