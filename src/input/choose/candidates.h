/* Candidates for one of the game's files that are still in the running, in the catalog's order. */
#pragma once

#include "input/catalog.h"

/* A vector: zeroed is empty, and vector_deinit() releases it. */
struct shortlist {
	struct entry **items;
	size_t count;
	size_t capacity;
};

typedef int64_t (*score_function)(const struct entry *entry, const void *context);

bool shortlist_gather(struct shortlist *shortlist, const struct catalog *catalog,
                      bool (*qualifies)(const struct entry *), struct error *err);
/* Keeps those with the highest score. A negative score never stays. */
void shortlist_narrow(struct shortlist *shortlist, score_function score, const void *context);
/* Fails with "several WHAT, so ADVICE" and their names. */
bool shortlist_refuse(const struct shortlist *shortlist, const char *what, const char *advice,
                      struct error *err);
