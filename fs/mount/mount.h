/*
 * This folder is the FUSE server. mount.c prepares, serves and releases a mount. adapter.h and
 * requests.h wrap libfuse, pool.h runs the threads that take requests, and server.h and listing.h
 * answer them from the tree. documents/ serves large files, and prefetch/ fills the kernel's cache
 * ahead of a reader.
 */
#pragma once

#include "mount/adapter.h"
#include "mount/detach.h"

/* Zeroed is unprepared. */
struct mount {
	const struct mount_options *options;
	struct detach detach;
	struct adapter *adapter;
	struct server server;
};

/*
 * Refuses what can be refused without the game, and forks unless it is to stay in the foreground.
 * `source` is the path that the mount table shows.
 */
bool mount_prepare(struct mount *mount, const struct mount_options *options, const char *source,
                   struct error *err);
/* Returns after an unmount, SIGINT, SIGTERM or SIGHUP, with the mount point as it was before. */
bool mount_serve(struct mount *mount, const struct view *view, struct error *err);
void mount_deinit(struct mount *mount);
