#include "mount/adapter.h"

#include "mount/complaint.h"
#include "mount/listing.h"
#include "tree/branch.h"

#define FUSE_USE_VERSION 35
#include <fuse_lowlevel.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* In seconds. Nothing in the tree ever changes. */
static const double forever = 1e9;

struct adapter {
	struct server *server;
	const struct mount_options *options;
	struct fuse_session *session;
	struct fuse_conn_info_opts *tuning;
	unsigned capabilities;
	bool mounted;
};

static struct server *server_of(fuse_req_t request)
{
	return ((struct adapter *)fuse_req_userdata(request))->server;
}

static struct node node_of(fuse_req_t request, fuse_ino_t inode)
{
	return inodes_node(&server_of(request)->inodes, inode);
}

static uint32_t thread_of(fuse_req_t request)
{
	return (uint32_t)fuse_req_ctx(request)->pid;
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
	struct adapter *adapter = context;

	adapter->capabilities = connection->capable;
	/* fusermount3 learns that the daemon has died by failing to open the root. */
	if (adapter->options->auto_unmount)
		adapter->capabilities &= ~FUSE_CAP_NO_OPENDIR_SUPPORT;
	connection->max_read = (unsigned)adapter->options->max_read;
	set_capability(connection, FUSE_CAP_AUTO_INVAL_DATA, false);
	set_capability(connection, FUSE_CAP_READDIRPLUS_AUTO, false);
	set_capability(connection, FUSE_CAP_CACHE_SYMLINKS, true);
	set_capability(connection, FUSE_CAP_PARALLEL_DIROPS, true);
	set_capability(connection, FUSE_CAP_EXPLICIT_INVAL_DATA, true);
	fuse_apply_conn_info_opts(adapter->tuning, connection);
}

static struct fuse_entry_param entry_of(const struct stat *stat, bool measured)
{
	return (struct fuse_entry_param){ .ino = measured ? stat->st_ino : 0,
		                          .attr = *stat,
		                          .attr_timeout = forever,
		                          .entry_timeout = forever };
}

/* A lookup or a getattr, which may have to wait for a counting pass. */
struct inquiry {
	struct job job;
	fuse_req_t request;
	struct node node;
	bool is_lookup;
};

static void reply_to_inquiry(const struct inquiry *inquiry, int code, const struct stat *stat)
{
	if (code) {
		fuse_reply_err(inquiry->request, code);
	} else if (inquiry->is_lookup) {
		struct fuse_entry_param entry = entry_of(stat, true);
		if (inquiry->node.branch->transient && S_ISREG(stat->st_mode))
			entry.entry_timeout = 0;
		fuse_reply_entry(inquiry->request, &entry);
	} else {
		fuse_reply_attr(inquiry->request, stat, forever);
	}
}

static void count_and_reply(struct job *job)
{
	struct inquiry *inquiry = (struct inquiry *)job;
	struct server *server = server_of(inquiry->request);
	int code = documents_count(&server->documents, &server->chunks.leases, server->view,
	                           inquiry->node);
	struct stat stat;

	reply_to_inquiry(inquiry, code ? code : server_stat(server, inquiry->node, &stat), &stat);
	free(inquiry);
}

static void inquire(fuse_req_t request, struct node node, bool is_lookup)
{
	struct inquiry inquiry = { { .run = count_and_reply }, request, node, is_lookup };
	struct stat stat;
	int code = server_stat(server_of(request), node, &stat);
	struct inquiry *later = code == EINPROGRESS ? memory_new(struct inquiry, 1) : NULL;

	if (!later) {
		reply_to_inquiry(&inquiry, code == EINPROGRESS ? ENOMEM : code, &stat);
		return;
	}
	*later = inquiry;
	jobs_add(&server_of(request)->counter, &later->job);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	struct node directory = node_of(request, parent);
	struct node node;
	int code = server_lookup(server_of(request), directory, name, thread_of(request), &node);

	if (!code)
		inquire(request, node, true);
	else if (code == ENOENT && !directory.branch->transient)
		fuse_reply_entry(request, &(struct fuse_entry_param){ .entry_timeout = forever });
	else
		fuse_reply_err(request, code);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	inquire(request, node_of(request, inode), false);
}

static void on_readlink(fuse_req_t request, fuse_ino_t inode)
{
	BUFFER_LOCAL(target, NODE_NAME_SIZE);
	struct node link = node_of(request, inode);

	node_ops(link)->render(&target, server_of(request)->view, link);
	fuse_reply_readlink(request, buffer_cstring(&target));
}

/* After ENOSYS a kernel that can do without them sends no more, and caches as this would ask. */
static void reply_to_open(fuse_req_t request, struct fuse_file_info *file, unsigned capability)
{
	const struct adapter *adapter = fuse_req_userdata(request);

	file->keep_cache = 1;
	file->cache_readdir = capability == FUSE_CAP_NO_OPENDIR_SUPPORT;
	if (adapter->capabilities & capability)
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
	if (code)
		fuse_reply_err(request, code);
	else
		fuse_reply_buf(request, bytes->data, bytes->size);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *file)
{
	BUFFER_LOCAL(bytes, 8192);
	int code = server_read(server_of(request), node_of(request, inode), (uint64_t)offset, size,
	                       thread_of(request), &bytes);

	reply_with_bytes(request, code, &bytes);
}

struct listing_reply {
	fuse_req_t request;
	struct buffer *bytes;
	size_t limit;
	bool plus;
};

