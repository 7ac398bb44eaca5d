/* Private to this folder: a survey of the runtime that is under way. */
#pragma once

#include "code/analysis/analysis.h"
#include "code/runtime/knowledge.h"

enum {
	OFFSET_LIMIT = 512,
};

struct ballots {
	uint32_t key;
	unsigned calls;
	unsigned ends; /* calls after which the function has no more code */
	unsigned votes[HELPER_KIND_COUNT];
};

struct survey {
	const struct game *game;
	struct analysis *analysis;
	const struct routine *routine;
	VECTOR(uint8_t) uses; /* of each node */
	struct map rows;      /* of `callees`, by key */
	VECTOR(struct ballots) callees;
	unsigned votes[HELPER_KIND_COUNT];
	unsigned statics[OFFSET_LIMIT];
	unsigned interface_counts[OFFSET_LIMIT];
	unsigned methods;
	/* Only the runtime can do these, while a cast to a class may have a function of its own. */
	unsigned interface_casts;
};

/* ballots.c: adds the votes of `routine`. */
void survey_poll_routine(struct survey *survey);
