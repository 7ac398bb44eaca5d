/* Text that is being written. A zeroed buffer is empty. When memory runs out or the text passes its
 * limit, `failed` is set and stays set, so the caller tests it once at the end. */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
	bool failed;
	bool borrowed;  /* `data` is the caller's storage */
	uint32_t limit; /* the size that it may grow to; 0 stands for LIMIT_TEXT_SIZE */
	/* Where a renderer reports the damage that it writes about; NULL if nobody asks. */
	struct faults *faults;
};

void buffer_deinit(struct buffer *buffer);

/* Declares a buffer that starts on the stack and is released at the end of the scope. */
#define BUFFER_LOCAL(name, bytes)                              \
	char name##_storage[bytes];                            \
	__attribute__((cleanup(buffer_deinit))) struct buffer( \
		name) = { name##_storage, 0, bytes, false, true, 0, NULL }

/* Makes room for `size` more bytes. */
bool buffer_grow(struct buffer *buffer, size_t size);

static inline void buffer_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
	if (!size || (size > buffer->capacity - buffer->size && !buffer_grow(buffer, size)))
		return;
	memcpy(buffer->data + buffer->size, bytes, size);
	buffer->size += size;
}

static inline void buffer_char(struct buffer *buffer, char c)
{
	buffer_bytes(buffer, &c, 1);
}

static inline void buffer_text(struct buffer *buffer, const char *text)
{
	buffer_bytes(buffer, text, strlen(text));
}

/* Writes the bytes unescaped. For text from a game, use base/escape.h. */
static inline void buffer_span(struct buffer *buffer, struct span bytes)
{
	buffer_bytes(buffer, bytes.data, bytes.size);
}

/* What was written from `start` on, valid until the next write. */
static inline struct span buffer_since(const struct buffer *buffer, size_t start)
{
	return span_from((struct span){ (const uint8_t *)buffer->data, buffer->size }, start);
}

/* The text with a NUL after it, valid until the next write; "" after a failure. */
const char *buffer_cstring(struct buffer *buffer);

void buffer_uint(struct buffer *buffer, uint64_t value);
void buffer_int(struct buffer *buffer, int64_t value);
/* Lower case, with 0x. */
void buffer_hex(struct buffer *buffer, uint64_t value);
/* Without 0x, padded with zeros to `min_digits` (at most 16). */
void buffer_hex_lower(struct buffer *buffer, uint64_t value, unsigned min_digits);
void buffer_hex_upper(struct buffer *buffer, uint64_t value, unsigned min_digits);
/* The shortest text that reads back as this finite value, in the syntax of JSON. */
void buffer_real(struct buffer *buffer, double value, bool single_precision);
/* For messages and rare lines: much slower than the others. */
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
