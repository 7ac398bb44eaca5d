#include "game/burst/manifest.h"

#include "base/reader.h"
#include "base/utf8.h"

static struct span convert_utf16(struct span bytes, struct buffer *out)
{
	bool is_big_endian = span_starts_with(bytes, "\xfe");
	struct reader reader = reader_at(bytes, 2);

	/* No name in C# has a character beyond the first plane, so surrogates are not joined. */
	while (reader_left(&reader) >= 2)
		utf8_write(out, is_big_endian ? reader_uint_big_endian(&reader, 2)
		                              : reader_u16(&reader));
	return buffer_since(out, 0);
}

struct burst_manifest burst_manifest_open(struct span bytes, struct buffer *storage)
{
	if (span_starts_with(bytes, "\xff\xfe") || span_starts_with(bytes, "\xfe\xff"))
		bytes = convert_utf16(bytes, storage);
	else if (span_starts_with(bytes, "\xef\xbb\xbf"))
		bytes = span_from(bytes, 3);
	return (struct burst_manifest){ .rest = bytes };
}

/* Without the blanks around it. It ends at LF, CRLF or CR. */
static struct span take_line(struct span *text)
{
	size_t size = 0;

	while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
		size++;
	struct span line = span_first(*text, size);
	*text = span_from(*text, size + (span_starts_with(span_from(*text, size), "\r\n") ? 2 : 1));
	while (line.size && line.data[line.size - 1] <= ' ')
		line.size--;
	while (line.size && line.data[0] <= ' ')
		line = span_from(line, 1);
	return line;
}

bool burst_is_hash(struct span text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!ascii_is_digit(text.data[i]) && (text.data[i] < 'a' || text.data[i] > 'f'))
			return false;
	return text.size == BURST_HASH_SIZE;
}

static bool take_option(struct span line, const char *option, struct span *ret)
{
	*ret = span_from(line, strlen(option));
	return span_starts_with(line, option);
}

static enum burst_line_kind split_method(struct burst_line *line)
{
	struct span whole = line->text;

	if (whole.size <= BURST_HASH_SIZE + 2)
		return BURST_LINE_DAMAGED;
	line->text = span_first(whole, whole.size - BURST_HASH_SIZE - 2);
	line->hash = span_from(whole, line->text.size + 2);
	return span_starts_with(span_from(whole, line->text.size), "--") &&
	                       burst_is_hash(line->hash)
	               ? BURST_LINE_METHOD
	               : BURST_LINE_DAMAGED;
}

bool burst_manifest_next(struct burst_manifest *manifest, struct burst_line *ret)
{
	while (manifest->rest.size) {
		struct span line = take_line(&manifest->rest);

		*ret = (struct burst_line){ .number = ++manifest->line_number };
		if (take_option(line, "--platform=", &ret->text))
			ret->kind = BURST_LINE_GROUP;
		else if (take_option(line, "--target=", &ret->text))
			ret->kind = BURST_LINE_TARGET;
		else if (take_option(line, "--method=", &ret->text))
			ret->kind = split_method(ret);
		else
			continue;
		return true;
	}
	return false;
}
