#include "base/escape.h"

#include "base/utf8.h"

#define EACH_BYTE(value) ((uint64_t)(value)*0x0101010101010101)

/* Whether all eight bytes are printable ASCII, and in quoted text also neither " nor \. Each term
 * sets the top bit of a byte that is out of range. */
static bool is_plain_word(uint64_t word, bool quoted)
{
	uint64_t marks = (word - EACH_BYTE(0x20)) | (word + EACH_BYTE(1)) | word;

	if (quoted)
		marks |= ((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
		         ((word ^ EACH_BYTE('\\')) - EACH_BYTE(1));
	return !(marks & EACH_BYTE(0x80));
}

static size_t count_plain(struct span text, bool quoted)
{
	size_t count = 0;

	while (text.size - count >= 8 && is_plain_word(span_uint(text, count, 8), quoted))
		count += 8;
	for (; count < text.size; count++) {
		uint8_t c = text.data[count];
		if (c < 0x20 || c >= 0x7f || (quoted && (c == '"' || c == '\\')))
			break;
	}
	return count;
}

static char short_escape(uint32_t character)
{
	static const char from[] = "\"\\\n\r\t\b\f";
	static const char to[] = "\"\\nrtbf";

	for (size_t i = 0; from[i]; i++)
		if (character == (uint8_t)from[i])
			return to[i];
	return 0;
}

static void write_escaped(struct buffer *out, struct span text, bool quoted)
{
	while (text.size && !out->failed) {
		size_t plain = count_plain(text, quoted);
		buffer_span(out, span_first(text, plain));
		text = span_from(text, plain);
		if (!text.size)
			break;
		uint32_t character = utf8_take(&text);
		if (quoted && short_escape(character)) {
			buffer_char(out, '\\');
			buffer_char(out, short_escape(character));
		} else if (character == UTF8_INVALID) {
			buffer_text(out, "\\ufffd");
		} else if (utf8_is_control(character) || utf8_is_surrogate(character)) {
			buffer_text(out, "\\u");
			buffer_hex_lower(out, character, 4);
		} else {
			utf8_write(out, character);
		}
	}
}

void escape_name(struct buffer *out, struct span name)
{
	write_escaped(out, name, false);
}

void escape_json(struct buffer *out, struct span text)
{
	buffer_char(out, '"');
	write_escaped(out, text, true);
	buffer_char(out, '"');
}
