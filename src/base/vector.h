/* A growable array of any type. Zeroed is empty. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

#define VECTOR(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* `items` is the address of the array's pointer. */
bool vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Both are false when memory runs out. */
#define vector_reserve(vector, needed)     \
	((needed) <= (vector)->capacity || \
	 vector_grow(&(vector)->items, &(vector)->capacity, needed, sizeof((vector)->items[0])))
#define vector_push(vector, ...)                        \
	(vector_reserve(vector, (vector)->count + 1) && \
	 ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

#define vector_deinit(vector)                                   \
	(free((void *)(vector)->items), (vector)->items = NULL, \
	 (vector)->count = (vector)->capacity = 0)
