#include "binary/pages.h"

#include "base/memory.h"
#include "base/threads/parallel.h"

#include <sys/mman.h>

enum {
	HUGE_PAGE = 2 << 20,
	/* Below this, small faults cost less than clearing a huge page. */
	SMALL_BLOCK = 512 << 10,
};

bool pages_init(struct pages *pages, size_t size)
{
	*pages = (struct pages){ 0 };
	if (size < SMALL_BLOCK) {
		pages->data = memory_zeroed(size, 1);
		return pages->data != NULL;
	}
	size_t mapping_size = size + 2 * (size_t)HUGE_PAGE;
	void *mapping = mapping_size < size ? MAP_FAILED
	                                    : mmap(NULL, mapping_size, PROT_READ | PROT_WRITE,
	                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping == MAP_FAILED) {
		memory_note_failure();
		return false;
	}
	uint8_t *data = (uint8_t *)mapping + (-(uintptr_t)mapping & (HUGE_PAGE - 1));
	madvise(data, (size + HUGE_PAGE - SMALL_BLOCK) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
	*pages = (struct pages){ data, mapping, mapping_size };
	return true;
}

void pages_deinit(struct pages *pages)
{
	if (pages->mapping)
		munmap(pages->mapping, pages->mapping_size);
	else
		free(pages->data);
}

struct page_copy {
	uint8_t *to;
	struct span from;
};

static void copy_page(void *context, size_t i)
{
	const struct page_copy *copy = context;
	struct span page = span_first(span_from(copy->from, i * HUGE_PAGE), HUGE_PAGE);

	if (page.size)
		memcpy(copy->to + i * HUGE_PAGE, page.data, page.size);
}

void pages_copy(uint8_t *to, struct span from)
{
	parallel_for((from.size + HUGE_PAGE - 1) / HUGE_PAGE, copy_page,
	             &(struct page_copy){ to, from });
}
