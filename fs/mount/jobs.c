#include "mount/jobs.h"

#include "base/span.h"

void jobs_init(struct jobs *jobs, unsigned thread_limit)
{
	*jobs = (struct jobs){ .lock = PTHREAD_MUTEX_INITIALIZER,
		               .added = PTHREAD_COND_INITIALIZER,
		               .thread_limit = MINIMUM(thread_limit, JOBS_THREAD_LIMIT) };
}

static void *run_jobs(void *argument)
{
	struct jobs *jobs = argument;

	pthread_mutex_lock(&jobs->lock);
	while (jobs->first || !jobs->ending) {
		struct job *job = jobs->first;
		if (!job) {
			pthread_cond_wait(&jobs->added, &jobs->lock);
			continue;
		}
		jobs->first = job->next;
		pthread_mutex_unlock(&jobs->lock);
		job->run(job);
		pthread_mutex_lock(&jobs->lock);
		jobs->unfinished--;
	}
	pthread_mutex_unlock(&jobs->lock);
	return NULL;
}

void jobs_add(struct jobs *jobs, struct job *job)
{
	pthread_mutex_lock(&jobs->lock);
	if (jobs->thread_count <= jobs->unfinished && jobs->thread_count < jobs->thread_limit &&
	    pthread_create(&jobs->threads[jobs->thread_count], NULL, run_jobs, jobs) == 0)
		jobs->thread_count++;
	bool has_thread = jobs->thread_count > 0;
	if (has_thread) {
		job->next = NULL;
		*(jobs->first ? &jobs->last->next : &jobs->first) = job;
		jobs->last = job;
		jobs->unfinished++;
		pthread_cond_signal(&jobs->added);
	}
	pthread_mutex_unlock(&jobs->lock);
	if (!has_thread)
		job->run(job);
}

void jobs_deinit(struct jobs *jobs)
{
	pthread_mutex_lock(&jobs->lock);
	jobs->ending = true;
	pthread_cond_broadcast(&jobs->added);
	pthread_mutex_unlock(&jobs->lock);
	while (jobs->thread_count)
		pthread_join(jobs->threads[--jobs->thread_count], NULL);
}
