/*
 * This folder puts files into the kernel's page cache before they are read, which saves a round
 * trip for each. readers.h guesses what each reader will want, lookahead.h renders it early, this
 * header stores it, and listing_invalidation.h has cached directories listed again.
 *
 * Storing waits for a page that an unanswered read has locked, and not even SIGKILL ends that wait.
 * So no read may depend on a thread that stores. Only the answer to a listing stores, so that
 * thread holds no read. The pool's supervisor, which takes the requests that no other thread can,
 * never stores.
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

/* Notes that a thread reads in a directory, and returns whether it is the only one seen there. An
 * unclaimed directory is claimed only if `takes` is set. */
bool push_claim(struct push *push, struct push_target target, bool takes);
/* Stores files until another reader is seen in the directory. The kernel must know their inodes. */
void push_store(struct push *push, struct push_target target, const struct buffer *batch);
/* Ends all storing. False while some is still under way: keep answering requests, and ask again. */
bool push_stop(struct push *push);
