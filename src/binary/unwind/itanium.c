/* A function's language-specific data area (LSDA), whose call-site table names the landing pads. */
#include "base/sort.h"
#include "binary/details.h"
#include "binary/eh_frame.h"
#include "binary/unwind/encoding.h"
#include "binary/unwind/tables.h"

/* Until the pads are numbered, a range has its pad's offset in place of a step. */
static bool read_call_sites(struct unwind_map *map, const struct binary *binary, uint64_t start,
                            struct reader *reader)
{
	uint8_t encoding = reader_u8(reader);
	struct reader rows = reader_at(reader_bytes(reader, reader_uleb(reader)), 0);

	while (reader_left(&rows)) {
		uint64_t from = start + read_encoded(&rows, encoding, binary->pointer_size);
		uint64_t size = read_encoded(&rows, encoding, binary->pointer_size);
		uint64_t pad = read_encoded(&rows, encoding, binary->pointer_size);

		reader_uleb(&rows); /* which types it catches: the pad's code tests that again */
		if (rows.failed || pad >= UNWIND_NONE || !unwind_spend(map, 1))
			return false;
		if (pad && !(unwind_add_range(map, &map->ranges, from, (uint32_t)pad) &&
		             unwind_add_range(map, &map->ranges, from + size, UNWIND_NONE)))
			return false;
	}
	return !reader->failed;
}

/* Ranges with the same pad get the same step. */
static bool number_pads(struct unwind_map *map, uint64_t pad_base)
{
	size_t count = map->ranges.count;
	uint64_t *order = memory_new(uint64_t, count);

	for (size_t i = 0; order && i < count; i++)
		order[i] = (uint64_t)map->ranges.items[i].value << 32 | i;
	map->is_cut |= !order || !sort_numbers(order, count, 32);
	for (size_t i = 0; !map->is_cut && i < count && order[i] >> 32 != UNWIND_NONE; i++) {
		struct unwind_step pad = {
			.kind = UNWIND_PAD,
			.address = pad_base + (order[i] >> 32),
			.next = UNWIND_NONE,
			.other_catch = UNWIND_NONE,
		};

		if (!i || order[i] >> 32 != order[i - 1] >> 32)
			unwind_add_step(map, pad);
		map->ranges.items[(uint32_t)order[i]].value = (uint32_t)map->steps.count - 1;
	}
	free(order);
	return !map->is_cut;
}

bool itanium_read(struct unwind_map *map, const struct binary *binary, uint64_t va)
{
	uint64_t area = functions_find_area(binary, va);

	if (!area)
		return false;
	struct reader reader = reader_at(binary_bytes(binary, area), 0);
	uint8_t base_encoding = reader_u8(&reader);
	uint64_t pad_base = va;

	if (base_encoding != ENCODING_OMITTED)
		pad_base = read_encoded_address(&reader, area, base_encoding, binary->pointer_size);
	if (reader_u8(&reader) != ENCODING_OMITTED)
		reader_uleb(&reader); /* the distance to the table of types */
	if ((binary->cpu == CPU_X86 || binary->cpu == CPU_X86_64) &&
	    !frame_program_read(map, eh_frame_program(binary, va), va))
		return false;
	return read_call_sites(map, binary, va, &reader) && map->ranges.count &&
	       number_pads(map, pad_base);
}
