/* This folder holds what the layers need to work on several threads. This file starts them: a
 * thread starts for one task and ends with it, so no task queues behind another. lazy.h builds
 * shared indexes once, and attempt.h keeps a failed allocation within the work that it hit. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum {
	PARALLEL_CORE_LIMIT = 16
};

/* The cores that this process may use, at most PARALLEL_CORE_LIMIT. */
unsigned parallel_core_count(void);

/*
 * Calls work(context, i) for each i below `count` on every core, starting them in order, and
 * returns when all are done. The caller works too, so it finishes even if no thread can start.
 */
void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context);

/* Threads that all call run(context). Initialise it with PARALLEL_TASKS. */
struct parallel_tasks {
	void (*run)(void *context);
	void *context;
	pthread_mutex_t lock;
	pthread_cond_t ended;
	unsigned running;
};

#define PARALLEL_TASKS(run, context)                                       \
	((struct parallel_tasks){ run, context, PTHREAD_MUTEX_INITIALIZER, \
	                          PTHREAD_COND_INITIALIZER, 0 })

/* Starts one more thread. False if `limit` are running already, or if none can start. */
bool parallel_start(struct parallel_tasks *tasks, unsigned limit);
/* Returns when none is running. */
void parallel_wait(struct parallel_tasks *tasks);
