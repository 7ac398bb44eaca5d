#include "mount/push.h"

/* In a batch, each file's bytes follow one of these. */
struct heading {
	uint64_t inode;
	uint64_t size;
};

void push_batch_add(struct buffer *batch, uint64_t inode, struct span bytes)
{
	struct heading heading = { inode, bytes.size };

	if (bytes.size == 0 || bytes.size > PUSH_FILE_LIMIT || batch->size > PUSH_QUEUE_LIMIT ||
	    !buffer_grow(batch, sizeof(heading) + bytes.size))
		return;
	buffer_bytes(batch, &heading, sizeof(heading));
	buffer_span(batch, bytes);
}

struct push_file push_batch_next(const struct buffer *batch, size_t *position)
{
	struct heading heading;

	memcpy(&heading, batch->data + *position, sizeof(heading));
	struct span rest = buffer_since(batch, *position + sizeof(heading));
	*position += sizeof(heading) + heading.size;
	return (struct push_file){ heading.inode, span_first(rest, heading.size) };
}

void push_init(struct push *push, const struct kernel *kernel)
{
	*push = (struct push){ .kernel = kernel,
		               .queue_lock = PTHREAD_MUTEX_INITIALIZER,
		               .storing = PTHREAD_MUTEX_INITIALIZER };
}

void push_deinit(struct push *push)
{
	buffer_deinit(&push->queue);
	buffer_deinit(&push->current);
}

void push_submit(struct push *push, const struct buffer *batch)
{
	if (batch->size == 0)
		return;
	pthread_mutex_lock(&push->queue_lock);
	if (push->queue.size < PUSH_QUEUE_LIMIT)
		buffer_span(&push->queue, buffer_since(batch, 0));
	push->has_work = true;
	pthread_mutex_unlock(&push->queue_lock);
}

/* Trades the finished batch for the queue. False when that is empty. */
static bool take_queue(struct push *push)
{
	struct buffer finished = push->current;

	finished.size = 0;
	finished.failed = false;
	pthread_mutex_lock(&push->queue_lock);
	push->current = push->queue;
	push->queue = finished;
	push->has_work = push->current.size > 0;
	pthread_mutex_unlock(&push->queue_lock);
	push->position = 0;
	return push->current.size > 0;
}

void push_run(struct push *push, uint64_t held)
{
	if (!push->has_work || pthread_mutex_trylock(&push->storing) != 0)
		return;
	while (!push->stopped && (push->position < push->current.size || take_queue(push)) &&
	       !kernel_has_request(push->kernel)) {
		struct push_file file = push_batch_next(&push->current, &push->position);
		if (file.inode != held)
			push->kernel->store(push->kernel->session, file.inode, file.bytes);
	}
	pthread_mutex_unlock(&push->storing);
}

bool push_stop(struct push *push)
{
	push->stopped = true;
	if (pthread_mutex_trylock(&push->storing) != 0)
		return false;
	pthread_mutex_unlock(&push->storing);
	return true;
}
