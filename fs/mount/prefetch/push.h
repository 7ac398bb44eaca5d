/*
 * Files that go into the kernel's page cache before they are read, which saves a round trip each.
 *
 * Storing waits for a page that an unanswered read has locked, and not even SIGKILL ends that wait.
 * So no read may depend on a thread that stores. Only the answer to a listing stores, so that
 * thread holds no read, and the pool's supervisor, which takes what no other thread can, never
 * does.
 *
 * The wait is also kept rare. Files are stored while the reader that they are meant for waits for
 * its listing, and only in a directory where no other reader has been seen.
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
	atomic_uint storing;
	_Atomic uint64_t claims[PUSH_CLAIM_COUNT]; /* a place's hash above its reader's thread */
};

/* Without this call a thread stores nothing. */
void push_allow_this_thread(void);

/* Adds a file to a batch, unless it is empty or too large. */
void push_batch_add(struct buffer *batch, uint64_t inode, struct span bytes);

/* A place is the inode of a directory. */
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
