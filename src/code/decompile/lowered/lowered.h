/*
 * Puts back what the C# and C++ compilers turn into simpler steps. Unlike inlined/, this has no
 * method of the build to compare with, so each idiom is spelled out.
 */
#pragma once

#include "code/decompile/inlined/values.h"
#include "code/decompile/rules/rules.h"

/* For a graph as translate/ leaves it. It leaves the survey of the result in `ret`. */
void lowered_restore_values(struct values *ret, struct graph *graph);

/* lists.c: the members of List<T> that branch. True if that changed the graph. */
bool lists_restore(struct values *values);
/* division.c and numbers.c: a plainer form of a value, which shares no node with it; or NULL. */
struct syntax *division_of(struct values *values, const struct syntax *node);
struct syntax *conversion_of(struct values *values, const struct syntax *node);
struct syntax *product_of(struct values *values, const struct syntax *node,
                          const struct syntax *parent);
