#include "mount/relist.h"

enum {
	/* Every walk lists a few directories before its first read. */
	FEWEST_DIRECTORIES = 32,
	MOST_DIRECTORIES = 1 << 18,
};

static void forget_all(struct job *job)
{
	struct relist *relist = (struct relist *)job;

	/* The oldest first, as the new walk is likely to go the same way. */
	pthread_mutex_lock(&relist->lock);
	for (size_t i = 0; i < relist->directories.count; i++) {
		uint64_t directory = relist->directories.items[i];
		pthread_mutex_unlock(&relist->lock);
		relist->kernel->forget_listing(relist->kernel->session, directory);
		pthread_mutex_lock(&relist->lock);
	}
	vector_deinit(&relist->directories);
	relist->running = false;
	pthread_mutex_unlock(&relist->lock);
}

void relist_init(struct relist *relist, const struct kernel *kernel)
{
	*relist = (struct relist){ .job.run = forget_all,
		                   .kernel = kernel,
		                   .lock = PTHREAD_MUTEX_INITIALIZER };
}

void relist_deinit(struct relist *relist)
{
	vector_deinit(&relist->directories);
}

void relist_note(struct relist *relist, uint64_t directory)
{
	pthread_mutex_lock(&relist->lock);
	if (!relist->running && relist->directories.count < MOST_DIRECTORIES)
		(void)vector_push(&relist->directories,
		                  directory); /* one left out is only slower */
	pthread_mutex_unlock(&relist->lock);
}

void relist_start(struct relist *relist, struct jobs *jobs)
{
	pthread_mutex_lock(&relist->lock);
	bool starts = !relist->running && relist->directories.count >= FEWEST_DIRECTORIES;
	relist->running |= starts;
	pthread_mutex_unlock(&relist->lock);
	if (starts)
		jobs_add(jobs, &relist->job);
}
