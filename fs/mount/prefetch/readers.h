/*
 * What each thread that uses the mount is doing, so that its listings carry what it will ask for
 * next and no more: nothing for `find`, attributes for `du`, contents too for `grep -r`.
 *
 * A lookup or a read that reaches us earns credit, and a listing spends it. The requests that a
 * listing saves are never seen, so when the credit would run out one file is held back: a reader
 * that is still at it asks for that file, and earns more.
 */
#pragma once

#include "base/buffer.h"

#include <pthread.h>

enum appetite {
	APPETITE_NAMES,
	APPETITE_ATTRIBUTES,
	APPETITE_CONTENTS,
};

enum {
	READERS_SLOT_COUNT = 64
};

struct readers {
	pthread_mutex_t lock;
	struct reader_state {
		uint32_t thread;
		int32_t attribute_credit;
		int32_t content_credit;
		uint64_t reads;
		uint64_t failed_directory; /* whose listing has just failed, or 0 */
		uint64_t directory;        /* the inode that it is listing */
		enum appetite appetite;
		struct buffer batch; /* the files of its last reply, to push */
	} slots[READERS_SLOT_COUNT];
};

void readers_init(struct readers *readers);
void readers_deinit(struct readers *readers);

void readers_note_lookup(struct readers *readers, uint32_t thread);
/* Returns how many files the thread has read from us, this one included. */
uint64_t readers_note_read(struct readers *readers, uint32_t thread);
/* Notes a listing that failed. True every second time in a row that it does for this thread. */
bool readers_repeat_failure(struct readers *readers, uint32_t thread, uint64_t directory);

struct reader_visit {
	enum appetite appetite; /* the same for all of one directory */
	bool has_read;
	uint32_t credit; /* for that appetite */
	struct buffer batch;
};

/* For one reply to a listing. The visit has the batch of the reply before, and leaves its own. */
struct reader_visit readers_begin_listing(struct readers *readers, uint32_t thread,
                                          uint64_t directory);
void readers_end_listing(struct readers *readers, uint32_t thread, struct reader_visit *visit,
                         uint32_t file_count);
