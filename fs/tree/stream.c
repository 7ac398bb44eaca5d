/*
 * Threads claim chunks in order and render each into its slot of a ring. Whoever finishes the
 * oldest one hands over all that are ready, so a slow chunk or sink delays the others only once the
 * ring is full.
 */
#include "tree/stream.h"

#include "base/threads/parallel.h"
#include "tree/render_status.h"

#include <errno.h>

enum {
	SLOTS_PER_THREAD = 4,
	SLOT_LIMIT = 64,
};

struct stream_slot {
	struct buffer text;
	struct faults faults;
	int status;
	bool ready;
};

struct chunk_stream {
	const struct content *content;
	struct stream_sink sink;
	uint32_t slot_count;

	/* These belong to the thread that is delivering. */
	uint64_t size;
	struct buffer huge;

	pthread_mutex_t lock;
	pthread_cond_t moved;
	struct stream_slot slots[SLOT_LIMIT];
	/* Delivered buffers are reused last in, first out, because the newest is still in the CPU's
	 * cache. */
	struct buffer spares[SLOT_LIMIT];
	uint32_t spare_count;
	uint32_t claimed;
	uint32_t delivered;
	uint32_t huge_end; /* one past the last chunk that was given up */
	bool delivering;
	int code;
};

static int deliver(struct chunk_stream *stream, uint32_t chunk, struct stream_slot *slot)
{
	const struct buffer *text = &slot->text;

	if (slot->status == EFBIG && text->limit) {
		stream->huge.size = 0;
		slot->status = content_render(&stream->huge, stream->content, chunk, &slot->faults);
		text = &stream->huge;
	}
	int code = render_status_confirm(stream->content->view, slot->status);

	if (code)
		return code;
	stream->size += text->size;
	if (node_ops(stream->content->node)->format == NODE_DOCUMENT &&
	    stream->size > document_size_limit(stream->content->view))
		return EFBIG;
	return stream->sink.take(stream->sink.context, chunk, buffer_since(text, 0), &slot->faults);
}

/* Called with the lock held. */
static void deliver_ready(struct chunk_stream *stream)
{
	while (!stream->delivering && !stream->code) {
		uint32_t chunk = stream->delivered;
		struct stream_slot *slot = &stream->slots[chunk % stream->slot_count];
		if (!slot->ready)
			return;
		stream->delivering = true;
		pthread_mutex_unlock(&stream->lock);
		int code = deliver(stream, chunk, slot);
		faults_deinit(&slot->faults);
		pthread_mutex_lock(&stream->lock);
		stream->spares[stream->spare_count++] = slot->text;
		*slot = (struct stream_slot){ 0 };
		stream->code = code;
		stream->delivering = false;
		stream->delivered++;
		pthread_cond_broadcast(&stream->moved);
	}
}

static void render_chunks(void *context, size_t thread)
{
	struct chunk_stream *stream = context;

	pthread_mutex_lock(&stream->lock);
	while (!stream->code && stream->claimed < stream->content->chunk_count) {
		if (stream->claimed - stream->delivered == stream->slot_count ||
		    stream->delivered < stream->huge_end) {
			pthread_cond_wait(&stream->moved, &stream->lock);
			continue;
		}
		uint32_t chunk = stream->claimed++;
		struct stream_slot *slot = &stream->slots[chunk % stream->slot_count];
		struct buffer text = stream->spare_count ? stream->spares[--stream->spare_count]
		                                         : (struct buffer){ 0 };
		pthread_mutex_unlock(&stream->lock);
		text.size = 0;
		text.failed = false;
		text.limit = stream->slot_count > 1 ? DOCUMENT_HUGE_CHUNK : 0;
		struct faults faults = { 0 };
		int status = content_render(&text, stream->content, chunk, &faults);
		pthread_mutex_lock(&stream->lock);
		*slot = (struct stream_slot){ text, faults, status, .ready = true };
		if (text.failed)
			stream->huge_end = MAXIMUM(stream->huge_end, chunk + 1);
		deliver_ready(stream);
	}
	pthread_mutex_unlock(&stream->lock);
}

int stream_content(const struct content *content, struct stream_sink sink)
{
	unsigned threads = content->chunk_count > 1 ? parallel_core_count() : 1;
	struct chunk_stream stream = {
		.content = content,
		.sink = sink,
		.slot_count = threads > 1 ? MINIMUM(threads * SLOTS_PER_THREAD, SLOT_LIMIT) : 1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.moved = PTHREAD_COND_INITIALIZER,
	};

	parallel_for(MINIMUM(threads, content->chunk_count), render_chunks, &stream);
	for (uint32_t i = 0; i < stream.slot_count; i++) {
		buffer_deinit(&stream.slots[i].text);
		faults_deinit(&stream.slots[i].faults);
	}
	while (stream.spare_count)
		buffer_deinit(&stream.spares[--stream.spare_count]);
	buffer_deinit(&stream.huge);
	pthread_cond_destroy(&stream.moved);
	pthread_mutex_destroy(&stream.lock);
	if (stream.code)
		return stream.code;
	/* A failure to count the chunks may have left none to render. */
	return render_status_confirm(content->view, render_status_of(NULL));
}
