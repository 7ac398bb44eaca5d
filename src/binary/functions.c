#include "binary/functions.h"

#include "base/reader.h"
#include "base/sort.h"
#include "binary/details.h"

enum {
	EXIDX_ROW_SIZE = 8
};

static uint64_t listed_start(const struct function_table *table, size_t i)
{
	return table->listed.items[i] >> 32;
}

static uint64_t listed_size(const struct binary *binary, size_t i)
{
	return (uint32_t)binary->details->functions.listed.items[i];
}

bool functions_list(struct function_table *table, uint64_t rva, uint64_t size)
{
	return rva > UINT32_MAX || size > UINT32_MAX ||
	       vector_push(&table->listed, rva << 32 | size);
}

bool functions_finish_list(struct function_table *table)
{
	uint64_t *items = table->listed.items;
	size_t ordered = 1;

	table->count = table->listed.count;
	table->start = listed_start;
	table->size = listed_size;
	while (ordered < table->count && items[ordered - 1] <= items[ordered])
		ordered++;
	return ordered >= table->count || sort_numbers(items, table->count, 32);
}

static uint64_t exidx_start(const struct function_table *table, size_t i)
{
	int64_t distance = sign_extend(span_uint(table->rows, i * EXIDX_ROW_SIZE, 4), 31);

	return (table->rows_rva + i * EXIDX_ROW_SIZE + distance) & (UINT32_MAX - 1);
}

void functions_use_exidx(struct binary *binary, uint64_t va, uint64_t size)
{
	struct function_table *table = &binary->details->functions;

	table->rows = span_first(binary_bytes(binary, va), size);
	table->rows_rva = va - binary->base;
	table->count = table->rows.size / EXIDX_ROW_SIZE;
	table->start = exidx_start;
	table->size = NULL;
}

/* How many rows start at or below `rva`. */
static size_t count_up_to(const struct function_table *table, uint64_t rva)
{
	size_t low = 0;

	for (size_t high = table->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (table->start(table, middle) <= rva)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool functions_start_at(const struct function_table *table, uint64_t rva)
{
	size_t count = count_up_to(table, rva);

	return count && table->start(table, count - 1) == rva;
}

bool binary_function_bound(const struct binary *binary, uint64_t va, uint64_t *ret)
{
	const struct function_table *table = &binary->details->functions;
	uint64_t rva = va < binary->base ? 0 : va - binary->base;
	size_t next = count_up_to(table, rva);
	uint64_t bound = next < table->count ? table->start(table, next) : UINT64_MAX;

	if (next && table->size) {
		uint64_t end = table->start(table, next - 1) + table->size(binary, next - 1);
		if (end > rva && end < bound)
			bound = end;
	}
	if (bound == UINT64_MAX || binary->base + bound <= va)
		return false;
	*ret = binary->base + bound;
	return true;
}

/* Linkers merge the rows of .ARM.exidx, the one table without sizes that is searched in place. */
bool binary_function_is_bounded(const struct binary *binary, uint64_t va)
{
	const struct function_table *table = &binary->details->functions;

	return table->size && functions_start_at(table, va - binary->base);
}
