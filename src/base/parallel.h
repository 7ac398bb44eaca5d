#pragma once

#include <stddef.h>

/* The cores that this process may use, at most 16. */
unsigned parallel_core_count(void);

/*
 * Calls work(context, i) for each i below `count` on every core, starting them in order, and
 * returns when all are done. The caller works too, so it finishes even if no thread can start.
 */
void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context);
