/* libfuse's callbacks: each turns a request into a call of the server, and replies. */
#pragma once

#include "mount/libfuse.h"
#include "mount/server.h"
#include "mount/waiting.h"

/* The user data of the session. */
struct requests {
	struct server *server;
	const struct mount_options *options;
	struct fuse_conn_info_opts *tuning;
	unsigned capabilities; /* the kernel's; 0 before its greeting */
	struct waiting waiting;
	struct parallel_tasks counters; /* a thread for each request that waits for a count */
	pthread_mutex_t lock;
	struct inquiry *uncounted; /* those that no counter has taken yet */
};

extern const struct fuse_lowlevel_ops requests_operations;

void requests_init(struct requests *requests, struct server *server,
                   const struct mount_options *options);
