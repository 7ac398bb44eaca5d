/* A line on stderr that appears once a job has run long on a terminal. Safe under threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *label;
	_Atomic uint64_t total;
	_Atomic uint64_t done;
	bool running;
	bool stopping;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t stop;
};

/* Shows nothing unless `wanted` is set and stderr is a terminal. */
void progress_start(struct progress *progress, const char *label, bool wanted);
/* Erases the line. */
void progress_stop(struct progress *progress);
