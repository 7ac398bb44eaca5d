#include "base/quoted.h"

#include "base/utf8.h"

bool quoted_take(struct span *text, struct span *ret)
{
	if (!span_starts_with(*text, "\"") && !span_starts_with(*text, "'"))
		return false;
	for (size_t i = 1; i < text->size; i += text->data[i] == '\\' ? 2 : 1) {
		if (text->data[i] == text->data[0]) {
			*ret = span_first(span_from(*text, 1), i - 1);
			*text = span_from(*text, i + 1);
			return true;
		}
	}
	return false;
}

void quoted_unescape(struct buffer *out, struct span content)
{
	static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";

	for (size_t at;
	     (at = span_find_byte(content, '\\')) != SIZE_MAX && at + 1 < content.size;) {
		char escaped = (char)content.data[at + 1];
		const char *letter = memchr(letters, escaped, sizeof(letters) - 1);
		struct span digits;
		uint64_t character;

		buffer_span(out, span_first(content, at));
		content = span_from(content, at + 2);
		if (escaped == 'u' && span_sub(content, 0, 4, &digits) &&
		    span_to_uint(digits, 16, &character)) {
			utf8_write(out, (uint32_t)character);
			content = span_from(content, digits.size);
		} else {
			buffer_bytes(out, letter ? &controls[letter - letters] : &escaped, 1);
		}
	}
	buffer_span(out, content);
}
