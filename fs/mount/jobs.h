/* Work for background threads, begun in the order that it was added. Threads start on demand. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

enum {
	JOBS_THREAD_LIMIT = 16
};

/* The first member of the caller's own structure, which `run` may free. */
struct job {
	void (*run)(struct job *job);
	struct job *next;
};

struct jobs {
	pthread_mutex_t lock;
	pthread_cond_t added;
	struct job *first;
	struct job *last;
	pthread_t threads[JOBS_THREAD_LIMIT];
	unsigned thread_limit;
	unsigned thread_count;
	unsigned unfinished;
	bool ending;
};

void jobs_init(struct jobs *jobs, unsigned thread_limit);
/* Runs the job in this thread if no other can be started. */
void jobs_add(struct jobs *jobs, struct job *job);
/* Waits for every job. */
void jobs_deinit(struct jobs *jobs);
