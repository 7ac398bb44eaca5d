/*
 * Allocation. A failure spoils the current attempt (base/threads/attempt.h), so code deep in a
 * renderer may treat a missing index as "unknown": the render then ends with an error in place of
 * incomplete text. Code that keeps a result for later attempts compares memory_failures() first.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Release the result with free(). NULL always means failure, even for a size of 0. */
void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *old, size_t count, size_t size);

#define memory_new(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* The count is that of this thread's attempt (base/threads/attempt.h). */
uint64_t memory_failures(void);
void memory_note_failure(void);
