#include "mount/mount.h"

#include "mount/pool.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* A mount helper that drops privileges mounts first, and passes the open device. */
static bool is_open_device(const char *point)
{
	return span_starts_with(span_of(point), "/dev/fd/");
}

static bool refuse_point(const char *point, int code, struct error *err)
{
	if (code == ENOTCONN)
		return error_set(err, ERROR_MOUNT,
		                 "%s: an earlier mount has died there; try fusermount3 -u", point);
	if (code == ENOTDIR)
		return error_set(err, ERROR_MOUNT,
		                 "%s: not a directory; the last argument is the mount point",
		                 point);
	return error_set(err, ERROR_MOUNT, "%s: cannot mount there: %s", point, strerror(code));
}

static bool check_point(const char *point, struct error *err)
{
	struct statvfs totals;
	struct stat status;

	if (is_open_device(point))
		return true;
	/* The attributes of a dead mount may be cached; its totals never are. */
	if (statvfs(point, &totals) != 0 || stat(point, &status) != 0)
		return errno == ENOENT || refuse_point(point, errno, err);
	return S_ISDIR(status.st_mode) || refuse_point(point, ENOTDIR, err);
}

bool mount_prepare(struct mount *mount, const struct mount_options *options, const char *source,
                   struct error *err)
{
	char absolute[PATH_MAX];

	mount->options = options;
	if (!adapter_create(mount->options, realpath(source, absolute) ? absolute : source,
	                    &mount->server, &mount->adapter, err) ||
	    !check_point(mount->options->point, err))
		return false;
	return mount->options->foreground || mount->options->debug ||
	       detach_begin(&mount->detach, err);
}

void mount_deinit(struct mount *mount)
{
	if (mount->adapter)
		adapter_destroy(mount->adapter);
	mount->adapter = NULL;
}

/* From here on these signals only make the descriptor readable. */
static int catch_signals(void)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
		sigaddset(&signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Left alone, glibc raises both limits after a large free(), and each thread keeps up to 64 MiB. */
static void limit_idle_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 2 << 20);
	mallopt(M_TRIM_THRESHOLD, 4 << 20);
#endif
}

static bool serve_at(struct mount *mount, const struct view *view, const char *point, int signals,
                     struct error *err)
{
	struct kernel kernel;

	limit_idle_memory();
	detach_streams(&mount->detach);
	if (!adapter_mount(mount->adapter, point, &kernel, err))
		return false;
	server_init(&mount->server, view, &kernel, mount->options);
	/* Only the pool knows when it is safe to stop. */
	if (!detach_finish(&mount->detach))
		raise(SIGTERM);
	bool served = pool_run(&kernel, &mount->server, mount->options->max_threads, signals);
	adapter_finish_requests(mount->adapter);
	server_deinit(&mount->server);
	return served ||
	       error_set(err, ERROR_MOUNT, "%s: cannot mount: too many open files", point);
}

/* The path is made absolute, as the working directory will be left behind. */
static bool make_point(const char *point, char *absolute, bool *created, struct error *err)
{
	if (is_open_device(point)) {
		snprintf(absolute, PATH_MAX, "%s", point);
		return true;
	}
	*created = mkdir(point, 0777) == 0;
	if ((*created || errno == EEXIST) && realpath(point, absolute))
		return true;
	int code = errno;
	if (*created)
		rmdir(point);
	return refuse_point(point, code, err);
}

bool mount_serve(struct mount *mount, const struct view *view, struct error *err)
{
	char point[PATH_MAX];
	bool created = false;
	int signals = catch_signals();

	if (signals < 0)
		return refuse_point(mount->options->point, errno, err);
	bool served = make_point(mount->options->point, point, &created, err);
	if (served) {
		served = serve_at(mount, view, point, signals, err);
		mount_deinit(mount);
		if (created)
			rmdir(point);
	}
	close(signals);
	return served;
}
