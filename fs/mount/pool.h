/*
 * The threads that answer requests.
 *
 * A walk is a long exchange of short requests, and waking a thread costs more than answering one.
 * So one worker, the listener, waits for requests and answers them itself. The supervisor looks in
 * every millisecond, and starts another worker when a request waits and nobody listens. A worker
 * that then finds a listener in its place ends.
 *
 * If no worker can start, the supervisor answers the request. It never stores (see push.h), so
 * every read is answered in the end, whatever the workers wait for. It is not the main thread,
 * whose stack grows on demand and so may fail to when memory is short.
 */
#pragma once

#include "base/threads/parallel.h"
#include "mount/server.h"

enum {
	POOL_THREAD_LIMIT = 256
};

struct pool {
	const struct kernel *kernel;
	struct server *server;
	struct parallel_tasks supervisor;
	struct parallel_tasks workers;
	unsigned worker_limit;
	int quit_fd;
	int stop_event;
	int activity_event;
	atomic_bool stopping;
	atomic_bool has_listener;
	atomic_bool supervisor_sleeps;
	_Atomic uint64_t requests;
};

/* The limit counts the supervisor, and 0 is the default. Call pool_wait even after a failure. */
bool pool_start(struct pool *pool, const struct kernel *kernel, struct server *server,
                uint64_t thread_limit, int quit_fd);
/* Returns when the kernel has gone or `quit_fd` is readable, and every thread has ended. */
void pool_wait(struct pool *pool);
