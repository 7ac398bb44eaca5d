/*
 * The requests that are being worked on. A reader cannot leave one, even by SIGKILL, until it is
 * answered. So when a reader is interrupted, its request gets EINTR at once. The work goes on, for
 * the sake of the next reader, and its answer is dropped. Safe under threads.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct waiter {
	struct fuse_req *request; /* NULL once it has been answered */
	uint32_t thread;
	unsigned looks; /* by waiting_release_interrupted */
	struct waiter *next;
};

struct waiting {
	pthread_mutex_t lock;
	struct waiter *first;
};

/* From here on the request may be freed at any time: use only what waiting_end returns. */
void waiting_begin(struct waiting *waiting, struct waiter *waiter, struct fuse_req *request);
/* The request, for the caller to answer, or NULL if its reader has left. */
struct fuse_req *waiting_end(struct waiting *waiting, struct waiter *waiter);

/* Call it about once a millisecond. False if nobody waits. */
bool waiting_release_interrupted(struct waiting *waiting);