static bool add_entry(void *context, const struct listing_entry *entry)
{
	struct listing_reply *reply = context;
	struct fuse_entry_param plus = entry_of(&entry->stat, entry->measured);
	char *place = reply->bytes->data + reply->bytes->size;
	size_t room = reply->limit - reply->bytes->size;
	size_t size = reply->plus ? fuse_add_direntry_plus(reply->request, place, room, entry->name,
	                                                   &plus, (off_t)entry->next)
	                          : fuse_add_direntry(reply->request, place, room, entry->name,
	                                              &entry->stat, (off_t)entry->next);

	if (size <= room)
		reply->bytes->size += size;
	return size <= room;
}

static void list(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset, bool plus)
{
	BUFFER_LOCAL(bytes, 32768);
	struct listing_reply reply = { request, &bytes, MINIMUM(size, bytes.capacity), plus };
	struct listing listing = { node_of(request, inode),
		                   (uint64_t)offset,
		                   thread_of(request),
		                   plus,
		                   add_entry,
		                   &reply };

	reply_with_bytes(request, listing_fill(server_of(request), &listing), &bytes);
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
	struct statvfs totals = server_statfs(server_of(request));

	fuse_reply_statfs(request, &totals);
}

/* The mount is read-only, so the kernel refuses all that would write. */
static const struct fuse_lowlevel_ops operations = {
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

static _Thread_local struct fuse_buf received;

static enum kernel_result receive(void *session)
{
	int size = fuse_session_receive_buf(session, &received);

	if (size == -ENOMEM) /* for this thread's buffer; other threads have theirs */
		usleep(100 * 1000);
	if (size == -EAGAIN || size == -EINTR || size == -ENOMEM)
		return KERNEL_NOTHING;
	return size > 0 ? KERNEL_REQUEST : KERNEL_GONE;
}

static void answer(void *session)
{
	fuse_session_process_buf(session, &received);
}

static void leave(void)
{
	free(received.mem);
	received = (struct fuse_buf){ 0 };
}

static void store(void *session, uint64_t inode, struct span bytes)
{
	struct fuse_bufvec data = FUSE_BUFVEC_INIT(bytes.size);

	data.buf[0].mem = (void *)bytes.data;
	fuse_lowlevel_notify_store(session, inode, 0, &data, FUSE_BUF_NO_SPLICE);
}

static void forget_listing(void *session, uint64_t inode)
{
	fuse_lowlevel_notify_inval_inode(session, inode, 0, 0);
}

/* The user's keys come after the defaults, which they override, and before `ro`. */
static void write_keys(struct buffer *out, const struct mount_options *options, const char *source)
{
	buffer_text(out, "-osubtype=il2cppfs,fsname=");
	for (; *source; source++) {
		if (*source == ',' || *source == '\\')
			buffer_char(out, '\\');
		buffer_char(out, *source);
	}
	buffer_text(out, options->debug ? ",debug," : ",");
	buffer_span(out, buffer_since(&options->others, 0));
	buffer_text(out, "ro");
}

bool adapter_create(const struct mount_options *options, const char *source, struct server *server,
                    struct adapter **ret, struct error *err)
{
	BUFFER_LOCAL(keys, 1024);
	struct adapter *adapter = memory_new(struct adapter, 1);
	struct complaint complaint;

	write_keys(&keys, options, source);
	char *argv[] = { (char *)"il2cppfs", (char *)buffer_cstring(&keys), NULL };
	struct fuse_args args = FUSE_ARGS_INIT(2, argv);
	if (!adapter || keys.failed) {
		free(adapter);
		return error_no_memory(err);
	}
	adapter->server = server;
	adapter->options = options;
	complaint_begin(&complaint);
	errno = 0;
	adapter->tuning = fuse_parse_conn_info_opts(&args);
	if (adapter->tuning)
		adapter->session =
			fuse_session_new(&args, &operations, sizeof(operations), adapter);
	bool lacks_memory = errno == ENOMEM;
	complaint_end(&complaint);
	fuse_opt_free_args(&args);
	if (adapter->session) {
		*ret = adapter;
		return true;
	}
	adapter_destroy(adapter);
	if (lacks_memory)
		return error_no_memory(err);
	return error_set(err, ERROR_USAGE, "%s; see il2cppfs --help", complaint.text);
}

void adapter_destroy(struct adapter *adapter)
{
	if (adapter->mounted)
		fuse_session_unmount(adapter->session);
	if (adapter->session)
		fuse_session_destroy(adapter->session);
	free(adapter->tuning);
	free(adapter);
}

bool adapter_mount(struct adapter *adapter, const char *point, struct kernel *ret,
                   struct error *err)
{
	struct complaint complaint;

	complaint_begin(&complaint);
	adapter->mounted = fuse_session_mount(adapter->session, point) == 0;
	complaint_end(&complaint);
	if (!adapter->mounted)
		return error_set(err, ERROR_MOUNT,
		                 "%s: cannot mount (%s); --extract, --cat and --ls need no FUSE",
		                 point,
		                 complaint.text[0] ? complaint.text : "is fusermount3 installed?");

	int fd = fuse_session_fd(adapter->session);
	*ret = (struct kernel){
		adapter->session, fd, receive, answer, leave, store, forget_listing
	};
	bool greeted = receive(adapter->session) == KERNEL_REQUEST;
	if (greeted)
		answer(adapter->session);
	leave();
	if (!greeted || !adapter->capabilities || fuse_session_exited(adapter->session) ||
	    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) != 0)
		return error_set(err, ERROR_MOUNT,
		                 "%s: the kernel refused the mount; try --extract", point);
	return true;
}

void adapter_print_help(void)
{
	fuse_lowlevel_help();
}

void adapter_print_version(void)
{
	printf("FUSE library version %s\n", fuse_pkgversion());
}
