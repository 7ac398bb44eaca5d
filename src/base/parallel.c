#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
	CORE_LIMIT = 16
};

struct job {
	void (*work)(void *context, size_t i);
	void *context;
	size_t count;
	_Atomic size_t next;
	cpu_set_t cores;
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

static void *run_job_anywhere(void *argument)
{
	struct job *job = argument;

	sched_setaffinity(0, sizeof(job->cores), &job->cores);
	return run_job(job);
}

/* Linux may start a thread on its creator's core, and take longer to move it than the job lasts. */
static bool start_elsewhere(struct job *job, pthread_t *ret)
{
	cpu_set_t others = job->cores;
	pthread_attr_t attributes;
	int here = sched_getcpu();

	if (here >= 0)
		CPU_CLR(here, &others);
	if (pthread_attr_init(&attributes) != 0)
		return false;
#ifdef __GLIBC__
	pthread_attr_setaffinity_np(&attributes, sizeof(others), &others);
#endif
	bool started = pthread_create(ret, &attributes, run_job_anywhere, job) == 0;
	pthread_attr_destroy(&attributes);
	return started || pthread_create(ret, NULL, run_job, job) == 0;
}

void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context)
{
	struct job job = { .work = work, .context = context, .count = count };
	pthread_t threads[CORE_LIMIT];
	unsigned cores = count > 1 ? parallel_core_count() : 1;
	unsigned started = 0;

	if (cores > 1)
		sched_getaffinity(0, sizeof(job.cores), &job.cores);
	while (started + 1 < cores && started + 1 < count &&
	       start_elsewhere(&job, &threads[started]))
		started++;
	run_job(&job);
	while (started)
		pthread_join(threads[--started], NULL);
}
