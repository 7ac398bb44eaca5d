#include "binary/eh_frame.h"

#include "binary/details.h"
#include "binary/unwind/encoding.h"

enum {
	SEARCH_ROW_SIZE = 8,
	/* How much of a common entry (CIE) is read. The fields that are needed end far earlier. */
	COMMON_ENTRY_PREFIX = 96,
};

/* How the frame entries that refer to a common entry encode their addresses. */
struct encodings {
	unsigned code;
	unsigned area;
};

struct frame_entry {
	uint64_t start;
	uint64_t size;
	uint64_t area;       /* its language-specific data, or 0 */
	struct span program; /* with an area: the instructions that describe its frame */
};

static bool read_common_entry(const struct binary *binary, uint64_t va, struct encodings *ret)
{
	struct reader reader =
		reader_at(span_first(binary_bytes(binary, va), COMMON_ENTRY_PREFIX), 8);
	uint8_t version = reader_u8(&reader);
	struct span augmentation = reader_cstring(&reader);

	reader_uleb(&reader); /* code alignment */
	reader_sleb(&reader); /* data alignment */
	read_encoded(&reader, FORM_ULEB, 0);
	if (version != 1 && version != 3)
		return false;
	*ret = (struct encodings){ FORM_WORD, ENCODING_OMITTED };
	for (size_t i = 0; i < augmentation.size; i++) {
		uint8_t letter = augmentation.data[i];

		if (letter == 'z')
			reader_uleb(&reader);
		else if (letter == 'R')
			ret->code = reader_u8(&reader);
		else if (letter == 'L')
			ret->area = reader_u8(&reader);
		else if (letter == 'P')
			read_encoded(&reader, reader_u8(&reader), binary->pointer_size);
	}
	return !reader.failed;
}

/* False for a common entry, and for one that cannot be read. */
static bool read_frame_entry(const struct binary *binary, uint64_t va, struct frame_entry *ret)
{
	struct reader reader = reader_at(binary_bytes(binary, va), 4);
	uint32_t distance = reader_u32(&reader);
	struct encodings encodings;

	if (!distance || !read_common_entry(binary, va + 4 - distance, &encodings))
		return false;
	ret->start = read_encoded_address(&reader, va, encodings.code, binary->pointer_size);
	ret->size = read_encoded(&reader, encodings.code, binary->pointer_size);
	ret->area = 0;
	ret->program = SPAN_EMPTY;
	if (reader.failed || ret->size > UINT32_MAX)
		return false;
	uint64_t extra = encodings.area == ENCODING_OMITTED ? 0 : reader_uleb(&reader);

	if (extra) {
		struct span entry = span_first(reader.span, 4 + span_uint(reader.span, 0, 4));

		ret->program = span_from(span_from(entry, reader.pos), extra);
		ret->area = read_encoded_address(&reader, va, encodings.area, binary->pointer_size);
	}
	return true;
}

static uint64_t search_cell(const struct function_table *table, size_t offset)
{
	return table->rows_rva + sign_extend(span_uint(table->rows, offset, 4), 32);
}

static uint64_t search_start(const struct function_table *table, size_t i)
{
	return search_cell(table, i * SEARCH_ROW_SIZE);
}

static struct frame_entry search_entry(const struct binary *binary, size_t i)
{
	uint64_t rva = search_cell(&binary->details->functions, i * SEARCH_ROW_SIZE + 4);
	struct frame_entry entry;

	return read_frame_entry(binary, binary->base + rva, &entry) ? entry
	                                                            : (struct frame_entry){ 0 };
}

static uint64_t search_size(const struct binary *binary, size_t i)
{
	return search_entry(binary, i).size;
}

static uint64_t search_area(const struct binary *binary, size_t i)
{
	return search_entry(binary, i).area;
}

struct span eh_frame_program(const struct binary *binary, uint64_t va)
{
	const struct function_table *table = &binary->details->functions;
	size_t count = functions_count_up_to(table, va - binary->base);

	return count && table->area == search_area ? search_entry(binary, count - 1).program
	                                           : SPAN_EMPTY;
}

void eh_frame_use_header(struct binary *binary, uint64_t va)
{
	struct function_table *table = &binary->details->functions;
	struct reader reader = reader_at(binary_bytes(binary, va), 0);
	uint8_t version = reader_u8(&reader);
	uint8_t frame_encoding = reader_u8(&reader);
	uint8_t count_encoding = reader_u8(&reader);
	uint8_t row_encoding = reader_u8(&reader);

	read_encoded(&reader, frame_encoding, binary->pointer_size);
	uint64_t count = read_encoded(&reader, count_encoding, binary->pointer_size);
	if (version != 1 || row_encoding != (RELATIVE_TO_HEADER | FORM_SIGNED | FORM_U32) ||
	    count > reader_left(&reader) / SEARCH_ROW_SIZE)
		return;
	table->rows = reader_bytes(&reader, count * SEARCH_ROW_SIZE);
	table->rows_rva = va - binary->base;
	table->count = count;
	table->start = search_start;
	table->size = search_size;
	table->area = search_area;
}

static bool list_entries(struct binary *binary, uint64_t va, uint64_t size, bool with_bounds)
{
	struct function_table *table = &binary->details->functions;
	struct reader reader = reader_at(span_first(binary_bytes(binary, va), size), 0);

	for (;;) {
		uint64_t at = va + reader.pos;
		struct frame_entry entry;

		if (!reader_bytes(&reader, reader_u32(&reader)).size)
			return true;
		if (!read_frame_entry(binary, at, &entry))
			continue;
		uint64_t rva = entry.start - binary->base;

		if (with_bounds && !functions_list(table, rva, entry.size))
			return false;
		if (entry.area && !functions_list_area(table, rva, entry.area - binary->base))
			return false;
	}
}

bool eh_frame_list(struct binary *binary, uint64_t va, uint64_t size)
{
	return list_entries(binary, va, size, true) &&
	       functions_finish_list(&binary->details->functions);
}

bool eh_frame_list_areas(struct binary *binary, uint64_t va, uint64_t size)
{
	return list_entries(binary, va, size, false);
}
