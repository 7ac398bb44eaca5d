/* A thread of its own draws the line, so it also appears while one long step builds an index. */
#include "command/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
	SILENT_MILLISECONDS = 750,
	REDRAW_MILLISECONDS = 250,
};

/* False once the job has ended. */
static bool wait_milliseconds(struct progress *progress, long milliseconds)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += milliseconds * 1000000;
	until.tv_sec += until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	while (!progress->stopping)
		if (pthread_cond_timedwait(&progress->stop, &progress->lock, &until) != 0)
			break;
	return !progress->stopping;
}

static void *draw(void *argument)
{
	struct progress *progress = argument;

	pthread_mutex_lock(&progress->lock);
	if (wait_milliseconds(progress, SILENT_MILLISECONDS)) {
		do {
			uint64_t total = progress->total;
			fprintf(stderr, "\ril2cppfs: %s: %u%%\033[K", progress->label,
			        total ? (unsigned)(progress->done * 100 / total) : 0);
		} while (wait_milliseconds(progress, REDRAW_MILLISECONDS));
		fputs("\r\033[K", stderr);
	}
	pthread_mutex_unlock(&progress->lock);
	return NULL;
}

void progress_start(struct progress *progress, const char *label, bool wanted)
{
	*progress = (struct progress){ .label = label,
		                       .lock = PTHREAD_MUTEX_INITIALIZER,
		                       .stop = PTHREAD_COND_INITIALIZER };
	progress->running = wanted && isatty(STDERR_FILENO) &&
	                    pthread_create(&progress->thread, NULL, draw, progress) == 0;
}

void progress_stop(struct progress *progress)
{
	if (!progress->running)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->stopping = true;
	pthread_cond_signal(&progress->stop);
	pthread_mutex_unlock(&progress->lock);
	pthread_join(progress->thread, NULL);
	progress->running = false;
}
