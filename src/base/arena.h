/* Many small allocations, released together. Zeroed is empty. Not for two threads at once. */
#pragma once

#include "base/span.h"

struct arena {
	struct arena_block *newest;
};

/* Zeroed and aligned to 8 bytes; NULL when memory runs out. */
void *arena_alloc(struct arena *arena, size_t size);
/* A copy with a NUL after it; NULL when memory runs out. */
char *arena_copy(struct arena *arena, struct span text);
void arena_deinit(struct arena *arena);
