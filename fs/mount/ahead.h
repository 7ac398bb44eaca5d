/*
 * Files rendered for a walk's next listings, while the reader is busy with the last. Without this
 * the two take turns, and one core is always idle. No function waits for another thread.
 */
#pragma once

#include "mount/inodes.h"

#include <pthread.h>

struct ahead {
	const struct view *view;
	struct inodes *inodes;

	pthread_mutex_t lock;
	struct node directory; /* where rendering goes on; without a branch, nowhere */
	uint32_t position;
	struct buffer files; /* a batch (see push.h) */
	size_t first;        /* where the file that was taken last begins */
};

void ahead_init(struct ahead *ahead, const struct view *view, struct inodes *inodes);
void ahead_deinit(struct ahead *ahead);

/* Renders one more file. False when enough are ready. */
bool ahead_step(struct ahead *ahead);
/* Appends a file's text. If that is not ready, starts afresh at the position after the file. */
bool ahead_take(struct ahead *ahead, uint64_t inode, struct node directory, uint32_t next_position,
                struct buffer *text);
