#include "mount/requests.h"

#include "base/threads/attempt.h"
#include "mount/listing.h"
#include "tree/branch.h"

#include <errno.h>

enum {
	/* Every read through the page cache is a background request, so slow reads must not use up
	 * the limit. The default is 12. */
	BACKGROUND_REQUEST_LIMIT = 1024
};

/* In seconds. Nothing in the tree ever changes. */
static const double forever = 1e9;

static struct requests *requests_of(fuse_req_t request)
{
	return fuse_req_userdata(request);
}

/* From 3.17 libfuse has two sets of flags, and refuses the mount if both are changed. */
static void set_capability(struct fuse_conn_info *connection, unsigned flag, bool is_wanted)
{
#if FUSE_VERSION >= FUSE_MAKE_VERSION(3, 17)
	if (is_wanted)
		fuse_set_feature_flag(connection, flag);
	else
		fuse_unset_feature_flag(connection, flag);
#else
	connection->want &= ~flag;
	connection->want |= is_wanted ? connection->capable & flag : 0;
#endif
}

static void on_init(void *context, struct fuse_conn_info *connection)
{
	struct requests *requests = context;

	requests->capabilities = connection->capable;
	/* fusermount3 learns that the daemon has died by failing to open the root. */
	if (requests->options->auto_unmount)
		requests->capabilities &= ~FUSE_CAP_NO_OPENDIR_SUPPORT;
	connection->max_read = (unsigned)requests->options->max_read;
	set_capability(connection, FUSE_CAP_AUTO_INVAL_DATA, false);
	set_capability(connection, FUSE_CAP_READDIRPLUS_AUTO, false);
	set_capability(connection, FUSE_CAP_CACHE_SYMLINKS, true);
	set_capability(connection, FUSE_CAP_EXPLICIT_INVAL_DATA, true);
	connection->max_background = BACKGROUND_REQUEST_LIMIT;
	fuse_apply_conn_info_opts(requests->tuning, connection);
	connection->max_write = KERNEL_READ_LIMIT; /* libfuse derives the longest read from it */
}

static struct fuse_entry_param entry_of(struct tree_node node, const struct stat *stat)
{
	bool is_kept = !node_ops(node)->is_replaceable &&
	               !(node.branch->transient && S_ISREG(stat->st_mode));

	return (struct fuse_entry_param){ .ino = stat->st_ino,
		                          .attr = *stat,
		                          .attr_timeout = forever,
		                          .entry_timeout = is_kept ? forever : 0 };
}

/* A lookup or a getattr, which may have to wait for a counting pass. */
struct inquiry {
	struct waiter waiter;
	struct tree_node node;
	bool is_lookup;
	struct inquiry *next;
};

static void reply_to_inquiry(fuse_req_t request, const struct inquiry *inquiry, int code,
                             const struct stat *stat)
{
	if (!request)
		return;
	if (code) {
		fuse_reply_err(request, code);
	} else if (inquiry->is_lookup) {
		struct fuse_entry_param entry = entry_of(inquiry->node, stat);
		fuse_reply_entry(request, &entry);
	} else {
		fuse_reply_attr(request, stat, forever);
	}
}

/* Takes one inquiry off `uncounted`. It runs once for each that was added, so the list is not
 * empty. */
static void count_and_reply(void *context)
{
	struct requests *requests = context;
	struct server *server = requests->server;
	struct stat stat;

	pthread_mutex_lock(&requests->lock);
	struct inquiry *inquiry = requests->uncounted;
	requests->uncounted = inquiry->next;
	pthread_mutex_unlock(&requests->lock);

	attempt_begin();
	int code = documents_count(&server->documents, &server->chunks.export_views, server->view,
	                           inquiry->node);
	if (!code)
		code = server_stat(server, inquiry->node, &stat);
	reply_to_inquiry(waiting_end(&requests->waiting, &inquiry->waiter), inquiry, code, &stat);
	free(inquiry);
}

void requests_init(struct requests *requests, struct server *server,
                   const struct mount_options *options)
{
	*requests = (struct requests){ .server = server,
		                       .options = options,
		                       .waiting.lock = PTHREAD_MUTEX_INITIALIZER,
		                       .counters = PARALLEL_TASKS(count_and_reply, requests),
		                       .lock = PTHREAD_MUTEX_INITIALIZER };
}

/* On a thread of its own, so that even a mount with one thread goes on answering meanwhile. */
static void count_later(fuse_req_t request, const struct inquiry *model)
{
	struct requests *requests = requests_of(request);
	struct inquiry *inquiry = memory_new(struct inquiry, 1);

	if (!inquiry) {
		fuse_reply_err(request, ENOMEM);
		return;
	}
	*inquiry = *model;
	waiting_begin(&requests->waiting, &inquiry->waiter, request);
	pthread_mutex_lock(&requests->lock);
	inquiry->next = requests->uncounted;
	requests->uncounted = inquiry;
	pthread_mutex_unlock(&requests->lock);
	if (!parallel_start(&requests->counters, UINT32_MAX))
		count_and_reply(requests);
}

