#include "mount/prefetch/push.h"

#include "base/hash.h"

/* In a batch, each file's bytes follow one of these. */
struct heading {
	uint64_t inode;
	uint64_t size;
};

static _Thread_local bool may_store;

void push_allow_this_thread(void)
{
	may_store = true;
}

void push_batch_add(struct buffer *batch, uint64_t inode, struct span bytes)
{
	struct heading heading = { inode, bytes.size };

	if (bytes.size == 0 || bytes.size > PUSH_FILE_LIMIT || batch->size > PUSH_BATCH_LIMIT ||
	    !buffer_grow(batch, sizeof(heading) + bytes.size))
		return;
	buffer_bytes(batch, &heading, sizeof(heading));
	buffer_span(batch, bytes);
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
	const uint64_t contested = UINT32_MAX; /* no thread has this number */
	uint64_t claim = claim_of(target);
	_Atomic uint64_t *slot = slot_of(push, claim);
	uint64_t held = *slot;

	while (held != claim) {
		bool is_free = held >> 32 != claim >> 32;
		if (is_free && !takes)
			return false;
		if (atomic_compare_exchange_weak(slot, &held, is_free ? claim : claim | contested))
			return is_free;
	}
	return true;
}

void push_store(struct push *push, struct push_target target, const struct buffer *batch)
{
	uint64_t claim = claim_of(target);

	push->storing++;
	for (size_t at = 0;
	     may_store && at < batch->size && !push->stopped && *slot_of(push, claim) == claim;) {
		struct heading heading;
		memcpy(&heading, batch->data + at, sizeof(heading));
		at += sizeof(heading);
		push->kernel->store(push->kernel->session, heading.inode,
		                    span_first(buffer_since(batch, at), heading.size));
		at += heading.size;
	}
	push->storing--;
}

bool push_stop(struct push *push)
{
	push->stopped = true;
	return push->storing == 0;
}
