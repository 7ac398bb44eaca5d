#include "mount/ahead.h"

#include "mount/push.h"
#include "tree/verdict.h"

enum {
	READY_BYTES = 128 << 10
};

void ahead_init(struct ahead *ahead, const struct view *view, struct inodes *inodes)
{
	*ahead = (struct ahead){ view, inodes, .lock = PTHREAD_MUTEX_INITIALIZER };
}

void ahead_deinit(struct ahead *ahead)
{
	buffer_deinit(&ahead->files);
}

static void drop_taken(struct ahead *ahead)
{
	ahead->files.size -= ahead->first;
	memmove(ahead->files.data, ahead->files.data + ahead->first, ahead->files.size);
	ahead->first = 0;
}

/* False at the end of the walk, and at a file that could not be kept. */
static bool advance(struct ahead *ahead)
{
	BUFFER_LOCAL(text, 8192);
	const struct view *view = ahead->view;
	struct mark mark = verdict_mark();
	size_t size = ahead->files.size;
	struct node file;

	if (!node_next(view, ahead->directory, &ahead->position, node_count(view, ahead->directory),
	               &file)) {
		ahead->position = 0;
		return node_ops(ahead->directory)->successor(view, &ahead->directory);
	}
	if (node_ops(file)->format != NODE_TEXT)
		return false;
	node_ops(file)->render(&text, view, file);
	/* The listing that takes the file finds out whether the inputs have changed. */
	if (!text.failed && verdict_mark().memory_failures == mark.memory_failures)
		push_batch_add(&ahead->files, inodes_number(ahead->inodes, file),
		               buffer_since(&text, 0));
	return ahead->files.size > size;
}

bool ahead_step(struct ahead *ahead)
{
	if (pthread_mutex_trylock(&ahead->lock) != 0)
		return false;
	if (ahead->first > READY_BYTES)
		drop_taken(ahead);
	bool steps = ahead->directory.branch && ahead->files.size - ahead->first < READY_BYTES;
	if (steps && !advance(ahead))
		ahead->directory.branch = NULL;
	pthread_mutex_unlock(&ahead->lock);
	return steps;
}

bool ahead_take(struct ahead *ahead, uint64_t inode, struct node directory, uint32_t next_position,
                struct buffer *text)
{
	bool is_ready = false;

	if (pthread_mutex_trylock(&ahead->lock) != 0)
		return false;
	/* A file stays until the next is taken: the reply may have no room for it. */
	for (size_t at = ahead->first; !is_ready && at < ahead->files.size;) {
		ahead->first = at;
		struct push_file file = push_batch_next(&ahead->files, &at);
		is_ready = file.inode == inode;
		if (is_ready)
			buffer_span(text, file.bytes);
	}
	if (!is_ready) {
		ahead->directory = directory;
		ahead->position = next_position;
		ahead->files.size = ahead->first = 0;
		ahead->files.failed = false;
	}
	pthread_mutex_unlock(&ahead->lock);
	return is_ready;
}
