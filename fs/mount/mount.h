/* The life of a mount: prepare, open the game, serve, release. */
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
