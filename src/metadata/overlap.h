/*
 * Sound rows claim separate parts of a table or heap. Were every row to claim all of it, reading
 * them would be quadratic. So when the claims add up to far more than there is, the largest count
 * as damaged, and the rows with ordinary claims are spared.
 */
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

/*
 * Whether a claim of this size on `section` is believed. `column` stands for the sort of claim,
 * which is surveyed when a large one is first met.
 */
bool overlap_allows(const struct metadata *metadata, enum column column, enum section section,
                    uint64_t size, overlap_survey *survey, const void *context);
