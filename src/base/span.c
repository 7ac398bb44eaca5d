#include "base/span.h"

bool span_cstring(struct span span, size_t limit, struct span *ret)
{
	size_t end = span_find_byte(span_first(span, limit), 0);
	if (end == SIZE_MAX)
		return false;
	*ret = span_first(span, end);
	return true;
}

static size_t offset_of_match(struct span span, const void *match)
{
	return match ? (size_t)((const uint8_t *)match - span.data) : SIZE_MAX;
}

size_t span_find(struct span span, struct span needle)
{
	if (!span.size || !needle.size)
		return SIZE_MAX;
	return offset_of_match(span, memmem(span.data, span.size, needle.data, needle.size));
}

size_t span_find_byte(struct span span, uint8_t byte)
{
	return span.size ? offset_of_match(span, memchr(span.data, byte, span.size)) : SIZE_MAX;
}

size_t span_find_last_byte(struct span span, uint8_t byte)
{
	return span.size ? offset_of_match(span, memrchr(span.data, byte, span.size)) : SIZE_MAX;
}

int span_compare(struct span a, struct span b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MINIMUM(a.size, b.size)) : 0;
	return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool span_equal_ignoring_case(struct span a, struct span b)
{
	if (a.size != b.size)
		return false;
	for (size_t i = 0; i < a.size; i++)
		if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
			return false;
	return true;
}

bool span_to_uint(struct span digits, unsigned base, uint64_t *ret)
{
	uint64_t value = 0;

	for (size_t i = 0; i < digits.size; i++) {
		uint8_t c = ascii_lower(digits.data[i]);
		unsigned digit = base;
		if (ascii_is_digit(c))
			digit = c - '0';
		else if (c >= 'a' && c <= 'f')
			digit = c - 'a' + 10;
		if (digit >= base || value > (UINT64_MAX - digit) / base)
			return false;
		value = value * base + digit;
	}
	*ret = value;
	return digits.size > 0;
}
