/*
 * src/base/ holds what every other layer uses. A span is a pointer and a size that borrow bytes,
 * and all input is read through spans, directly or with the cursor of reader.h, so that each read
 * is bounds-checked. error.h reports failures, buffer.h and escape.h write text, memory.h,
 * vector.h, hash.h, groups.h and arena.h hold data, and limits.h caps what an input may ask for.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))

struct span {
	const uint8_t *data;
	size_t size;
};

#define SPAN_EMPTY ((struct span){ NULL, 0 })

static inline struct span span_of(const char *text)
{
	return (struct span){ (const uint8_t *)text, strlen(text) };
}

static inline bool span_sub(struct span span, uint64_t offset, uint64_t size, struct span *ret)
{
	if (offset > span.size || size > span.size - offset) /* offset + size could wrap */
		return false;
	*ret = (struct span){ offset ? span.data + offset : span.data, size };
	return true;
}

/* What follows `offset`; empty if that is past the end. */
static inline struct span span_from(struct span span, uint64_t offset)
{
	if (offset >= span.size)
		return SPAN_EMPTY;
	return (struct span){ span.data + offset, span.size - offset };
}

/* At most the first `size` bytes. */
static inline struct span span_first(struct span span, uint64_t size)
{
	return (struct span){ span.data, size < span.size ? size : span.size };
}

/* The little-endian number of 1 to 8 bytes at `offset`; 0 if it is not all there. */
static inline uint64_t span_uint(struct span span, uint64_t offset, unsigned width)
{
	if (offset >= span.size || width > span.size - offset)
		return 0;
	const uint8_t *at = span.data + offset;
	uint64_t value = 0;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	if (width == 4) {
		uint32_t word;
		memcpy(&word, at, 4);
		return word;
	}
	if (width == 8) {
		memcpy(&value, at, 8);
		return value;
	}
#endif
	while (width--)
		value = value << 8 | at[width];
	return value;
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is_zero(struct span span)
{
	return span_uint(span, 0, 1) == 0 &&
	       span_equal(span_first(span, span.size - 1), span_from(span, 1));
}

/* As a file does whose room was reserved for a download that did not finish. */
static inline bool span_ends_in_zero_page(struct span span)
{
	return span.size > 4096 && span_is_zero(span_from(span, span.size - 4096));
}

static inline bool span_is(struct span span, const char *text)
{
	return span_equal(span, span_of(text));
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
	return span_is(span_first(span, strlen(prefix)), prefix);
}

static inline bool span_ends_with(struct span span, const char *suffix)
{
	size_t size = strlen(suffix);
	return span.size >= size && span_is(span_from(span, span.size - size), suffix);
}

/* The bytes before the first NUL. False if there is none among the first `limit`. */
bool span_cstring(struct span span, size_t limit, struct span *ret);

/* These return the offset of the match, or SIZE_MAX. */
size_t span_find(struct span span, struct span needle);
size_t span_find_byte(struct span span, uint8_t byte);
size_t span_find_last_byte(struct span span, uint8_t byte);

/* Orders as memcmp does; a prefix comes first. */
int span_compare(struct span a, struct span b);
bool span_equal_ignoring_case(struct span a, struct span b);

static inline uint8_t ascii_lower(uint8_t c)
{
	return c >= 'A' && c <= 'Z' ? (uint8_t)(c + ('a' - 'A')) : c;
}

static inline bool ascii_is_digit(uint8_t c)
{
	return c >= '0' && c <= '9';
}

/* Parses digits alone, in base 10 or 16. False if there are none, or on overflow. */
bool span_to_uint(struct span digits, unsigned base, uint64_t *ret);
