#include "mount/mount.h"

#include "mount/point.h"
#include "mount/pool.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool mount_prepare(struct mount *mount, const struct mount_options *options, const char *source,
                   struct error *err)
{
	char absolute[PATH_MAX];

	mount->options = options;
	if (!adapter_create(mount->options, realpath(source, absolute) ? absolute : source,
	                    &mount->server, &mount->adapter, err) ||
	    !point_check(mount->options->point, err))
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

/* Blocks the signals that end a mount, and returns a descriptor that they make readable. */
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
	struct pool pool;

	limit_idle_memory();
	detach_descriptors(&mount->detach, point_open_device(point));
	if (!adapter_mount(mount->adapter, point, &kernel, err))
		return false;
	server_init(&mount->server, view, &kernel, mount->options);
	bool started =
		pool_start(&pool, &kernel, &mount->server, mount->options->max_threads, signals);
	/* If the parent is gone, stop by a signal, because only the supervisor knows when stopping
	 * is safe. */
	if (started && !detach_finish(&mount->detach))
		kill(getpid(), SIGTERM);
	pool_wait(&pool);
	adapter_finish_requests(mount->adapter);
	server_deinit(&mount->server);
	return started ||
	       error_set(err, ERROR_MOUNT, "%s: cannot start the threads of the mount", point);
}

bool mount_serve(struct mount *mount, const struct view *view, struct error *err)
{
	struct mount_point point;
	int signals = catch_signals();

	if (signals < 0)
		return point_refuse(mount->options->point, errno, err);
	bool served = point_make(mount->options->point, &point, err);
	if (served) {
		if (!mount->options->quiet)
			point_warn_of_hidden(&point);
		served = serve_at(mount, view, point.path, signals, err);
		mount_deinit(mount);
		point_release(&point);
	}
	close(signals);
	return served;
}
