/*
 * Files that go into the kernel's page cache before they are read, which saves a round trip each.
 *
 * Storing waits for the page that an unanswered read has locked, and not even SIGKILL ends that
 * wait. So files are stored only while the reader that they are meant for waits for an answer, and
 * only in a place, a directory or a block of one, where no other reader has been seen. If a read
 * slips in even so, the pool has another thread for it.
 */
#pragma once

#include "base/buffer.h"
#include "mount/kernel.h"

#include <stdatomic.h>

enum {
	PUSH_FILE_LIMIT = 64 << 10, /* a larger file waits to be read */
	PUSH_BATCH_LIMIT = 1 << 20,
	PUSH_CLAIM_COUNT = 256,
};

struct push {
	const struct kernel *kernel;
	atomic_bool stopped;
	atomic_uint threads; /* that answer requests; all but one may be storing */
	atomic_uint storing;
	_Atomic uint64_t claims[PUSH_CLAIM_COUNT]; /* a place's hash above its reader's thread */
};

/* Adds a file to a batch, unless it is empty or too large. */
void push_batch_add(struct buffer *batch, uint64_t inode, struct span bytes);

/* A place is named by the inode of its directory, or of its first file. */
struct push_target {
	uint64_t place;
	uint32_t thread;
};

/* Notes a reader in a place. A free one becomes its own if it `takes` it. True if it is its own. */
bool push_claim(struct push *push, struct push_target target, bool takes);
/* Stores files for as long as the place is the reader's own. The kernel must know their inodes. */
void push_store(struct push *push, struct push_target target, const struct buffer *batch);
/* Ends all storing. False while some is still under way: keep answering requests, and ask again. */
bool push_stop(struct push *push);
