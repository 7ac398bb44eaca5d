/*
 * x86 code may push a call's arguments, and a landing pad expects them gone. How many bytes that is
 * stands among the DWARF instructions that describe the frame; the others are skipped.
 */
#include "base/reader.h"
#include "binary/unwind/tables.h"

/* The top two bits of an instruction; if they are 0, the rest are its number. */
enum {
	SHORT_ADVANCE = 1,
	SHORT_OFFSET = 2,
	SHORT_SHIFT = 6,
	SHORT_OPERAND = 0x3f,
};

enum {
	ADVANCE_1 = 0x02,
	ADVANCE_4 = 0x04,
	ARGUMENTS_SIZE = 0x2e,
};

/* `n` is a LEB128 number, and `b` a block that starts with its size. */
static const char *const operands[SHORT_OPERAND + 1] = {
	[0x00] = "",   [0x05] = "nn", [0x06] = "n",  [0x07] = "n",  [0x08] = "n",
	[0x09] = "nn", [0x0a] = "",   [0x0b] = "",   [0x0c] = "nn", [0x0d] = "n",
	[0x0e] = "n",  [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn",
	[0x13] = "n",  [0x14] = "nn", [0x15] = "nn", [0x16] = "nb", [0x2f] = "nn",
};

static void skip_operands(struct reader *reader, const char *kinds)
{
	reader->failed |= !kinds;
	for (; kinds && *kinds; kinds++) {
		uint64_t number = reader_uleb(reader);

		if (*kinds == 'b')
			reader_skip(reader, number);
	}
}

static void read_arguments_size(struct unwind_map *map, struct reader *reader, uint64_t at)
{
	uint32_t size = (uint32_t)reader_uleb(reader);

	reader->failed |= !unwind_add_range(map, &map->pushed, at, size);
}

bool frame_program_read(struct unwind_map *map, struct span program, uint64_t start)
{
	struct reader reader = reader_at(program, 0);
	uint64_t at = start;

	while (reader_left(&reader) && unwind_spend(map, 1)) {
		unsigned code = reader_u8(&reader);

		if (code >> SHORT_SHIFT == SHORT_ADVANCE)
			at += code & SHORT_OPERAND;
		else if (code >> SHORT_SHIFT == SHORT_OFFSET)
			reader_uleb(&reader);
		else if (code >= ADVANCE_1 && code <= ADVANCE_4)
			at += reader_uint(&reader, 1U << (code - ADVANCE_1));
		else if (code == ARGUMENTS_SIZE)
			read_arguments_size(map, &reader, at);
		else if (code <= SHORT_OPERAND)
			skip_operands(&reader, operands[code]);
	}
	return !reader.failed && !map->is_cut;
}
