/* The heaps of names and of blobs (II.24.2), and the encodings of what goes into them. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"

#include <endian.h>

/* Zeroed is empty. Equal entries are stored once, and the empty one is at offset 0. */
struct heap {
	struct buffer bytes;
	struct map offsets; /* by the hash of an entry */
};

/* Each returns the entry's offset. A name must not hold NUL, and is stored as ecma_text() has it.
 */
uint32_t heap_name(struct heap *heap, struct span name);
uint32_t heap_blob(struct heap *heap, struct span blob);
/* Faster, for a blob that is not likely to come again. */
uint32_t heap_unique_blob(struct heap *heap, struct span blob);
void heap_deinit(struct heap *heap);

/* Little-endian, 1 to 8 bytes. */
static inline void ecma_uint(struct buffer *out, uint64_t value, unsigned width)
{
	value = htole64(value);
	if (out->capacity - out->size < sizeof(value)) {
		buffer_bytes(out, &value, width);
		return;
	}
	/* A copy of constant size is a single store. */
	memcpy(out->data + out->size, &value, sizeof(value));
	out->size += width;
}

/* One, two or four bytes, for a number below 2^29 (II.23.2). */
void ecma_compressed(struct buffer *out, uint32_t value);
/* Valid UTF-8: a byte that is no part of a character becomes the text `\xNN`. */
void ecma_text(struct buffer *out, struct span text);
/* The same behind its length, as the arguments of attributes have it. */
void ecma_counted_text(struct buffer *out, struct span text);
/* Pads with zeros until the bytes from `start` on are a multiple of `alignment`. */
void ecma_align(struct buffer *out, size_t start, size_t alignment);
