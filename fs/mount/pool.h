/*
 * The threads that answer requests.
 *
 * A walk is a long exchange of short requests, and waking a thread costs more than answering one.
 * So one thread, the listener, waits for requests, and answers
 * them itself. The others are parked. The supervisor looks in now and then, and calls another up
 * when a request waits and nobody listens. With no requests, every thread sleeps.
 */
#pragma once

#include "mount/server.h"

enum {
	POOL_THREAD_LIMIT = 32
};

struct pool {
	const struct kernel *kernel;
	struct server *server;
	int stop_event;
	int activity_event;
	atomic_bool stopping;
	atomic_bool has_listener;
	atomic_bool supervisor_sleeps;
	_Atomic uint64_t requests;

	pthread_mutex_t lock;
	pthread_cond_t called;
	unsigned parked;
	unsigned calls;

	/* The supervisor's own. */
	pthread_t threads[POOL_THREAD_LIMIT];
	unsigned thread_count;
	unsigned thread_limit;
};

/* A limit of 0 is the default. Call pool_stop even after a failure. */
bool pool_start(struct pool *pool, const struct kernel *kernel, struct server *server,
                uint64_t thread_limit);
/* Returns when the kernel has gone or `quit_fd` is readable, and nothing is being pushed. */
void pool_supervise(struct pool *pool, int quit_fd);
void pool_stop(struct pool *pool);
