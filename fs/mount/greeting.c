/*
 * Unless the reply has FUSE_PARALLEL_DIROPS, the kernel holds a directory's lock for the whole of a
 * lookup, and every file beside a large one waits for it. libfuse 3.14 accepts that capability but
 * leaves it out of its reply. So the reply is caught in a pipe, and the flag is added on the way.
 */
#include "mount/greeting.h"

#include <fcntl.h>
#include <linux/fuse.h>
#include <unistd.h>

struct greeting_reply {
	struct fuse_out_header header;
	struct fuse_init_out body;
	uint8_t later_fields[1024]; /* libfuse may know a newer protocol than these headers */
};

/* The size of the reply, or -1. */
static ssize_t catch_reply(const struct kernel *kernel, struct kernel_request *request,
                           struct greeting_reply *ret)
{
	int ends[2];
	ssize_t size = -1;

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return -1;
	int device = fcntl(kernel->fd, F_DUPFD_CLOEXEC, 0);
	if (device >= 0 && dup3(ends[1], kernel->fd, O_CLOEXEC) >= 0) {
		kernel->answer(kernel->session, request);
		if (dup3(device, kernel->fd, O_CLOEXEC) >= 0)
			size = read(ends[0], ret, sizeof(*ret));
	}
	if (device >= 0)
		close(device);
	close(ends[0]);
	close(ends[1]);
	return size;
}

bool greeting_answer(const struct kernel *kernel)
{
	struct kernel_request request;
	struct greeting_reply reply = { 0 };

	if (kernel->receive(kernel->session, &request) != KERNEL_REQUEST)
		return false;
	ssize_t size = catch_reply(kernel, &request, &reply);
	reply.body.flags |= FUSE_PARALLEL_DIROPS;
	return size > 0 && write(kernel->fd, &reply, (size_t)size) == size;
}
