/* Guards against overlapping ranges. In a sound file, rows claim separate parts of a table or heap.
 * If every row claimed all of it, reading them would take quadratic time. So when the claims add up
 * to far more than there is, the largest are treated as damaged and the others stay readable. */
#pragma once

#include "metadata/metadata.h"

/* The claims on one section, summed by their highest bit. */
struct overlap {
	const struct metadata *metadata;
	enum column column;
	uint64_t sums[32];
};

static inline void overlap_add(struct overlap *overlap, uint64_t size)
{
	if (size && size <= UINT32_MAX)
		overlap->sums[63 - __builtin_clzll(size)] += size;
}

/* Gives every claim of one sort to overlap_add. */
typedef void overlap_survey(struct overlap *overlap, const void *context);

/* Whether a claim of this size on `section` is accepted. At the first large claim of a `column`,
 * `survey` adds up all of that column's claims. */
bool overlap_allows(const struct metadata *metadata, enum column column, enum section section,
                    uint64_t size, overlap_survey *survey, const void *context);
