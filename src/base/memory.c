#include "base/memory.h"

#include "base/threads/attempt.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	HUGE_PAGE = 2 << 20
};

uint64_t memory_failures(void)
{
	return attempt_context()->attempt->memory_failures;
}

void memory_note_failure(void)
{
	attempt_context()->attempt->memory_failures++;
}

/* Counts a failed allocation, and asks for huge pages for a large one: large indexes are read at
 * random, which with small pages misses the TLB nearly every time. The advice covers every page of
 * the block, because a mapping that was split in two could only grow by copying. */
static void *finish_allocation(void *block, size_t size)
{
	if (!block) {
		memory_note_failure();
	} else if (size >= 2 * HUGE_PAGE) {
		size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
		madvise((char *)block - before, before + size, MADV_HUGEPAGE);
	}
	return block;
}

void *memory_zeroed(size_t count, size_t size)
{
	return finish_allocation(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *memory_resize(void *old, size_t count, size_t size)
{
	size_t bytes;
	void *block = NULL;

	if (!__builtin_mul_overflow(count, size, &bytes))
		block = realloc(old, bytes ? bytes : 1);
	return finish_allocation(block, bytes);
}
