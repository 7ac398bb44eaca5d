/* Takes the parts of a log's line off its front. Nothing is taken when the result is false. */
#pragma once

#include "base/span.h"

/* Text that was copied from a web page has no-break spaces, which are two bytes. */
static inline size_t words_space_size(struct span text)
{
	if (span_starts_with(text, " ") || span_starts_with(text, "\t"))
		return 1;
	return span_starts_with(text, "\xc2\xa0") ? 2 : 0;
}

static inline bool words_take_spaces(struct span *text)
{
	size_t before = text->size;

	while (words_space_size(*text))
		*text = span_from(*text, words_space_size(*text));
	return text->size < before;
}

static inline bool words_take(struct span *text, const char *prefix)
{
	if (!span_starts_with(*text, prefix))
		return false;
	*text = span_from(*text, strlen(prefix));
	return true;
}

/* Skips spaces, and takes all up to the next. Empty at the end. */
static inline struct span words_take_word(struct span *text)
{
	size_t size = 0;

	words_take_spaces(text);
	while (size < text->size && !words_space_size(span_from(*text, size)))
		size++;
	struct span word = span_first(*text, size);

	*text = span_from(*text, size);
	return word;
}

/* Takes all up to the end of the first occurrence. */
static inline bool words_take_through(struct span *text, const char *needle)
{
	size_t at = span_find(*text, span_of(needle));

	if (at != SIZE_MAX)
		*text = span_from(*text, at + strlen(needle));
	return at != SIZE_MAX;
}

static inline bool words_is_hex_digit(uint8_t c)
{
	return ascii_is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'f');
}

static inline bool words_is_name_byte(uint8_t c)
{
	return ascii_is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || c == '_';
}

/* In base 10, or in 16 with or without 0x. It must not run on into a word. */
static inline bool words_take_number(struct span *text, unsigned base, uint64_t *ret)
{
	struct span rest = *text;
	size_t size = 0;

	if (base == 16 && !words_take(&rest, "0x"))
		words_take(&rest, "0X");
	while (size < rest.size && words_is_name_byte(rest.data[size]))
		size++;
	if (!span_to_uint(span_first(rest, size), base, ret))
		return false;
	*text = span_from(rest, size);
	return true;
}

/* Only with 0x. */
static inline bool words_take_address(struct span *text, uint64_t *ret)
{
	return span_equal_ignoring_case(span_first(*text, 2), span_of("0x")) &&
	       words_take_number(text, 16, ret);
}
