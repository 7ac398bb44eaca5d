#include "binary/elf/load_address.h"

#include "binary/details.h"

enum {
	CANDIDATE_LIMIT = 32768,
	FEWEST_HITS = 4,
};

void load_address_sample(struct pointer_samples *samples, uint64_t word)
{
	if (!word || samples->offered++ % ((size_t)1 << samples->halvings))
		return;
	if (samples->count == POINTER_SAMPLE_LIMIT) {
		samples->count /= 2;
		samples->halvings++;
		for (size_t i = 0; i < samples->count; i++)
			samples->words[i] = samples->words[2 * i];
	}
	samples->words[samples->count++] = word;
}

static int compare_words(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static size_t count_function_hits(const struct binary *binary,
                                  const struct pointer_samples *samples, uint64_t address)
{
	const struct function_table *table = &binary->details->functions;
	uint64_t thumb_bit = binary->cpu == CPU_ARM;
	size_t hits = 0;

	for (size_t i = 0; i < samples->count; i++)
		hits += functions_start_at(table, (samples->words[i] - address) & ~thumb_bit);
	return hits;
}

bool load_address_find(const struct binary *binary, struct pointer_samples *samples,
                       uint64_t extent, uint64_t granule, uint64_t *ret)
{
	size_t best = 0, second = 0, tried = 0;

	if (!samples->count)
		return false;
	/* The program may have pointed a few words at the heap, so the extremes are not trusted. */
	qsort(samples->words, samples->count, sizeof(uint64_t), compare_words);
	size_t margin = samples->count / 32;
	uint64_t high = samples->words[samples->count - 1 - margin];
	uint64_t address = samples->words[margin] / granule * granule;

	*ret = address;
	for (; tried < CANDIDATE_LIMIT && address && high - address <= extent; tried++) {
		size_t hits = count_function_hits(binary, samples, address);
		second = MAXIMUM(second, MINIMUM(hits, best));
		if (hits > best) {
			best = hits;
			*ret = address;
		}
		address -= granule;
	}
	return tried == 1 || (best >= FEWEST_HITS && 2 * best >= 3 * second);
}
