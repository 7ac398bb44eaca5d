#include "base/limits.h"
#include "binary/unwind/tables.h"

bool unwind_spend(struct unwind_map *map, uint64_t rows)
{
	if (rows > LIMIT_HANDLER_ROWS - map->rows_read)
		map->is_cut = true;
	else
		map->rows_read += rows;
	return !map->is_cut;
}

bool unwind_add_range(struct unwind_map *map, unwind_ranges *ranges, uint64_t start, uint32_t value)
{
	if (ranges->count) {
		uint64_t last = ranges->items[ranges->count - 1].start;

		if (start < last)
			return false;
		ranges->count -= start == last;
	}
	map->is_cut |= !vector_push(ranges, (struct unwind_range){ start, value });
	return !map->is_cut;
}

bool unwind_add_step(struct unwind_map *map, struct unwind_step step)
{
	map->is_cut |= !vector_push(&map->steps, step);
	return !map->is_cut;
}

bool unwind_is_readable(const struct binary *binary)
{
	if (binary->format == BINARY_PE)
		return binary->cpu == CPU_X86_64;
	return binary->format != BINARY_MACHO || binary->cpu != CPU_ARM;
}

void unwind_map_read(struct unwind_map *map, const struct binary *binary, uint64_t va)
{
	bool is_read;

	if (!binary->details || !unwind_is_readable(binary))
		return;
	if (binary->format == BINARY_PE)
		is_read = msvc_read(map, binary, va);
	else
		is_read = itanium_read(map, binary, va);
	if (!is_read)
		map->ranges.count = map->pushed.count = map->steps.count = 0;
}

void unwind_map_deinit(struct unwind_map *map)
{
	vector_deinit(&map->ranges);
	vector_deinit(&map->pushed);
	vector_deinit(&map->steps);
}

static uint32_t find_value(const unwind_ranges *ranges, uint64_t next, uint32_t before_all)
{
	size_t low = 0;

	for (size_t high = ranges->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start < next)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? ranges->items[low - 1].value : before_all;
}

uint32_t unwind_map_find(const struct unwind_map *map, uint64_t next)
{
	return find_value(&map->ranges, next, UNWIND_NONE);
}

uint32_t unwind_map_pushed(const struct unwind_map *map, uint64_t next)
{
	return find_value(&map->pushed, next, 0);
}
