/* From a row of x64 .pdata to the C++ tables behind its unwind information. */
#include "base/reader.h"
#include "binary/details.h"
#include "binary/unwind/tables.h"

enum {
	ROW_SIZE = 12,
	HAS_HANDLER = 3 << 3,
	IS_CHAINED = 4 << 3,
	STACK_POINTER = 4,
	FRAME_OFFSET_UNIT = 16,
	/* The plain tables start with one of three numbers, with flags in the top three bits. */
	FIRST_MAGIC = 0x19930520,
	LAST_MAGIC = 0x19930522,
	MAGIC_MASK = 0x1fffffff,
};

static bool is_code(const struct msvc_function *function, struct unwind_step step)
{
	return step.kind == UNWIND_NOTHING ||
	       binary_is_code_pointer(function->binary, step.address);
}

bool msvc_add_state(struct msvc_function *function, struct unwind_step step)
{
	if (!is_code(function, step) ||
	    (step.next != UNWIND_NONE && step.next >= function->state_count))
		return false;
	step.other_catch = UNWIND_NONE;
	function->state_count++;
	return unwind_add_step(function->map, step);
}

bool msvc_add_catch(struct msvc_function *function, uint32_t state, uint32_t *last,
                    struct unwind_step clause)
{
	struct unwind_map *map = function->map;

	clause.kind = UNWIND_CATCH;
	if (state >= function->state_count || !is_code(function, clause))
		return false;
	clause.next = map->steps.items[state].next;
	clause.other_catch = UNWIND_NONE;
	if (*last != UNWIND_NONE) {
		map->steps.items[*last].other_catch = (uint32_t)map->steps.count;
		*last = (uint32_t)map->steps.count;
		return unwind_add_step(map, clause);
	}
	/* A `try` has a state of its own, with nothing to destroy. */
	if (map->steps.items[state].kind != UNWIND_NOTHING)
		return false;
	map->steps.items[state] = clause;
	*last = state;
	return true;
}

bool msvc_add_range(struct msvc_function *function, uint64_t rva, uint32_t state)
{
	return (state == UNWIND_NONE || state < function->state_count) &&
	       unwind_add_range(function->map, &function->map->ranges,
	                        function->binary->base + rva - 1, state);
}

/* Empty if no function starts there. */
static struct span find_row(struct span rows, uint64_t rva)
{
	size_t low = 0;

	for (size_t high = rows.size / ROW_SIZE; low < high;) {
		size_t middle = low + (high - low) / 2;
		uint64_t start = span_uint(rows, middle * ROW_SIZE, 4);

		if (start == rva)
			return span_from(rows, middle * ROW_SIZE);
		if (start < rva)
			low = middle + 1;
		else
			high = middle;
	}
	return SPAN_EMPTY;
}

static void skip_idle_state(const struct unwind_map *map, uint32_t *step)
{
	if (*step != UNWIND_NONE && map->steps.items[*step].kind == UNWIND_NOTHING)
		*step = map->steps.items[*step].next;
}

/*
 * The handler's address says nothing in a stripped binary, so its data must prove what it is. Other
 * handlers have a count or a frame offset where those for C++ have the address of their tables.
 */
static bool read_handler_data(struct msvc_function *function, uint64_t rva)
{
	struct span info = msvc_bytes(function, rva);
	uint64_t magic = span_uint(info, 0, 4) & MAGIC_MASK;

	if (magic >= FIRST_MAGIC && magic <= LAST_MAGIC)
		return msvc_plain_read(function, info);
	return msvc_compressed_read(function, info);
}

bool msvc_read(struct unwind_map *map, const struct binary *binary, uint64_t va)
{
	struct msvc_function function = { .binary = binary,
		                          .map = map,
		                          .start = va - binary->base };
	struct span row = find_row(binary->details->functions.rows, function.start);
	struct reader reader = reader_at(msvc_bytes(&function, span_uint(row, 8, 4)), 0);
	uint8_t flags = reader_u8(&reader);

	if (!(flags & HAS_HANDLER) || flags & IS_CHAINED ||
	    !binary_function_bound(binary, va, &function.end))
		return false;
	function.end -= binary->base;
	reader_skip(&reader, 1); /* the size of the prologue */
	unsigned code_count = reader_u8(&reader);
	unsigned frame = reader_u8(&reader);

	map->frame_register = STACK_POINTER;
	if (frame & 0xf) {
		map->frame_register = frame & 0xf;
		map->frame_offset = (frame >> 4) * FRAME_OFFSET_UNIT;
	}
	reader_skip(&reader, (code_count + 1) / 2 * 4 + 4); /* the codes, padded; the handler */
	if (!read_handler_data(&function, reader_u32(&reader)))
		return false;
	/* Each step leads to an earlier one, so one pass leaves no idle state in any chain. */
	for (size_t i = 0; i < map->steps.count; i++)
		skip_idle_state(map, &map->steps.items[i].next);
	for (size_t i = 0; i < map->ranges.count; i++)
		skip_idle_state(map, &map->ranges.items[i].value);
	return true;
}
