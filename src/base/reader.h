/*
 * The checked reader. After a short read every read gives 0 or an empty span, so a decoder reads
 * a whole row and tests `failed` once.
 */
#pragma once

#include "base/span.h"

struct reader {
	struct span span;
	size_t pos;
	bool failed;
};

static inline struct reader reader_at(struct span span, uint64_t offset)
{
	if (offset > span.size)
		return (struct reader){ span, span.size, true };
	return (struct reader){ span, offset, false };
}

static inline size_t reader_left(const struct reader *reader)
{
	return reader->failed ? 0 : reader->span.size - reader->pos;
}

static inline struct span reader_bytes(struct reader *reader, uint64_t size)
{
	struct span bytes;

	if (reader->failed || !span_sub(reader->span, reader->pos, size, &bytes)) {
		reader->failed = true;
		return SPAN_EMPTY;
	}
	reader->pos += size;
	return bytes;
}

static inline void reader_skip(struct reader *reader, uint64_t size)
{
	reader_bytes(reader, size);
}

/* Little-endian, 1 to 8 bytes. */
static inline uint64_t reader_uint(struct reader *reader, unsigned width)
{
	return span_uint(reader_bytes(reader, width), 0, width);
}

static inline uint8_t reader_u8(struct reader *reader)
{
	return (uint8_t)reader_uint(reader, 1);
}

static inline uint16_t reader_u16(struct reader *reader)
{
	return (uint16_t)reader_uint(reader, 2);
}

static inline uint32_t reader_u32(struct reader *reader)
{
	return (uint32_t)reader_uint(reader, 4);
}

uint64_t reader_uint_big_endian(struct reader *reader, unsigned width);

/* The bytes up to a NUL, which is consumed. */
struct span reader_cstring(struct reader *reader);

/* Reads the low `bits` (1 to 64) of a value as two's complement. */
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	uint64_t sign = (uint64_t)1 << ((bits - 1) & 63);
	return (int64_t)(((value & (sign | (sign - 1))) ^ sign) - sign);
}

/* An LEB128 number's bits, and how many it has. */
struct leb {
	uint64_t value;
	unsigned bits;
};

struct leb reader_long_leb(struct reader *reader);

/* Numbers of up to four bytes, which nearly all are, are decoded inline. */
static inline struct leb reader_leb(struct reader *reader)
{
	uint32_t word = (uint32_t)span_uint(reader->span, reader->pos, 4);
	uint32_t last_bytes = ~word & 0x80808080;

	if (reader_left(reader) < 4 || !last_bytes)
		return reader_long_leb(reader);
	if (!(word & 0x80)) { /* With a branch, the CPU can start the next read early. */
		reader->pos++;
		return (struct leb){ word & 0x7f, 7 };
	}
	unsigned size = (unsigned)__builtin_ctz(last_bytes) / 8 + 1;

	reader->pos += size;
	word &= last_bytes ^ (last_bytes - 1);
	return (struct leb){ (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) |
		                     (word >> 3 & 0xfe00000),
		             7 * size };
}

static inline uint64_t reader_uleb(struct reader *reader)
{
	return reader_leb(reader).value;
}

static inline int64_t reader_sleb(struct reader *reader)
{
	struct leb leb = reader_leb(reader);

	return sign_extend(leb.value, leb.bits);
}
