#include "mount/adapter.h"

#include "mount/greeting.h"
#include "mount/point.h"
#include "mount/requests.h"
#include "mount/stderr_capture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

struct adapter {
	struct requests requests;
	struct fuse_session *session;
	bool mounted;
	const char *point;
	dev_t device; /* of our mount */
};

/* libfuse's own function would allocate a buffer in each thread, and that can fail. */
static enum kernel_result receive(void *context, struct kernel_request *ret)
{
	const struct adapter *adapter = context;
	ssize_t size = read(fuse_session_fd(adapter->session), ret->bytes, sizeof(ret->bytes));

	if (size > 0) {
		ret->size = (size_t)size;
		return KERNEL_REQUEST;
	}
	/* ENOENT is a request that was withdrawn. */
	if (size < 0 && (errno == EAGAIN || errno == EINTR || errno == ENOENT))
		return KERNEL_NOTHING;
	return KERNEL_GONE;
}

static void answer(void *context, struct kernel_request *request)
{
	const struct adapter *adapter = context;

	fuse_session_process_buf(adapter->session, &(struct fuse_buf){ .size = request->size,
	                                                               .mem = request->bytes });
}

static bool release_interrupted(void *context)
{
	struct adapter *adapter = context;

	return waiting_release_interrupted(&adapter->requests.waiting);
}

static void store(void *context, uint64_t inode, struct span bytes)
{
	const struct adapter *adapter = context;
	struct fuse_bufvec data = FUSE_BUFVEC_INIT(bytes.size);

	data.buf[0].mem = (void *)bytes.data;
	fuse_lowlevel_notify_store(adapter->session, inode, 0, &data, FUSE_BUF_NO_SPLICE);
}

static void forget_listing(void *context, uint64_t inode)
{
	const struct adapter *adapter = context;

	fuse_lowlevel_notify_inval_inode(adapter->session, inode, 0, 0);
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
	struct stderr_capture capture;

	write_keys(&keys, options, source);
	char *argv[] = { (char *)"il2cppfs", (char *)buffer_cstring(&keys), NULL };
	struct fuse_args args = FUSE_ARGS_INIT(2, argv);
	if (!adapter || keys.failed) {
		free(adapter);
		return error_no_memory(err);
	}
	requests_init(&adapter->requests, server, options);
	stderr_capture_begin(&capture);
	errno = 0;
	adapter->requests.tuning = fuse_parse_conn_info_opts(&args);
	if (adapter->requests.tuning)
		adapter->session =
			fuse_session_new(&args, &requests_operations, sizeof(requests_operations),
		                         &adapter->requests);
	bool lacks_memory = errno == ENOMEM;
	stderr_capture_end(&capture);
	fuse_opt_free_args(&args);
	if (adapter->session) {
		*ret = adapter;
		return true;
	}
	adapter_destroy(adapter);
	if (lacks_memory)
		return error_no_memory(err);
	return error_set(err, ERROR_USAGE, "%s; see il2cppfs --help", capture.text);
}

/* libfuse then unmounts nothing, and only frees what it has kept of the mount. */
static bool is_unmounted(const struct adapter *adapter)
{
	struct pollfd device = { .fd = fuse_session_fd(adapter->session) };

	return poll(&device, 1, 0) == 1 && device.revents & POLLERR;
}

void adapter_destroy(struct adapter *adapter)
{
	/* Unmounting goes by path and takes the topmost mount, which may be another's by now. */
	if (adapter->mounted &&
	    (is_unmounted(adapter) || point_device(adapter->point) == adapter->device))
		fuse_session_unmount(adapter->session);
	if (adapter->session)
		fuse_session_destroy(adapter->session);
	free(adapter->requests.tuning);
	free(adapter);
}

bool adapter_mount(struct adapter *adapter, const char *point, struct kernel *ret,
                   struct error *err)
{
	struct stderr_capture capture;

	stderr_capture_begin(&capture);
	adapter->mounted = fuse_session_mount(adapter->session, point) == 0;
	stderr_capture_end(&capture);
	if (!adapter->mounted)
		return error_set(err, ERROR_MOUNT,
		                 "%s: cannot mount (%s); --extract, --cat and --ls need no FUSE",
		                 point,
		                 capture.text[0] ? capture.text : "is fusermount3 installed?");

	adapter->point = point;
	adapter->device = point_device(point);

	int fd = fuse_session_fd(adapter->session);
	*ret = (struct kernel){ adapter,       fd, receive, answer, release_interrupted, store,
		                forget_listing };
	if (!greeting_answer(ret) || !adapter->requests.capabilities ||
	    fuse_session_exited(adapter->session) ||
	    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) != 0)
		return error_set(err, ERROR_MOUNT,
		                 "%s: the kernel refused the mount; try --extract", point);
	return true;
}

void adapter_finish_requests(struct adapter *adapter)
{
	parallel_wait(&adapter->requests.counters);
}

void adapter_print_help(void)
{
	fuse_lowlevel_help();
}

void adapter_print_version(void)
{
	printf("FUSE library version %s\n", fuse_pkgversion());
}
