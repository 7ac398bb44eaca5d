/*
 * The kernel asks for a file's size before it reads the file, so a document is rendered twice. For
 * costly ones, the counting pass leaves its text here until the reader has taken it. Safe under
 * threads. It is only a cache, so a lack of memory is no error.
 */
#pragma once

#include "tree/node.h"

#include <pthread.h>

enum {
	/* Of a larger file only the start is kept. */
	HANDOVER_BYTE_BUDGET = 96 << 20,
	/* A reader with several threads has a file open in each. */
	HANDOVER_FILE_LIMIT = 16,
};

struct handover {
	pthread_mutex_t lock;
	struct handover_text *newest;
};

void handover_deinit(struct handover *handover);

/* The result may be NULL, which the next two accept. */
struct handover_text *handover_begin(struct tree_node file);
void handover_append(struct handover_text *text, struct span bytes);
/* Takes `text`, and keeps it if it is sound. The oldest texts make room. */
void handover_end(struct handover *handover, struct handover_text *text, bool is_sound);

/* Appends the bytes if all are here. A text is dropped once its size has been read. */
bool handover_read(struct handover *handover, struct tree_node file, uint64_t offset, size_t size,
                   struct buffer *out);
