#include "game/registration/array.h"

bool array_init(const struct binary *binary, uint64_t va, uint64_t count, uint32_t stride,
                struct array *ret)
{
	*ret = (struct array){ .stride = stride };
	if (!va)
		return true;
	if (count >= UINT32_MAX || (count && !binary_is_mapped(binary, va, count * stride)))
		return false;
	ret->va = va;
	ret->count = (uint32_t)count;
	ret->bytes = span_first(binary_bytes(binary, va), count * stride);
	return true;
}

uint32_t array_search(const struct array *array, uint32_t key)
{
	uint32_t low = 0;

	for (uint32_t high = array->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		if (array_uint(array, middle, 0, 4) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low < array->count && array_uint(array, low, 0, 4) == key ? low : UINT32_MAX;
}
