#include "input/blob.h"

#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t page_floor(size_t size)
{
	return size - size % (size_t)sysconf(_SC_PAGESIZE);
}

static size_t page_ceiling(size_t size)
{
	return page_floor(size + (size_t)sysconf(_SC_PAGESIZE) - 1);
}

bool blob_reserve(struct blob *blob, uint64_t capacity, struct error *err)
{
	if (capacity <= blob->capacity)
		return true;
	void *pages = MAP_FAILED;
	size_t size = page_ceiling((size_t)capacity);

	if (capacity <= SIZE_MAX / 2)
		pages = blob->pages ? mremap(blob->pages, blob->capacity, size, MREMAP_MAYMOVE)
		                    : mmap(NULL, size, PROT_READ | PROT_WRITE,
		                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED) {
		memory_note_failure();
		return error_no_memory(err);
	}
	/* Huge pages save time: a page fault for every 4 KiB adds half to the cost of inflating. */
	madvise(pages, size, MADV_HUGEPAGE);
	blob->bytes.data = blob->pages = pages;
	blob->capacity = size;
	return true;
}

void blob_narrow(struct blob *blob, struct span part)
{
	if (!part.size) {
		blob_deinit(blob);
		return;
	}
	blob->bytes = part;
	if (!blob->pages)
		return;
	size_t offset = (size_t)(part.data - blob->pages);
	size_t start = page_floor(offset);
	size_t end = page_ceiling(offset + part.size);

	if (end < blob->capacity)
		munmap(blob->pages + end, blob->capacity - end);
	if (start)
		munmap(blob->pages, start);
	blob->pages += start;
	blob->capacity = end - start;
}

void blob_deinit(struct blob *blob)
{
	if (blob->pages)
		munmap(blob->pages, blob->capacity);
	*blob = (struct blob){ 0 };
}
