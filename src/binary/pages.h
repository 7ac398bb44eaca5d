/* Large blocks straight from the kernel, in huge pages where it gives them. */
#pragma once

#include "base/span.h"

struct pages {
	uint8_t *data; /* zeroed */
	void *mapping; /* NULL for a small block, which comes from the heap */
	size_t mapping_size;
};

/* False when memory runs out. */
bool pages_init(struct pages *pages, size_t size);
void pages_deinit(struct pages *pages);

/* As memcpy, on every core when that pays. */
void pages_copy(uint8_t *to, struct span from);
