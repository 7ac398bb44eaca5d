#include "binary/functions.h"

#include "base/reader.h"
#include "base/sort.h"
#include "binary/details.h"

enum {
	EXIDX_ROW_SIZE = 8,
	EXIDX_CANNOT_UNWIND = 1,
	EXIDX_COMPACT_SHIFT = 31, /* this bit marks unwinding steps that have no area */
	COMPACT_INDEX_ROW_SIZE = 12,
	COMPACT_AREA_ROW_SIZE = 8,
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

bool functions_list_area(struct function_table *table, uint64_t rva, uint64_t area_rva)
{
	return rva > UINT32_MAX || area_rva > UINT32_MAX ||
	       vector_push(&table->areas, rva << 32 | area_rva);
}

/* Each row of the index says where its share of the areas starts, and the last where they end. */
bool functions_list_compact_areas(struct function_table *table, struct span section)
{
	struct span index = span_from(section, span_uint(section, 20, 4));
	uint64_t count = span_uint(section, 24, 4);

	if (span_uint(section, 0, 4) != 1 || !count)
		return true;
	uint64_t end = span_uint(index, (count - 1) * COMPACT_INDEX_ROW_SIZE + 8, 4);
	struct reader rows = reader_at(span_first(section, end), span_uint(index, 8, 4));

	while (reader_left(&rows) >= COMPACT_AREA_ROW_SIZE) {
		uint64_t rva = reader_u32(&rows);

		if (!functions_list_area(table, rva, reader_u32(&rows)))
			return false;
	}
	return true;
}

static bool sort_by_start(uint64_t *items, size_t count)
{
	size_t ordered = 1;

	while (ordered < count && items[ordered - 1] <= items[ordered])
		ordered++;
	return ordered >= count || sort_numbers(items, count, 32);
}

bool functions_finish_list(struct function_table *table)
{
	table->count = table->listed.count;
	table->start = listed_start;
	table->size = listed_size;
	table->area = NULL;
	return sort_by_start(table->listed.items, table->count) &&
	       sort_by_start(table->areas.items, table->areas.count);
}

static uint64_t exidx_start(const struct function_table *table, size_t i)
{
	int64_t distance = sign_extend(span_uint(table->rows, i * EXIDX_ROW_SIZE, 4), 31);

	return (table->rows_rva + i * EXIDX_ROW_SIZE + distance) & (UINT32_MAX - 1);
}

/* In .ARM.extab the area follows the personality routine and the unwinding steps. */
static uint64_t exidx_area(const struct binary *binary, size_t i)
{
	const struct function_table *table = &binary->details->functions;
	size_t offset = i * EXIDX_ROW_SIZE + 4;
	uint64_t word = span_uint(table->rows, offset, 4);

	if (word == EXIDX_CANNOT_UNWIND || word >> EXIDX_COMPACT_SHIFT)
		return 0;
	uint64_t entry = binary->base + table->rows_rva + offset + sign_extend(word, 31);

	if (binary_uint(binary, entry, 4) >> EXIDX_COMPACT_SHIFT)
		return 0;
	uint64_t further_words = binary_uint(binary, entry + 7, 1);

	return entry + 8 + 4 * further_words;
}

void functions_use_exidx(struct binary *binary, uint64_t va, uint64_t size)
{
	struct function_table *table = &binary->details->functions;

	table->rows = span_first(binary_bytes(binary, va), size);
	table->rows_rva = va - binary->base;
	table->count = table->rows.size / EXIDX_ROW_SIZE;
	table->start = exidx_start;
	table->size = NULL;
	table->area = exidx_area;
}

size_t functions_count_up_to(const struct function_table *table, uint64_t rva)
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
	size_t count = functions_count_up_to(table, rva);

	return count && table->start(table, count - 1) == rva;
}

static uint64_t find_listed_area(const struct binary *binary, uint64_t rva)
{
	const struct function_table *table = &binary->details->functions;
	size_t at = sort_lower_bound(table->areas.items, table->areas.count, rva << 32);

	if (at == table->areas.count || table->areas.items[at] >> 32 != rva)
		return 0;
	return binary->base + (uint32_t)table->areas.items[at];
}

uint64_t functions_find_area(const struct binary *binary, uint64_t va)
{
	const struct function_table *table = &binary->details->functions;
	uint64_t rva = va - binary->base;

	if (!table->area)
		return find_listed_area(binary, rva);
	size_t count = functions_count_up_to(table, rva);

	return count && table->start(table, count - 1) == rva ? table->area(binary, count - 1) : 0;
}

bool binary_function_bound(const struct binary *binary, uint64_t va, uint64_t *ret)
{
	const struct function_table *table = &binary->details->functions;
	uint64_t rva = va < binary->base ? 0 : va - binary->base;
	size_t next = functions_count_up_to(table, rva);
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

/* .ARM.exidx gives no sure bounds, because linkers merge the rows of neighbouring functions. It is
 * the only table without a `size` callback. */
bool binary_function_is_bounded(const struct binary *binary, uint64_t va)
{
	const struct function_table *table = &binary->details->functions;

	return table->size && functions_start_at(table, va - binary->base);
}
