#include "base/utf8.h"

static unsigned sequence_length(uint8_t first)
{
	if (first >= 0xf0)
		return first <= 0xf4 ? 4 : 0;
	if (first >= 0xe0)
		return 3;
	return first >= 0xc2 ? 2 : 0;
}

uint32_t utf8_take(struct span *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	struct span whole = *text;
	uint8_t first = (uint8_t)span_uint(whole, 0, 1);

	*text = span_from(whole, 1);
	if (first < 0x80)
		return first;
	unsigned length = sequence_length(first);
	if (!length)
		return UTF8_INVALID;
	uint32_t character = first & (0x7fU >> length);
	for (unsigned i = 1; i < length; i++) {
		uint8_t next = (uint8_t)span_uint(whole, i, 1);
		if ((next & 0xc0) != 0x80)
			return UTF8_INVALID;
		character = character << 6 | (next & 0x3fU);
	}
	if (character < smallest[length] || character > 0x10ffff)
		return UTF8_INVALID;
	*text = span_from(whole, length);
	return character;
}

void utf8_write(struct buffer *out, uint32_t character)
{
	if (character < 0x80) {
		buffer_char(out, (char)character);
		return;
	}
	unsigned following = 1U + (character >= 0x800) + (character >= 0x10000);
	buffer_char(out, (char)(0xff80U >> following | character >> (6 * following)));
	while (following--)
		buffer_char(out, (char)(0x80 | (character >> (6 * following) & 0x3f)));
}

static bool is_within(uint32_t character, uint32_t first, uint32_t last)
{
	return character >= first && character <= last;
}

bool utf8_is_control(uint32_t character)
{
	return character < 0x20 || is_within(character, 0x7f, 0x9f) ||
	       is_within(character, 0x2028, 0x202e) || is_within(character, 0x2066, 0x2069);
}

bool utf8_is_blank(uint32_t character)
{
	return character == ' ' || character == 0xa0 || character == 0xad || character == 0x61c ||
	       character == 0x1680 || character == 0x180e || is_within(character, 0x2000, 0x200f) ||
	       character == 0x202f || is_within(character, 0x205f, 0x206f) || character == 0x3000 ||
	       character == 0xfeff;
}
