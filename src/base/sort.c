#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

enum {
	DIGIT_BITS = 11,
	/* With fewer items than a digit has values, the counts would take most of the time. */
	SMALL_DIGIT_BITS = 7,
	FEW_ITEMS = 48,
};

static void insertion_sort(uint64_t *items, size_t count, unsigned low_bit)
{
	for (size_t i = 1; i < count; i++) {
		uint64_t item = items[i];
		size_t at = i;
		for (; at && items[at - 1] >> low_bit > item >> low_bit; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, unsigned shift,
                          unsigned bits)
{
	size_t starts[1 << DIGIT_BITS];
	size_t mask = ((size_t)1 << bits) - 1;
	size_t total = 0;

	memset(starts, 0, (mask + 1) * sizeof(starts[0]));
	for (size_t i = 0; i < count; i++)
		starts[from[i] >> shift & mask]++;
	for (size_t digit = 0; digit <= mask; digit++) {
		size_t equal = starts[digit];
		starts[digit] = total;
		total += equal;
	}
	for (size_t i = 0; i < count; i++)
		to[starts[from[i] >> shift & mask]++] = from[i];
}

bool sort_numbers(uint64_t *items, size_t count, unsigned low_bit)
{
	if (count <= FEW_ITEMS) {
		insertion_sort(items, count, low_bit);
		return true;
	}
	uint64_t varying = 0;
	for (size_t i = 1; i < count; i++)
		varying |= items[i] ^ items[0];
	uint64_t *spare = memory_resize(NULL, count, sizeof(*items));
	if (!spare)
		return false;
	uint64_t *from = items;
	uint64_t *to = spare;
	unsigned bits = count >> DIGIT_BITS ? DIGIT_BITS : SMALL_DIGIT_BITS;
	for (unsigned shift = low_bit; shift < 64 && varying >> shift; shift += bits) {
		shift += (unsigned)__builtin_ctzll(varying >> shift);
		sort_by_digit(from, to, count, shift, bits);
		uint64_t *sorted = to;
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
	free(spare);
	return true;
}

size_t sort_lower_bound(const uint64_t *items, size_t count, uint64_t value)
{
	size_t low = 0;

	while (count > 1) {
		size_t half = count / 2;
		low += items[low + half - 1] < value ? half : 0;
		count -= half;
	}
	return low + (count && items[low] < value);
}

size_t sort_unique(uint64_t *items, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!kept || items[kept - 1] != items[i])
			items[kept++] = items[i];
	return kept;
}
