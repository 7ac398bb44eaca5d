/* The files that could still be one part of the game, such as its binary, in the catalog's
 * order. */
#pragma once

#include "input/find/catalog.h"

/* A vector: zeroed is empty, and vector_deinit() releases it. */
struct candidates {
	struct entry **items;
	size_t count;
	size_t capacity;
};

typedef int64_t (*score_function)(const struct entry *entry, const void *context);

bool candidates_gather(struct candidates *candidates, const struct catalog *catalog,
                       bool (*qualifies)(const struct entry *), struct error *err);
/* Keeps those with the highest score. A negative score never stays. */
void candidates_narrow(struct candidates *candidates, score_function score, const void *context);
/* Fails with "several WHAT, so ADVICE" and their names. */
bool candidates_refuse(const struct candidates *candidates, const char *what, const char *advice,
                       struct error *err);
