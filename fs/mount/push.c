#include "mount/push.h"

#include "base/hash.h"

#define CONTESTED UINT32_MAX /* no thread has this number */

enum {
	MOST_MISSES = 64 /* about as long as the reader takes to wake up */
};

/* In a batch, each file's bytes follow one of these. */
struct heading {
	uint64_t inode;
	uint64_t size;
};

void push_batch_add(struct buffer *batch, uint64_t inode, struct span bytes)
{
	struct heading heading = { inode, bytes.size };

	if (bytes.size == 0 || bytes.size > PUSH_FILE_LIMIT || batch->size > PUSH_BATCH_LIMIT ||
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

void push_batch_drop(struct buffer *batch, size_t position)
{
	batch->size -= position;
	if (position)
		memmove(batch->data, batch->data + position, batch->size);
}

static uint64_t claim_of(struct push_target target)
{
	return hash_combine(0, target.place) << 32 | target.thread;
}

static _Atomic uint64_t *slot_of(struct push *push, uint64_t claim)
{
	return &push->claims[(claim >> 32) % PUSH_CLAIM_COUNT];
}

bool push_claim(struct push *push, struct push_target target, bool takes)
{
	uint64_t claim = claim_of(target);
	_Atomic uint64_t *slot = slot_of(push, claim);
	uint64_t held = *slot;

	while (held != claim) {
		bool is_free = held >> 32 != claim >> 32;
		if (is_free && !takes)
			return false;
		if (atomic_compare_exchange_weak(slot, &held, is_free ? claim : claim | CONTESTED))
			return is_free;
	}
	return true;
}

void push_store(struct push *push, struct push_target target, struct buffer *batch, bool keeps_pace)
{
	uint64_t claim = claim_of(target);
	bool leaves_a_thread = ++push->storing < push->threads;
	unsigned misses = 0;
	size_t done = 0;

	while (leaves_a_thread && done < batch->size && misses < MOST_MISSES && !push->stopped &&
	       !(keeps_pace && push->is_overtaken) && *slot_of(push, claim) == claim) {
		size_t next = done;
		struct push_file file = push_batch_next(batch, &next);
		bool stored = push->kernel->store(push->kernel->session, file.inode, file.bytes);
		misses = stored || !keeps_pace ? 0 : misses + 1;
		done = misses ? done : next;
	}
	push->storing--;
	push_batch_drop(batch, done);
}

bool push_stop(struct push *push)
{
	push->stopped = true;
	return push->storing == 0;
}
