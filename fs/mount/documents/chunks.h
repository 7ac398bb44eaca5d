/* The chunks that were read last, and those that are about to be. Safe under threads. */
#pragma once

#include "base/threads/parallel.h"
#include "mount/documents/export_views.h"
#include "tree/content.h"

enum {
	CHUNKS_SLOT_COUNT = 64,
	CHUNKS_BYTE_BUDGET = 12 << 20,
};

struct chunks {
	pthread_mutex_t lock;
	pthread_cond_t rendered;
	struct chunk *slots[CHUNKS_SLOT_COUNT]; /* the most recently used first */
	unsigned count;
	struct parallel_tasks renderers;
	unsigned renderer_limit;
	struct export_views export_views;
};

void chunks_init(struct chunks *chunks);
void chunks_deinit(struct chunks *chunks);

/* Appends at most `size` bytes from `offset` of one chunk. 0, or an errno. */
int chunks_read(struct chunks *chunks, const struct content *content, uint32_t number,
                uint64_t offset, size_t size, struct buffer *out);
bool chunks_hold(struct chunks *chunks, const struct content *content, uint32_t number);
/* Has a background thread render the chunk. */
void chunks_prepare(struct chunks *chunks, const struct content *content, uint32_t number);
