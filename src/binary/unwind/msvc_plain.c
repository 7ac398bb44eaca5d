/* The tables of __CxxFrameHandler3, which a function shares with its catch funclets. */
#include "base/reader.h"
#include "binary/unwind/tables.h"

enum {
	STATE_ROW_SIZE = 8,
	TRY_ROW_SIZE = 20,
	CATCH_ROW_SIZE = 20,
	RANGE_ROW_SIZE = 8,
};

/* The states of the function or funclet. Any other is that of the code around the funclet. */
struct own_states {
	uint32_t first;
	uint32_t last;
};

/* Reads a count and an address. `header` fails unless all the rows are there. */
static struct reader read_table(struct msvc_function *function, struct reader *header,
                                size_t row_size)
{
	uint64_t count = reader_u32(header);
	struct span bytes = msvc_bytes(function, reader_u32(header));

	if (count * row_size > bytes.size || !unwind_spend(function->map, count)) {
		header->failed = true;
		count = 0;
	}
	return reader_at(span_first(bytes, count * row_size), 0);
}

static bool read_states(struct msvc_function *function, struct reader rows)
{
	while (reader_left(&rows)) {
		struct unwind_step step = { .next = reader_u32(&rows) };
		uint32_t funclet = reader_u32(&rows);

		step.kind = funclet ? UNWIND_CLEAN_UP : UNWIND_NOTHING;
		step.address = function->binary->base + funclet;
		if (!msvc_add_state(function, step))
			return false;
	}
	return true;
}

static bool read_tries(struct msvc_function *function, struct reader rows, struct own_states *own)
{
	while (reader_left(&rows)) {
		uint32_t state = reader_u32(&rows);
		struct own_states in_catch = { .first = reader_u32(&rows) + 1 };
		uint32_t last = UNWIND_NONE;

		in_catch.last = reader_u32(&rows);
		struct reader clauses = read_table(function, &rows, CATCH_ROW_SIZE);

		while (reader_left(&clauses)) {
			struct span row = reader_bytes(&clauses, CATCH_ROW_SIZE);
			uint64_t funclet = span_uint(row, 12, 4);
			struct unwind_step clause = { .address = function->binary->base + funclet,
				                      .object = (uint32_t)span_uint(row, 8, 4) };

			if (funclet == function->start)
				*own = in_catch;
			if (!msvc_add_catch(function, state, &last, clause))
				return false;
		}
	}
	return !rows.failed;
}

static uint32_t if_own(struct own_states own, uint32_t state)
{
	return state >= own.first && state <= own.last ? state : UNWIND_NONE;
}

bool msvc_plain_read(struct msvc_function *function, struct span info)
{
	struct unwind_map *map = function->map;
	struct reader header = reader_at(info, 4);
	struct reader states = read_table(function, &header, STATE_ROW_SIZE);
	struct reader tries = read_table(function, &header, TRY_ROW_SIZE);
	struct reader ranges = read_table(function, &header, RANGE_ROW_SIZE);
	struct own_states own = { 0, UNWIND_NONE };

	if (header.failed || !read_states(function, states) || !read_tries(function, tries, &own))
		return false;
	for (size_t i = 0; i < map->steps.count; i++)
		map->steps.items[i].next = if_own(own, map->steps.items[i].next);
	while (reader_left(&ranges)) {
		uint32_t rva = reader_u32(&ranges);

		if (!msvc_add_range(function, rva, if_own(own, reader_u32(&ranges))))
			return false;
	}
	return true;
}
