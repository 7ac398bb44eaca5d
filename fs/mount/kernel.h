/* What the mount needs of its connection to the kernel. The adapter provides it. */
#pragma once

#include "base/span.h"

#include <poll.h>

enum kernel_result {
	KERNEL_REQUEST,
	KERNEL_NOTHING,
	KERNEL_GONE,
};

struct kernel {
	void *session;
	int fd; /* readable while a request waits */

	/* Takes a request for this thread, without waiting. */
	enum kernel_result (*receive)(void *session);
	/* Answers the request that this thread took. */
	void (*answer)(void *session);
	/* Releases what this thread holds. */
	void (*leave)(void);

	/* Puts a whole file in the page cache. Waits while a read of that file is unanswered. */
	void (*store)(void *session, uint64_t inode, struct span bytes);
	/* Drops a directory's listing from the cache. */
	void (*forget_listing)(void *session, uint64_t inode);
};

static inline bool kernel_has_request(const struct kernel *kernel)
{
	return poll(&(struct pollfd){ .fd = kernel->fd, .events = POLLIN }, 1, 0) != 0;
}
