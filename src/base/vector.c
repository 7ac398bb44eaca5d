#include "base/vector.h"

#include <string.h>

bool vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t grown = *capacity + *capacity / 2 + 16;
	void *block;

	if (grown < needed)
		grown = needed;
	memcpy((void *)&block, items, sizeof(block));
	block = memory_resize(block, grown, item_size);
	if (!block)
		return false;
	memcpy(items, (const void *)&block, sizeof(block));
	*capacity = grown;
	return true;
}
