#include "mount/relist.h"

enum {
	/* Every walk lists a few directories before its first read. */
	FEWEST_DIRECTORIES = 32,
	MOST_DIRECTORIES = 1 << 18,
};

static void forget_all(void *context)
{
	struct relist *relist = context;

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
	*relist = (struct relist){ .forgetter = PARALLEL_TASKS(forget_all, relist),
		                   .kernel = kernel,
		                   .lock = PTHREAD_MUTEX_INITIALIZER };
}

void relist_deinit(struct relist *relist)
{
	parallel_wait(&relist->forgetter);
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

void relist_start(struct relist *relist)
{
	pthread_mutex_lock(&relist->lock);
	if (!relist->running && relist->directories.count >= FEWEST_DIRECTORIES)
		relist->running = parallel_start(&relist->forgetter, 1);
	pthread_mutex_unlock(&relist->lock);
}
