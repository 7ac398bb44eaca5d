#include "metadata/overlap.h"

#include "base/limits.h"

#include <stdatomic.h>

/* Claims up to these are always believed. */
enum {
	SMALL_ROWS = 64,
	SMALL_BYTES = 4096,
};

static uint32_t find_largest_believed(const struct overlap *overlap, uint64_t available,
                                      bool is_heap)
{
	uint64_t budget =
		LIMIT_OVERLAP * available + (is_heap ? LIMIT_OVERLAP_BYTES : LIMIT_OVERLAP_ROWS);

	for (unsigned bit = 0; bit < ARRAY_SIZE(overlap->sums); bit++) {
		if (overlap->sums[bit] > budget)
			return MAXIMUM((1U << bit) - 1, 1);
		budget -= overlap->sums[bit];
	}
	return UINT32_MAX;
}

bool overlap_allows(const struct metadata *metadata, enum column column, enum section section,
                    uint64_t size, overlap_survey *survey, const void *context)
{
	bool is_heap = !section_layouts[section].columns;

	if (size <= (is_heap ? SMALL_BYTES : SMALL_ROWS))
		return true;
	/* Threads that race here find the same answer. */
	uint32_t largest = atomic_load(&metadata->largest_claims[column]);
	if (!largest) {
		struct overlap overlap = { .metadata = metadata, .column = column };
		survey(&overlap, context);
		largest =
			find_largest_believed(&overlap, metadata_count(metadata, section), is_heap);
		atomic_store(&metadata->largest_claims[column], largest);
	}
	return size <= largest;
}
