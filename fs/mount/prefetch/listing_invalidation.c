#include "mount/prefetch/listing_invalidation.h"

enum {
	/* With fewer, nothing is dropped: every walk lists a few directories before its first
	 * read. */
	FEWEST_DIRECTORIES = 32,
	MOST_DIRECTORIES = 1 << 18,
};

static void forget_all(void *context)
{
	struct listing_invalidation *invalidation = context;

	/* The oldest first, as the new walk is likely to go the same way. */
	pthread_mutex_lock(&invalidation->lock);
	for (size_t i = 0; i < invalidation->directories.count; i++) {
		uint64_t directory = invalidation->directories.items[i];
		pthread_mutex_unlock(&invalidation->lock);
		invalidation->kernel->forget_listing(invalidation->kernel->session, directory);
		pthread_mutex_lock(&invalidation->lock);
	}
	vector_deinit(&invalidation->directories);
	invalidation->running = false;
	pthread_mutex_unlock(&invalidation->lock);
}

void listing_invalidation_init(struct listing_invalidation *invalidation,
                               const struct kernel *kernel)
{
	*invalidation = (struct listing_invalidation){ .forgetter = PARALLEL_TASKS(forget_all,
		                                                                   invalidation),
		                                       .kernel = kernel,
		                                       .lock = PTHREAD_MUTEX_INITIALIZER };
}

void listing_invalidation_deinit(struct listing_invalidation *invalidation)
{
	parallel_wait(&invalidation->forgetter);
	vector_deinit(&invalidation->directories);
}

void listing_invalidation_note(struct listing_invalidation *invalidation, uint64_t directory)
{
	pthread_mutex_lock(&invalidation->lock);
	if (!invalidation->running && invalidation->directories.count < MOST_DIRECTORIES)
		(void)vector_push(&invalidation->directories,
		                  directory); /* one left out is only slower */
	pthread_mutex_unlock(&invalidation->lock);
}

void listing_invalidation_start(struct listing_invalidation *invalidation)
{
	pthread_mutex_lock(&invalidation->lock);
	if (!invalidation->running && invalidation->directories.count >= FEWEST_DIRECTORIES)
		invalidation->running = parallel_start(&invalidation->forgetter, 1);
	pthread_mutex_unlock(&invalidation->lock);
}
