/* What the mount needs of its connection to the kernel. The adapter provides it. */
#pragma once

#include "base/span.h"

#include <poll.h>

enum {
	KERNEL_READ_LIMIT = 256 << 10,
	/* The kernel hands over no request unless there is room for the longest possible write. */
	KERNEL_REQUEST_LIMIT = KERNEL_READ_LIMIT + 4096,
};

enum kernel_result {
	KERNEL_REQUEST,
	KERNEL_NOTHING,
	KERNEL_GONE,
};

/* It lies on a thread's stack, so taking a request needs no allocation. */
struct kernel_request {
	size_t size;
	uint8_t bytes[KERNEL_REQUEST_LIMIT];
};

struct kernel {
	void *session;
	int fd; /* readable while a request waits */

	/* Takes a request, without waiting. */
	enum kernel_result (*receive)(void *session, struct kernel_request *ret);
	void (*answer)(void *session, struct kernel_request *request);
	/* Answers EINTR to the readers that have given up. False if no request is being
	 * worked on. */
	bool (*release_interrupted)(void *session);

	/* Puts a whole file in the page cache. Waits while a read of that file is unanswered. */
	void (*store)(void *session, uint64_t inode, struct span bytes);
	/* Drops a directory's listing from the cache. */
	void (*forget_listing)(void *session, uint64_t inode);
};

static inline bool kernel_has_request(const struct kernel *kernel)
{
	return poll(&(struct pollfd){ .fd = kernel->fd, .events = POLLIN }, 1, 0) != 0;
}
