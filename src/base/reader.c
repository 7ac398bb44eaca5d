#include "base/reader.h"

uint64_t reader_uint_big_endian(struct reader *reader, unsigned width)
{
	uint64_t value = 0;

	while (width--)
		value = value << 8 | reader_u8(reader);
	return reader->failed ? 0 : value;
}

static uint64_t read_leb(struct reader *reader, unsigned *ret_bits)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && !reader->failed; shift += 7) {
		uint8_t byte = reader_u8(reader);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80) && !reader->failed) {
			*ret_bits = MINIMUM(shift + 7, 64);
			return value;
		}
	}
	reader->failed = true;
	*ret_bits = 64;
	return 0;
}

uint64_t reader_uleb(struct reader *reader)
{
	unsigned bits;
	return read_leb(reader, &bits);
}

int64_t reader_sleb(struct reader *reader)
{
	unsigned bits;
	uint64_t value = read_leb(reader, &bits);
	return sign_extend(value, bits);
}

struct span reader_cstring(struct reader *reader)
{
	struct span text;

	if (reader->failed ||
	    !span_cstring(span_from(reader->span, reader->pos), SIZE_MAX, &text)) {
		reader->failed = true;
		return SPAN_EMPTY;
	}
	reader->pos += text.size + 1;
	return text;
}
