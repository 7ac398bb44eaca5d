#include "mount/waiting.h"

#include "mount/libfuse.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	/* An interrupted request is failed only after this many looks, since a short one ends
	 * sooner by itself. */
	LOOKS_BETWEEN_CHECKS = 4
};

void waiting_begin(struct waiting *waiting, struct waiter *waiter, struct fuse_req *request)
{
	pthread_mutex_lock(&waiting->lock);
	*waiter = (struct waiter){ .request = request,
		                   .thread = (uint32_t)fuse_req_ctx(request)->pid,
		                   .next = waiting->first };
	waiting->first = waiter;
	pthread_mutex_unlock(&waiting->lock);
}

struct fuse_req *waiting_end(struct waiting *waiting, struct waiter *waiter)
{
	struct waiter **link = &waiting->first;

	pthread_mutex_lock(&waiting->lock);
	while (*link != waiter)
		link = &(*link)->next;
	*link = waiter->next;
	pthread_mutex_unlock(&waiting->lock);
	return waiter->request;
}

static uint64_t signals_in(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? strtoull(line + strlen(key), NULL, 16) : 0;
}

/* Whether the reader has a signal that should end its call. The kernel reports every signal and
 * does not restart the call, but Ctrl-Z, a resized window or a child that ends must not make `open`
 * fail. True if its signals cannot be seen. */
static bool wants_to_leave(uint32_t thread)
{
	static const int incidental[] = { SIGCHLD, SIGCONT, SIGPROF, SIGSTOP, SIGTSTP,
		                          SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH };
	char path[32];
	char status[4096] = "";

	snprintf(path, sizeof(path), "/proc/%u/status", (unsigned)thread);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return true;
	bool is_seen = read(fd, status, sizeof(status) - 1) > 0 && strstr(status, "\nSigBlk:");
	close(fd);

	uint64_t pending = signals_in(status, "\nSigPnd:") | signals_in(status, "\nShdPnd:");
	pending &= ~signals_in(status, "\nSigBlk:");
	for (size_t i = 0; i < sizeof(incidental) / sizeof(incidental[0]); i++)
		pending &= ~((uint64_t)1 << (incidental[i] - 1));
	return !is_seen || pending;
}

bool waiting_release_interrupted(struct waiting *waiting)
{
	bool any_waits = false;

	pthread_mutex_lock(&waiting->lock);
	for (struct waiter *waiter = waiting->first; waiter; waiter = waiter->next) {
		if (waiter->request && ++waiter->looks % LOOKS_BETWEEN_CHECKS == 0 &&
		    fuse_req_interrupted(waiter->request) && wants_to_leave(waiter->thread)) {
			fuse_reply_err(waiter->request, EINTR);
			waiter->request = NULL;
		}
		any_waits |= waiter->request != NULL;
	}
	pthread_mutex_unlock(&waiting->lock);
	return any_waits;
}