/* For an inquiry that is among the waiting. */
static void finish_inquiry(struct requests *requests, struct inquiry *inquiry)
{
	struct stat stat;
	int code = server_stat(requests->server, inquiry->node, &stat);
	fuse_req_t request = waiting_end(&requests->waiting, &inquiry->waiter);

	if (request && code == EINPROGRESS)
		count_later(request, inquiry);
	else
		reply_to_inquiry(request, inquiry, code, &stat);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	struct requests *requests = requests_of(request);
	struct tree_node directory = inodes_node(&requests->server->inodes, parent);
	struct inquiry inquiry = { .is_lookup = true };

	waiting_begin(&requests->waiting, &inquiry.waiter, request);
	int code = server_lookup(requests->server, directory, name, inquiry.waiter.thread,
	                         &inquiry.node);
	if (!code) {
		finish_inquiry(requests, &inquiry);
		return;
	}
	if (!waiting_end(&requests->waiting, &inquiry.waiter))
		return;
	if (code == ENOENT && !directory.branch->transient)
		fuse_reply_entry(request, &(struct fuse_entry_param){ .entry_timeout = forever });
	else
		fuse_reply_err(request, code);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	struct requests *requests = requests_of(request);
	struct inquiry inquiry = { .node = inodes_node(&requests->server->inodes, inode) };

	waiting_begin(&requests->waiting, &inquiry.waiter, request);
	finish_inquiry(requests, &inquiry);
}

static void on_readlink(fuse_req_t request, fuse_ino_t inode)
{
	BUFFER_LOCAL(target, NODE_NAME_SIZE);
	const struct server *server = requests_of(request)->server;
	struct tree_node link = inodes_node(&server->inodes, inode);

	node_ops(link)->render(&target, server->view, link);
	fuse_reply_readlink(request, buffer_cstring(&target));
}

/* A kernel that can do without opens sends no more of them after ENOSYS, and caches just as these
 * flags would ask. */
static void reply_to_open(fuse_req_t request, struct fuse_file_info *file, unsigned capability)
{
	file->keep_cache = 1;
	file->cache_readdir = capability == FUSE_CAP_NO_OPENDIR_SUPPORT;
	if (requests_of(request)->capabilities & capability)
		fuse_reply_err(request, ENOSYS);
	else
		fuse_reply_open(request, file);
}

static void on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	reply_to_open(request, file, FUSE_CAP_NO_OPEN_SUPPORT);
}

static void on_opendir(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	reply_to_open(request, file, FUSE_CAP_NO_OPENDIR_SUPPORT);
}

static void reply_with_bytes(fuse_req_t request, int code, const struct buffer *bytes)
{
	if (!request)
		return;
	if (code)
		fuse_reply_err(request, code);
	else
		fuse_reply_buf(request, bytes->data, bytes->size);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *file)
{
	BUFFER_LOCAL(bytes, 8192);
	struct requests *requests = requests_of(request);
	struct server *server = requests->server;
	struct waiter waiter;

	waiting_begin(&requests->waiting, &waiter, request);
	int code = server_read(server, inodes_node(&server->inodes, inode), (uint64_t)offset, size,
	                       waiter.thread, &bytes);
	reply_with_bytes(waiting_end(&requests->waiting, &waiter), code, &bytes);
}

struct listing_reply {
	struct buffer *bytes;
	size_t limit;
	bool plus;
};

static bool add_entry(void *context, const struct listing_entry *entry)
{
	struct listing_reply *reply = context;
	struct fuse_entry_param plus = { .attr = entry->stat }; /* inode 0: no attributes */
	char *place = reply->bytes->data + reply->bytes->size;
	size_t room = reply->limit - reply->bytes->size;
	off_t next = (off_t)entry->next;

	if (entry->measured)
		plus = entry_of(entry->node, &entry->stat);
	/* Neither uses its request, which may have been answered by now. */
	size_t size =
		reply->plus ? fuse_add_direntry_plus(NULL, place, room, entry->name, &plus, next)
			    : fuse_add_direntry(NULL, place, room, entry->name, &entry->stat, next);

	if (size <= room)
		reply->bytes->size += size;
	return size <= room;
}

static void clear_entries(void *context)
{
	((struct listing_reply *)context)->bytes->size = 0;
}

static void list(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset, bool plus)
{
	BUFFER_LOCAL(bytes, 32768);
	struct requests *requests = requests_of(request);
	struct listing_reply reply = { &bytes, MINIMUM(size, bytes.capacity), plus };
	struct waiter waiter;

	waiting_begin(&requests->waiting, &waiter, request);
	struct listing listing = { .directory = inodes_node(&requests->server->inodes, inode),
		                   .offset = (uint64_t)offset,
		                   .thread = waiter.thread,
		                   .takes_attributes = plus,
		                   .add = add_entry,
		                   .clear = clear_entries,
		                   .reply = &reply };
	int code = listing_fill(requests->server, &listing);
	reply_with_bytes(waiting_end(&requests->waiting, &waiter), code, &bytes);
}

static void on_readdir(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                       struct fuse_file_info *file)
{
	list(request, inode, size, offset, false);
}

static void on_readdirplus(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                           struct fuse_file_info *file)
{
	list(request, inode, size, offset, true);
}

static void on_statfs(fuse_req_t request, fuse_ino_t inode)
{
	struct statvfs totals = server_statfs(requests_of(request)->server);

	fuse_reply_statfs(request, &totals);
}

/* The mount is read-only, so the kernel refuses all that would write. */
const struct fuse_lowlevel_ops requests_operations = {
	.init = on_init,
	.lookup = on_lookup,
	.getattr = on_getattr,
	.readlink = on_readlink,
	.open = on_open,
	.opendir = on_opendir,
	.read = on_read,
	.readdir = on_readdir,
	.readdirplus = on_readdirplus,
	.statfs = on_statfs,
};
