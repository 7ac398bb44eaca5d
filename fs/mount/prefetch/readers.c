#include "mount/prefetch/readers.h"

/* In files. */
enum {
	CREDIT_EARNED = 256,
	CREDIT_LIMIT = 16384,
};

void readers_init(struct readers *readers)
{
	*readers = (struct readers){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void readers_deinit(struct readers *readers)
{
	for (size_t i = 0; i < READERS_SLOT_COUNT; i++)
		buffer_deinit(&readers->slots[i].batch);
}

/* Takes the lock. A thread that meets another in its slot starts afresh. */
static struct reader_state *lock_reader(struct readers *readers, uint32_t thread)
{
	struct reader_state *reader = &readers->slots[thread % READERS_SLOT_COUNT];

	pthread_mutex_lock(&readers->lock);
	if (reader->thread != thread) {
		buffer_deinit(&reader->batch);
		*reader = (struct reader_state){ .thread = thread };
	}
	return reader;
}

static int32_t *credit_of(struct reader_state *reader, enum appetite appetite)
{
	return appetite == APPETITE_CONTENTS ? &reader->content_credit : &reader->attribute_credit;
}

static void add_credit(int32_t *credit, int64_t files)
{
	*credit = MAXIMUM(MINIMUM(*credit + files, CREDIT_LIMIT), 0);
}

void readers_note_lookup(struct readers *readers, uint32_t thread)
{
	add_credit(&lock_reader(readers, thread)->attribute_credit, CREDIT_EARNED);
	pthread_mutex_unlock(&readers->lock);
}

uint64_t readers_note_read(struct readers *readers, uint32_t thread)
{
	struct reader_state *reader = lock_reader(readers, thread);
	uint64_t reads = ++reader->reads;

	add_credit(&reader->content_credit, CREDIT_EARNED);
	reader->batch.size = 0; /* it may be waiting for these very files, so drop them */
	pthread_mutex_unlock(&readers->lock);
	return reads;
}

bool readers_repeat_failure(struct readers *readers, uint32_t thread, uint64_t directory)
{
	struct reader_state *reader = lock_reader(readers, thread);
	bool repeats = reader->failed_directory == directory;

	reader->failed_directory = repeats ? 0 : directory;
	pthread_mutex_unlock(&readers->lock);
	return repeats;
}

struct reader_visit readers_begin_listing(struct readers *readers, uint32_t thread,
                                          uint64_t directory)
{
	struct reader_state *reader = lock_reader(readers, thread);

	if (reader->directory != directory) {
		reader->directory = directory;
		reader->failed_directory = 0;
		reader->batch.size = 0;
		if (reader->content_credit)
			reader->appetite = APPETITE_CONTENTS;
		else if (reader->attribute_credit)
			reader->appetite = APPETITE_ATTRIBUTES;
		else
			reader->appetite = APPETITE_NAMES;
	}
	struct reader_visit visit = {
		.appetite = reader->appetite,
		.has_read = reader->reads > 0,
		.credit = (uint32_t)*credit_of(reader, reader->appetite),
		.batch = reader->batch,
	};
	reader->batch = (struct buffer){ 0 };
	pthread_mutex_unlock(&readers->lock);
	return visit;
}

void readers_end_listing(struct readers *readers, uint32_t thread, struct reader_visit *visit,
                         uint32_t file_count)
{
	struct reader_state *reader = lock_reader(readers, thread);

	add_credit(credit_of(reader, visit->appetite), -(int64_t)file_count);
	buffer_deinit(&reader->batch);
	if (visit->batch.size)
		reader->batch = visit->batch;
	else
		buffer_deinit(&visit->batch);
	pthread_mutex_unlock(&readers->lock);
}
