/*
 * Files are pushed as their directory is listed, but after a `find` the kernel has every listing
 * and asks for none. So the directories that went out without contents are noted, and when a reader
 * starts to walk, the kernel is told to forget them.
 */
#pragma once

#include "base/parallel.h"
#include "base/vector.h"
#include "mount/kernel.h"

struct relist {
	struct parallel_tasks forgetter;
	const struct kernel *kernel;
	pthread_mutex_t lock;
	VECTOR(uint64_t) directories;
	bool running;
};

void relist_init(struct relist *relist, const struct kernel *kernel);
void relist_deinit(struct relist *relist);

void relist_note(struct relist *relist, uint64_t directory);
void relist_start(struct relist *relist);
