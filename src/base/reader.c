#include "base/reader.h"

uint64_t reader_uint_big_endian(struct reader *reader, unsigned width)
{
	uint64_t value = 0;

	while (width--)
		value = value << 8 | reader_u8(reader);
	return reader->failed ? 0 : value;
}

struct leb reader_long_leb(struct reader *reader)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && !reader->failed; shift += 7) {
		uint8_t byte = reader_u8(reader);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80) && !reader->failed)
			return (struct leb){ value, MINIMUM(shift + 7, 64) };
	}
	reader->failed = true;
	return (struct leb){ 0, 64 };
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
