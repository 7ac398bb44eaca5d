/*
 * Files are pushed as their directory is listed, but after a `find` the kernel has every listing
 * and asks for none. So the directories that went out without contents are noted, and when a reader
 * starts to walk, the kernel is told to forget them.
 */
#pragma once

#include "base/threads/parallel.h"
#include "base/vector.h"
#include "mount/kernel.h"

struct listing_invalidation {
	struct parallel_tasks forgetter;
	const struct kernel *kernel;
	pthread_mutex_t lock;
	VECTOR(uint64_t) directories;
	bool running;
};

void listing_invalidation_init(struct listing_invalidation *invalidation,
                               const struct kernel *kernel);
void listing_invalidation_deinit(struct listing_invalidation *invalidation);

void listing_invalidation_note(struct listing_invalidation *invalidation, uint64_t directory);
void listing_invalidation_start(struct listing_invalidation *invalidation);
