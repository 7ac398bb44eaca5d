/* An array in the binary, checked once so that reading a row needs no address lookup. */
#pragma once

#include "binary/binary.h"

struct array {
	uint64_t va; /* 0 if absent */
	uint32_t count;
	uint32_t stride;
	struct span bytes; /* may end early: the rest is zero-fill */
};

/* False, and empty, if the rows are not all mapped. A NULL pointer gives an empty array. */
bool array_init(const struct binary *binary, uint64_t va, uint64_t count, uint32_t stride,
                struct array *ret);

/* The number at `offset` within a row; 0 past the array. */
static inline uint64_t array_uint(const struct array *array, uint32_t row, unsigned offset,
                                  unsigned width)
{
	uint64_t at = (uint64_t)row * array->stride + offset;

	if (at + width > array->bytes.size && at < array->bytes.size)
		width = (unsigned)(array->bytes.size - at);
	return span_uint(array->bytes, at, width);
}

/* A row of an array of pointers or of integers. */
static inline uint64_t array_at(const struct array *array, uint32_t row)
{
	return array_uint(array, row, 0, array->stride);
}

/* The first row whose leading 32 bits are `key`, in an array sorted by them; or UINT32_MAX. */
uint32_t array_search(const struct array *array, uint32_t key);
