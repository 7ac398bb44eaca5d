/* The tables of __CxxFrameHandler4. A catch funclet has its own, with its own states. */
#include "base/reader.h"
#include "binary/unwind/tables.h"

/* The first byte of the tables. */
enum {
	IS_SEPARATED = 0x02, /* the function lies in pieces, each with a table of ranges */
	HAS_LAYOUT_FLAGS = 0x04,
	HAS_STATES = 0x08,
	HAS_TRIES = 0x10,
	RESERVED = 0x80,
};

/* The first byte of a catch clause. */
enum {
	HAS_ADJECTIVES = 0x01,
	HAS_TYPE = 0x02,
	HAS_OBJECT = 0x04,
	CONTINUES_AT_RVA = 0x08,
	CONTINUATION_COUNT_SHIFT = 4,
};

/* The ones at the low end of the first byte count the bytes that follow it. */
static uint32_t read_number(struct reader *reader)
{
	unsigned first = reader_u8(reader);
	unsigned more = (unsigned)__builtin_ctz(~first);

	if (more >= 4)
		return reader_u32(reader);
	uint64_t rest = more ? reader_uint(reader, more) : 0;

	return (uint32_t)((rest << 8 | first) >> (more + 1));
}

/* Each table starts with its count. The reader fails if that many rows cannot be there. */
static uint32_t open_table(struct msvc_function *function, uint32_t rva, struct reader *ret)
{
	*ret = reader_at(msvc_bytes(function, rva), 0);
	uint32_t count = read_number(ret);

	ret->failed |= count > reader_left(ret) || !unwind_spend(function->map, count);
	return ret->failed ? 0 : count;
}

/* A state names the next by the distance back to its row. `rows` has the position of each. */
static bool find_state(const size_t *rows, uint32_t state, uint32_t distance, uint32_t *ret)
{
	uint32_t low = 0;

	*ret = UNWIND_NONE;
	if (distance > rows[state] - rows[0])
		return true;
	for (uint32_t high = state; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (rows[middle] < rows[state] - distance)
			low = middle + 1;
		else
			high = middle;
	}
	*ret = low;
	return rows[low] == rows[state] - distance;
}

static bool read_states(struct msvc_function *function, uint32_t rva)
{
	static const enum unwind_kind kinds[] = { UNWIND_NOTHING, UNWIND_DESTROY,
		                                  UNWIND_DESTROY_POINTED, UNWIND_CLEAN_UP };
	struct reader reader;
	uint32_t count = open_table(function, rva, &reader);
	size_t *rows = memory_new(size_t, count + 1);

	function->map->is_cut |= !rows;
	for (uint32_t i = 0; rows && i < count && !reader.failed; i++) {
		rows[i] = reader.pos;
		uint32_t link = read_number(&reader);
		struct unwind_step step = { .kind = kinds[link & 3] };

		if (step.kind != UNWIND_NOTHING)
			step.address = function->binary->base + reader_u32(&reader);
		if (step.kind == UNWIND_DESTROY || step.kind == UNWIND_DESTROY_POINTED)
			step.object = read_number(&reader);
		if (!find_state(rows, i, link >> 2, &step.next) || !msvc_add_state(function, step))
			reader.failed = true;
	}
	free(rows);
	return !reader.failed && !function->map->is_cut;
}

static struct unwind_step read_clause(const struct msvc_function *function, struct reader *reader)
{
	uint64_t base = function->binary->base;
	unsigned flags = reader_u8(reader);
	struct unwind_step clause = { .continuation_count = flags >> CONTINUATION_COUNT_SHIFT };

	if (flags & HAS_ADJECTIVES)
		read_number(reader);
	if (flags & HAS_TYPE)
		reader_skip(reader, 4);
	if (flags & HAS_OBJECT)
		clause.object = read_number(reader);
	clause.address = base + reader_u32(reader);
	reader->failed |= clause.continuation_count > ARRAY_SIZE(clause.continuations);
	for (unsigned i = 0; i < clause.continuation_count && !reader->failed; i++) {
		if (flags & CONTINUES_AT_RVA)
			clause.continuations[i] = base + reader_u32(reader);
		else
			clause.continuations[i] = base + function->start + read_number(reader);
	}
	return clause;
}

static bool read_tries(struct msvc_function *function, uint32_t rva)
{
	struct reader reader, clauses;

	for (uint32_t left = open_table(function, rva, &reader); left; left--) {
		uint32_t state = read_number(&reader);
		uint32_t last = UNWIND_NONE;

		read_number(&reader); /* the last state of the block */
		read_number(&reader); /* the last of its clauses */
		for (uint32_t i = open_table(function, reader_u32(&reader), &clauses); i; i--)
			if (!msvc_add_catch(function, state, &last,
			                    read_clause(function, &clauses)))
				return false;
		if (clauses.failed)
			return false;
	}
	return !reader.failed;
}

static bool read_ranges(struct msvc_function *function, uint32_t rva)
{
	struct reader reader;
	uint64_t at = function->start;

	for (uint32_t left = open_table(function, rva, &reader); left; left--) {
		at += read_number(&reader);
		if (at > function->end || !msvc_add_range(function, at, read_number(&reader) - 1))
			return false;
	}
	return !reader.failed;
}

/* The ranges of the piece that the function starts with; 0 if it has none. */
static uint32_t find_piece(struct msvc_function *function, uint32_t rva)
{
	struct reader reader;

	for (uint32_t left = open_table(function, rva, &reader); left; left--) {
		uint32_t start = reader_u32(&reader);
		uint32_t ranges = reader_u32(&reader);

		if (start == function->start)
			return ranges;
	}
	return 0;
}

bool msvc_compressed_read(struct msvc_function *function, struct span info)
{
	struct reader reader = reader_at(info, 0);
	unsigned flags = reader_u8(&reader);

	if (flags & RESERVED || !(flags & HAS_STATES))
		return false;
	if (flags & HAS_LAYOUT_FLAGS)
		read_number(&reader);
	if (!read_states(function, reader_u32(&reader)))
		return false;
	if (flags & HAS_TRIES && !read_tries(function, reader_u32(&reader)))
		return false;
	uint32_t ranges = reader_u32(&reader);

	return read_ranges(function, flags & IS_SEPARATED ? find_piece(function, ranges) : ranges);
}
