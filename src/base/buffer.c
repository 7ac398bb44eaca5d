#include "base/buffer.h"

#include "base/limits.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_deinit(struct buffer *buffer)
{
	if (!buffer->borrowed)
		free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

bool buffer_grow(struct buffer *buffer, size_t size)
{
	size_t limit = buffer->limit ? MAXIMUM(buffer->limit, buffer->capacity) : LIMIT_TEXT_SIZE;

	if (size <= buffer->capacity - buffer->size)
		return true;
	if (buffer->failed || size > limit - buffer->size) {
		buffer->failed = true;
		return false;
	}
	size_t capacity = MAXIMUM(buffer->size + size, buffer->capacity * 2 + 256);
	capacity = MINIMUM(capacity, limit);
	char *data = memory_resize(buffer->borrowed ? NULL : buffer->data, capacity, 1);
	if (!data) {
		buffer->failed = true;
		return false;
	}
	if (buffer->borrowed)
		memcpy(data, buffer->data, buffer->size);
	buffer->data = data;
	buffer->capacity = capacity;
	buffer->borrowed = false;
	return true;
}

const char *buffer_cstring(struct buffer *buffer)
{
	if (buffer->failed || !buffer_grow(buffer, 1))
		return "";
	buffer->data[buffer->size] = '\0';
	return buffer->data;
}

void buffer_uint(struct buffer *buffer, uint64_t value)
{
	char digits[20];
	size_t start = sizeof(digits);

	do {
		digits[--start] = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	buffer_bytes(buffer, digits + start, sizeof(digits) - start);
}

void buffer_int(struct buffer *buffer, int64_t value)
{
	if (value < 0)
		buffer_char(buffer, '-');
	buffer_uint(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void write_hex(struct buffer *buffer, uint64_t value, unsigned min_digits,
                      const char *alphabet)
{
	unsigned digits = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;

	digits = MAXIMUM(digits, min_digits);
	if (!buffer_grow(buffer, digits))
		return;
	for (unsigned i = digits; i--; value >>= 4)
		buffer->data[buffer->size + i] = alphabet[value & 15];
	buffer->size += digits;
}

void buffer_hex(struct buffer *buffer, uint64_t value)
{
	buffer_text(buffer, "0x");
	buffer_hex_lower(buffer, value, 1);
}

void buffer_hex_lower(struct buffer *buffer, uint64_t value, unsigned min_digits)
{
	write_hex(buffer, value, min_digits, "0123456789abcdef");
}

void buffer_hex_upper(struct buffer *buffer, uint64_t value, unsigned min_digits)
{
	write_hex(buffer, value, min_digits, "0123456789ABCDEF");
}

void buffer_real(struct buffer *buffer, double value, bool single_precision)
{
	char text[40];

	for (int digits = 1; digits <= 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (single_precision ? strtof(text, NULL) == (float)value
		                     : strtod(text, NULL) == value)
			break;
	}
	/* %g writes 100 as 1e+02 when one digit is enough. */
	double shortest = strtod(text, NULL);
	if (strstr(text, "e+") && shortest > -1e15 && shortest < 1e15)
		snprintf(text, sizeof(text), "%.0f", shortest);
	buffer_text(buffer, text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int size = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (size < 0 || !buffer_grow(buffer, (size_t)size + 1))
		return;
	va_start(args, format);
	vsnprintf(buffer->data + buffer->size, (size_t)size + 1, format, args);
	va_end(args);
	buffer->size += (size_t)size;
}
