#include "mount/documents/handover.h"

#include <stdlib.h>
#include <sys/mman.h>

struct handover_text {
	struct handover_text *older;
	struct tree_node file;
	/* A mapping of the whole budget. Only the pages that are written cost memory, and unlike
	 * the heap's they are sure to go back to the system. */
	uint8_t *bytes;
	size_t size;
	size_t served;
};

/* Drops the text that the link leads to. */
static void drop(struct handover_text **link)
{
	struct handover_text *text = *link;

	*link = text->older;
	munmap(text->bytes, HANDOVER_BYTE_BUDGET);
	free(text);
}

void handover_deinit(struct handover *handover)
{
	while (handover->newest)
		drop(&handover->newest);
}

struct handover_text *handover_begin(struct tree_node file)
{
	struct handover_text *text = calloc(1, sizeof(*text));

	if (!text)
		return NULL;
	text->file = file;
	text->bytes = mmap(NULL, HANDOVER_BYTE_BUDGET, PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (text->bytes != MAP_FAILED)
		return text;
	free(text);
	return NULL;
}

void handover_append(struct handover_text *text, struct span bytes)
{
	if (!text || !bytes.size)
		return;
	bytes = span_first(bytes, HANDOVER_BYTE_BUDGET - text->size);
	memcpy(text->bytes + text->size, bytes.data, bytes.size);
	text->size += bytes.size;
}

void handover_end(struct handover *handover, struct handover_text *text, bool is_sound)
{
	struct handover_text **link = &handover->newest;
	size_t total = 0;

	if (!text)
		return;
	if (!is_sound || !text->size) {
		drop(&text);
		return;
	}
	pthread_mutex_lock(&handover->lock);
	text->older = handover->newest;
	handover->newest = text;
	for (unsigned count = 0; *link && count < HANDOVER_FILE_LIMIT; count++) {
		total += (*link)->size;
		if (total > HANDOVER_BYTE_BUDGET)
			break;
		link = &(*link)->older;
	}
	while (*link)
		drop(link);
	pthread_mutex_unlock(&handover->lock);
}

bool handover_read(struct handover *handover, struct tree_node file, uint64_t offset, size_t size,
                   struct buffer *out)
{
	struct handover_text **link = &handover->newest;
	struct span part = SPAN_EMPTY;

	pthread_mutex_lock(&handover->lock);
	while (*link && !node_equal((*link)->file, file))
		link = &(*link)->older;
	if (*link) {
		struct handover_text *text = *link;

		part = span_first(span_from((struct span){ text->bytes, text->size }, offset),
		                  size);
		if (part.size == size)
			buffer_span(out, part);
		text->served += part.size;
		if (text->served >= text->size)
			drop(link);
	}
	pthread_mutex_unlock(&handover->lock);
	return part.size == size;
}
