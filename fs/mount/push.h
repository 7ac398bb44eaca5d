/*
 * Files that go into the kernel's page cache before they are read, which saves a round trip each.
 *
 * Storing waits for the page that an unanswered read has locked, and cannot be interrupted. So one
 * thread stores at a time, never the file whose read it is answering, and only just after it has
 * seen that no request waits. If a read slips in even so, the pool has another thread for it.
 */
#pragma once

#include "base/buffer.h"
#include "mount/kernel.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
	PUSH_FILE_LIMIT = 64 << 10, /* a larger file waits to be read */
	PUSH_QUEUE_LIMIT = 1 << 20,
};

struct push {
	const struct kernel *kernel;
	pthread_mutex_t queue_lock;
	struct buffer queue; /* a batch */
	atomic_bool has_work;
	atomic_bool stopped;

	pthread_mutex_t storing; /* guards what follows */
	struct buffer current;
	size_t position;
};

/* Adds a file to a batch, unless it is empty or too large. */
void push_batch_add(struct buffer *batch, uint64_t inode, struct span bytes);

struct push_file {
	uint64_t inode;
	struct span bytes;
};

/* The file that begins at `*position`, which then moves past it. */
struct push_file push_batch_next(const struct buffer *batch, size_t *position);

void push_init(struct push *push, const struct kernel *kernel);
void push_deinit(struct push *push);

/* The kernel must know the batch's inodes by now. Dropped if too much is waiting already. */
void push_submit(struct push *push, const struct buffer *batch);
/* Stores files until a request waits. `held` is the inode whose read this thread holds, or 0. */
void push_run(struct push *push, uint64_t held);
/* Ends all storing. False while one is still under way: keep answering requests, and ask again. */
bool push_stop(struct push *push);
