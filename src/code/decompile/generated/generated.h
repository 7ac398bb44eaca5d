/*
 * What the C# compiler moved into types and methods of its own is put back.
 *
 *   on the graph:  caches.c ─▶ callers.c ─▶ machines.c ─▶ iterators.c or awaits.c
 *   on the tree:   lambdas.c ─▶ functions.c ─▶ closures.c ─▶ scopes.c
 *
 * Those types are known by their names, which no programmer can write. Where the code is not as
 * the compiler makes it, it stays as it is and names them.
 */
#pragma once

#include "code/decompile/steps.h"

/* It holds the variables that lambdas capture. */
bool type_is_closure(const struct workshop *shop, const struct managed_type *type);
/* "Grow" of `<Start>g__Grow|3_0`; empty for any other method. */
struct span local_function_name(struct span method);

/* caches.c: a delegate that is made once and kept in a field is simply made. */
void caches_remove(struct graph *graph);

/*
 * callers.c: a machine that is started in another method than its own becomes a call of that. False
 * if it did not work out, which leaves the graph unusable.
 */
bool launches_restore(struct method_graph *method);

enum body_kind {
	BODY_PLAIN,
	BODY_ITERATOR,
	BODY_ASYNC,
	BODY_STUB, /* it starts a state machine that could not be put back */
};

/* machines.c: before the graph is simplified, and for the finished tree. */
enum body_kind machine_restore(struct method_graph *method);
void machine_finish(const struct method_graph *method, enum body_kind kind, struct syntax *body);

/* lambdas.c, functions.c and closures.c work on a body whose locals are declared. */
void lambdas_inline(struct workshop *shop, struct syntax *body);
void local_functions_inline(struct workshop *shop, struct syntax *body);
void closures_dissolve(struct workshop *shop, struct syntax *body);
