/*
 * The threads that answer requests.
 *
 * A walk is a long exchange of short requests, and waking a thread costs more than answering one.
 * So one worker, the listener, waits for requests and answers them itself. The main thread is the
 * supervisor. It looks in every millisecond, and starts another worker when a request waits and
 * nobody listens. A worker that then finds a listener in its place ends.
 *
 * If no worker can start, the supervisor answers the request. It never stores (see push.h), so
 * every read is answered in the end, whatever the workers wait for.
 */
#pragma once

#include "mount/server.h"

enum {
	POOL_THREAD_LIMIT = 256
};

/*
 * Returns when the kernel has gone or `quit_fd` is readable, with all workers ended. The limit
 * counts the supervisor, and 0 is the default. False if it could not begin.
 */
bool pool_run(const struct kernel *kernel, struct server *server, uint64_t thread_limit,
              int quit_fd);
