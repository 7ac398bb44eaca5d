#include "export/dumper/quoting.h"

#include "base/utf8.h"

enum {
	REPLACEMENT = 0xfffd
};

#define LETTERS_AND_DIGITS ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true

static size_t count_within(struct span text, const bool set[256], bool wanted)
{
	size_t count = 0;

	while (count < text.size && set[text.data[count]] == wanted)
		count++;
	return count;
}

static void write_unit(struct buffer *out, uint32_t unit)
{
	buffer_text(out, "\\u");
	buffer_hex_upper(out, unit, 4);
}

/* `pairs` alternates a character and the letter that stands for it. */
static bool write_short_escape(struct buffer *out, uint32_t character, const char *pairs)
{
	for (; *pairs; pairs += 2) {
		if (character == (uint8_t)pairs[0]) {
			buffer_char(out, '\\');
			buffer_char(out, pairs[1]);
			return true;
		}
	}
	return false;
}

void quoting_guard_names(struct buffer *out, size_t start)
{
	static const bool is_syntax[256] = {
		['"'] = true, ['\''] = true, ['/'] = true, [';'] = true
	};

	start += count_within(buffer_since(out, start), is_syntax, false);
	if (start >= out->size)
		return;
	BUFFER_LOCAL(rest, 256);
	buffer_span(&rest, buffer_since(out, start));
	out->size = start;
	for (size_t i = 0; i < rest.size; i++) {
		if (is_syntax[(uint8_t)rest.data[i]])
			write_unit(out, (uint8_t)rest.data[i]);
		else
			buffer_char(out, rest.data[i]);
	}
}

void quoting_write_csharp(struct buffer *out, struct span text)
{
	buffer_char(out, '"');
	while (text.size) {
		uint32_t character = utf8_take(&text);
		if (write_short_escape(out, character, "''\"\"\\\\\aa\bb\ff\nn\rr\tt\vv"))
			continue;
		if (!character)
			buffer_text(out, "\\0");
		else if (character == UTF8_INVALID)
			utf8_write(out, REPLACEMENT);
		else if (utf8_is_control(character) || utf8_is_surrogate(character))
			write_unit(out, character);
		else
			utf8_write(out, character);
	}
	buffer_char(out, '"');
}

static void write_json_escape(struct buffer *out, uint32_t character)
{
	/* Python, in which the import scripts are written, cannot encode half a pair. */
	if (character == UTF8_INVALID || utf8_is_surrogate(character))
		character = REPLACEMENT;
	if (character > 0xffff) {
		write_unit(out, 0xd800 + ((character - 0x10000) >> 10));
		write_unit(out, 0xdc00 + (character & 0x3ff));
	} else if (!write_short_escape(out, character, "\\\\\bb\ff\nn\rr\tt")) {
		write_unit(out, character);
	}
}

void quoting_write_json(struct buffer *out, struct span text)
{
	static const bool is_plain[256] = {
		LETTERS_AND_DIGITS,   [' ' ... '!'] = true, ['#' ... '%'] = true,
		['(' ... '*'] = true, [',' ... '/'] = true, [':' ... ';'] = true,
		['='] = true,         ['?' ... '@'] = true, ['['] = true,
		[']' ... '_'] = true, ['{' ... '~'] = true,
	};

	while (text.size) {
		size_t plain = count_within(text, is_plain, true);
		buffer_span(out, span_first(text, plain));
		text = span_from(text, plain);
		if (text.size &&
		    (text.data[0] == '<' || text.data[0] == '>')) { /* the commonest escapes */
			buffer_bytes(out, text.data[0] == '<' ? "\\u003C" : "\\u003E", 6);
			text = span_from(text, 1);
		} else if (text.size) {
			write_json_escape(out, utf8_take(&text));
		}
	}
}

void quoting_write_identifier(struct buffer *out, struct span text)
{
	static const bool is_kept[256] = { LETTERS_AND_DIGITS };

	if (!text.size || !buffer_grow(out, text.size))
		return;
	char *to = out->data + out->size;
	size_t at = 0;
	for (; at < text.size && text.data[at] < 0x80; at++)
		to[at] = is_kept[text.data[at]] ? (char)text.data[at] : '_';
	out->size += at;
	for (text = span_from(text, at); text.size;) {
		uint32_t character = utf8_take(&text);
		buffer_char(out, character < 0x80 && is_kept[character] ? (char)character : '_');
		if (character > 0xffff && character != UTF8_INVALID)
			buffer_char(out, '_');
	}
}
