/*
 * What the C# compiler moved into types and methods of its own is put back.
 *
 *   caches.c ─▶ lambdas.c ─▶ functions.c ─▶ closures.c ─▶ scopes.c
 *
 * members.h has what is shown in declarations, and machines/ the iterators and async methods.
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

/* lambdas.c, functions.c and closures.c work on a body whose locals are declared. */
void lambdas_inline(struct workshop *shop, struct syntax *body);
void local_functions_inline(struct workshop *shop, struct syntax *body);
void closures_dissolve(struct workshop *shop, struct syntax *body);
