/*
 * Allocation. Every failure is counted, so code deep in a renderer may treat a missing index as
 * "unknown": whoever serves the file compares the count before and after, and reports an error
 * in place of incomplete text.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Release with free(). None returns NULL for a size of 0. */
void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *old, size_t count, size_t size);

#define memory_new(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* The count is that of this thread's attempt (base/threads/attempt.h). */
uint64_t memory_failures(void);
void memory_note_failure(void);
