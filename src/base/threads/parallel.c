#include "base/threads/parallel.h"

#include "base/threads/attempt.h"

#include <sched.h>

unsigned parallel_core_count(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores) != 0)
		return 1;
	int count = CPU_COUNT(&cores);
	return count < PARALLEL_CORE_LIMIT ? (unsigned)count : PARALLEL_CORE_LIMIT;
}

static void *run_task(void *argument)
{
	struct parallel_tasks *tasks = argument;

	tasks->run(tasks->context);
	pthread_mutex_lock(&tasks->lock);
	if (--tasks->running == 0)
		pthread_cond_broadcast(&tasks->ended);
	pthread_mutex_unlock(&tasks->lock);
	return NULL;
}

bool parallel_start(struct parallel_tasks *tasks, unsigned limit)
{
	pthread_t thread;

	pthread_mutex_lock(&tasks->lock);
	bool started =
		tasks->running < limit && pthread_create(&thread, NULL, run_task, tasks) == 0;
	if (started) {
		tasks->running++;
		pthread_detach(thread);
	}
	pthread_mutex_unlock(&tasks->lock);
	return started;
}

void parallel_wait(struct parallel_tasks *tasks)
{
	pthread_mutex_lock(&tasks->lock);
	while (tasks->running)
		pthread_cond_wait(&tasks->ended, &tasks->lock);
	pthread_mutex_unlock(&tasks->lock);
}

struct parallel_loop {
	void (*work)(void *context, size_t i);
	void *context;
	size_t count;
	_Atomic size_t next;
	struct attempt_context caller;
};

static void run_loop(void *argument)
{
	struct parallel_loop *loop = argument;

	*attempt_context() = loop->caller;
	for (size_t i; (i = atomic_fetch_add(&loop->next, 1)) < loop->count;)
		loop->work(loop->context, i);
}

void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context)
{
	struct parallel_loop loop = { work, context, count, .caller = *attempt_context() };
	struct parallel_tasks helpers = PARALLEL_TASKS(run_loop, &loop);
	unsigned cores = count > 1 ? parallel_core_count() : 1;

	for (unsigned threads = 1; threads < cores && threads < count; threads++)
		parallel_start(&helpers, cores);
	run_loop(&loop);
	parallel_wait(&helpers);
}
