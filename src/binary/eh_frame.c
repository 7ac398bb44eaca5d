#include "binary/eh_frame.h"

#include "base/reader.h"
#include "binary/details.h"

/* A pointer's encoding: its form in the low bits, what it is relative to in the high. */
enum {
	FORM_WORD = 0x00,
	FORM_ULEB = 0x01,
	FORM_U16 = 0x02,
	FORM_U32 = 0x03,
	FORM_U64 = 0x04,
	FORM_SIGNED = 0x08,
	FORM_MASK = 0x0f,
	RELATIVE_TO_PLACE = 0x10,
	RELATIVE_TO_HEADER = 0x30,
	RELATIVE_MASK = 0x70,
};

enum {
	SEARCH_ROW_SIZE = 8,
	/* The part of a common entry that holds its augmentation is far shorter. */
	COMMON_ENTRY_PREFIX = 96,
};

static uint64_t read_encoded(struct reader *reader, unsigned encoding, unsigned pointer_size)
{
	unsigned form = encoding & FORM_MASK & ~FORM_SIGNED;

	if (form == FORM_ULEB)
		return encoding & FORM_SIGNED ? (uint64_t)reader_sleb(reader) : reader_uleb(reader);
	if (form > FORM_U64) {
		reader->failed = true;
		return 0;
	}
	unsigned width = form == FORM_WORD ? pointer_size : 2u << (form - FORM_U16);
	uint64_t value = reader_uint(reader, width);
	return encoding & FORM_SIGNED ? (uint64_t)sign_extend(value, 8 * width) : value;
}

/* How the frame entries that refer to this common entry encode their addresses. */
static bool read_common_entry(const struct binary *binary, uint64_t va, unsigned *ret)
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
	*ret = FORM_WORD;
	for (size_t i = 0; i < augmentation.size; i++) {
		uint8_t letter = augmentation.data[i];
		if (letter == 'R') {
			*ret = reader_u8(&reader);
			break;
		}
		if (letter == 'z')
			reader_uleb(&reader);
		else if (letter == 'L')
			reader_skip(&reader, 1);
		else if (letter == 'P')
			read_encoded(&reader, reader_u8(&reader), binary->pointer_size);
	}
	return !reader.failed;
}

/* False for a common entry, and for one that cannot be read. */
static bool read_frame_entry(const struct binary *binary, uint64_t va, uint64_t *ret_start,
                             uint64_t *ret_size)
{
	struct reader reader = reader_at(binary_bytes(binary, va), 4);
	uint32_t distance = reader_u32(&reader);
	unsigned encoding;

	if (!distance || !read_common_entry(binary, va + 4 - distance, &encoding))
		return false;
	*ret_start = read_encoded(&reader, encoding, binary->pointer_size);
	if ((encoding & RELATIVE_MASK) == RELATIVE_TO_PLACE)
		*ret_start += va + 8;
	*ret_size = read_encoded(&reader, encoding, binary->pointer_size);
	return !reader.failed && *ret_size <= UINT32_MAX;
}

static uint64_t search_cell(const struct function_table *table, size_t offset)
{
	return table->rows_rva + sign_extend(span_uint(table->rows, offset, 4), 32);
}

static uint64_t search_start(const struct function_table *table, size_t i)
{
	return search_cell(table, i * SEARCH_ROW_SIZE);
}

static uint64_t search_size(const struct binary *binary, size_t i)
{
	uint64_t rva = search_cell(&binary->details->functions, i * SEARCH_ROW_SIZE + 4);
	uint64_t start, size;

	return read_frame_entry(binary, binary->base + rva, &start, &size) ? size : 0;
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
}

bool eh_frame_list(struct binary *binary, uint64_t va, uint64_t size)
{
	struct function_table *table = &binary->details->functions;
	struct reader reader = reader_at(span_first(binary_bytes(binary, va), size), 0);

	for (;;) {
		uint64_t entry = va + reader.pos;
		uint64_t start, length;
		if (!reader_bytes(&reader, reader_u32(&reader)).size)
			return functions_finish_list(table);
		if (read_frame_entry(binary, entry, &start, &length) &&
		    !functions_list(table, start - binary->base, length))
			return false;
	}
}
