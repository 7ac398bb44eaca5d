/* The answers to the kernel's requests, without libfuse. Functions give 0 or an errno. */
#pragma once

#include "mount/documents/documents.h"
#include "mount/inodes.h"
#include "mount/options.h"
#include "mount/prefetch/listing_invalidation.h"
#include "mount/prefetch/lookahead.h"
#include "mount/prefetch/push.h"
#include "mount/prefetch/readers.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

struct server {
	const struct view *view;
	struct stat common; /* the owner, the times and the permissions of a directory */
	bool pushes;
	struct inodes inodes;
	struct documents documents;
	struct chunks chunks;
	struct readers readers;
	struct lookahead lookahead;
	struct push push;
	struct listing_invalidation invalidation;
};

void server_init(struct server *server, const struct view *view, const struct kernel *kernel,
                 const struct mount_options *options);
/* Makes the counting passes end early, with an error. */
void server_cancel(struct server *server);
/* Waits for the background work. */
void server_deinit(struct server *server);

/* As render_status_confirm, except that a changed input does not spoil a node that needs no
 * input. */
int server_confirm(const struct server *server, struct tree_node node, int status);

/* `thread` is the caller's, as the kernel gives it. */
int server_lookup(struct server *server, struct tree_node directory, const char *name,
                  uint32_t thread, struct tree_node *ret);

/* The inode, the type and all else that costs nothing. */
struct stat server_outline(struct server *server, struct tree_node node);
/* Adds the size and link count to an outline. The caller must still check the render status. A text
 * file is left in `text`. EINPROGRESS for a document that has yet to be counted. */
int server_measure(struct server *server, struct tree_node node, struct buffer *text,
                   struct stat *stat);
/* The same for a text file that a walking reader lists, before the position `next`. */
int server_measure_in_walk(struct server *server, struct tree_node file, uint32_t next,
                           struct buffer *text, struct stat *stat);
/* An outline, completed, and its confirmed status. */
int server_stat(struct server *server, struct tree_node node, struct stat *ret);

/* Fills an empty buffer with at most `size` bytes. Also reads a link. */
int server_read(struct server *server, struct tree_node file, uint64_t offset, size_t size,
                uint32_t thread, struct buffer *out);
struct statvfs server_statfs(const struct server *server);
