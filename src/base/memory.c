#include "base/memory.h"

#include <stdatomic.h>

static _Atomic uint64_t failures;

uint64_t memory_failures(void)
{
	return atomic_load(&failures);
}

void memory_note_failure(void)
{
	atomic_fetch_add(&failures, 1);
}

void *memory_zeroed(size_t count, size_t size)
{
	void *block = calloc(count ? count : 1, size ? size : 1);

	if (!block)
		memory_note_failure();
	return block;
}

void *memory_resize(void *old, size_t count, size_t size)
{
	size_t bytes;
	void *block = NULL;

	if (!__builtin_mul_overflow(count, size, &bytes))
		block = realloc(old, bytes ? bytes : 1);
	if (!block)
		memory_note_failure();
	return block;
}
