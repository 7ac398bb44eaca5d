#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
	CORE_LIMIT = 16
};

struct job {
	void (*work)(void *context, size_t i);
	void *context;
	size_t count;
	_Atomic size_t next;
};

unsigned parallel_core_count(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores) != 0)
		return 1;
	int count = CPU_COUNT(&cores);
	return count < CORE_LIMIT ? (unsigned)count : CORE_LIMIT;
}

static void *run_job(void *argument)
{
	struct job *job = argument;

	for (size_t i; (i = atomic_fetch_add(&job->next, 1)) < job->count;)
		job->work(job->context, i);
	return NULL;
}

void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context)
{
	struct job job = { .work = work, .context = context, .count = count };
	pthread_t threads[CORE_LIMIT];
	unsigned cores = count > 1 ? parallel_core_count() : 1;
	unsigned started = 0;

	while (started + 1 < cores && started + 1 < count &&
	       pthread_create(&threads[started], NULL, run_job, &job) == 0)
		started++;
	run_job(&job);
	while (started)
		pthread_join(threads[--started], NULL);
}
