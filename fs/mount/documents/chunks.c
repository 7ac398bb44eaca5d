#include "mount/documents/chunks.h"

#include "base/memory.h"
#include "base/threads/attempt.h"

#include <errno.h>

enum chunk_state {
	CHUNK_WANTED,
	CHUNK_RENDERING,
	CHUNK_READY,
};

struct chunk {
	struct content content;
	uint32_t number;
	unsigned users; /* its slot counts as one */
	enum chunk_state state;
	int code;
	struct buffer text;
};

/* The static functions are called with the lock held, except render() and render_ahead(). */
static void release(struct chunk *chunk)
{
	if (--chunk->users)
		return;
	buffer_deinit(&chunk->text);
	free(chunk);
}

static void keep_only(struct chunks *chunks, unsigned count)
{
	while (chunks->count > count)
		release(chunks->slots[--chunks->count]);
}

static void keep_budget(struct chunks *chunks)
{
	size_t size = 0;
	unsigned count = 0;

	/* The chunk that crosses the budget is kept, or a chunk larger than the budget could never
	 * be cached. */
	while (count < chunks->count && size < CHUNKS_BYTE_BUDGET)
		size += chunks->slots[count++]->text.size;
	keep_only(chunks, count);
}

/* `count` if it is not there. A chunk that failed is not found again. */
static unsigned find_slot(const struct chunks *chunks, const struct content *content,
                          uint32_t number)
{
	unsigned slot = 0;

	for (; slot < chunks->count; slot++) {
		const struct chunk *chunk = chunks->slots[slot];
		if (chunk->number == number && !chunk->code &&
		    node_equal(chunk->content.node, content->node))
			break;
	}
	return slot;
}

/* Finds or adds the chunk, as the most recently used and with one more user. */
static struct chunk *acquire(struct chunks *chunks, const struct content *content, uint32_t number)
{
	unsigned slot = find_slot(chunks, content, number);
	struct chunk *chunk = slot < chunks->count ? chunks->slots[slot] : NULL;

	if (!chunk) {
		chunk = memory_new(struct chunk, 1);
		if (!chunk)
			return NULL;
		*chunk = (struct chunk){ .content = *content, .number = number, .users = 1 };
		keep_only(chunks, CHUNKS_SLOT_COUNT - 1);
		slot = chunks->count++;
	}
	memmove(&chunks->slots[1], &chunks->slots[0], slot * sizeof(chunks->slots[0]));
	chunks->slots[0] = chunk;
	chunk->users++;
	return chunk;
}

/* Called without the lock. It checks first that no input has changed, because indexes built from a
 * changed one would not fit the counted chunks. */
static int render(struct chunks *chunks, const struct chunk *chunk, struct buffer *text)
{
	const struct view *view = chunk->content.view;
	struct content content = chunk->content;
	int code = render_status_confirm(view, 0);

	if (code)
		return code;
	content.view = export_views_take(&chunks->export_views, view, content.node);
	code = content_render(text, &content, chunk->number, NULL);
	export_views_give_back(view, content.view);
	return render_status_confirm(view, code);
}

static void render_if_wanted(struct chunks *chunks, struct chunk *chunk)
{
	struct buffer text = { 0 };

	if (chunk->state != CHUNK_WANTED)
		return;
	chunk->state = CHUNK_RENDERING;
	pthread_mutex_unlock(&chunks->lock);
	int code = render(chunks, chunk, &text);
	if (code)
		buffer_deinit(&text);
	pthread_mutex_lock(&chunks->lock);
	chunk->text = text;
	chunk->code = code;
	chunk->state = CHUNK_READY;
	keep_budget(chunks);
	pthread_cond_broadcast(&chunks->rendered);
}

int chunks_read(struct chunks *chunks, const struct content *content, uint32_t number,
                uint64_t offset, size_t size, struct buffer *out)
{
	int code = ENOMEM;

	pthread_mutex_lock(&chunks->lock);
	struct chunk *chunk = acquire(chunks, content, number);
	if (chunk) {
		render_if_wanted(chunks, chunk);
		while (chunk->state != CHUNK_READY)
			pthread_cond_wait(&chunks->rendered, &chunks->lock);
		buffer_span(out, span_first(buffer_since(&chunk->text, offset), size));
		code = out->failed ? ENOMEM : chunk->code;
		release(chunk);
	}
	pthread_mutex_unlock(&chunks->lock);
	return code;
}

bool chunks_hold(struct chunks *chunks, const struct content *content, uint32_t number)
{
	pthread_mutex_lock(&chunks->lock);
	bool held = find_slot(chunks, content, number) < chunks->count;
	pthread_mutex_unlock(&chunks->lock);
	return held;
}

/* The one that has been wanted longest, or NULL. */
static struct chunk *next_wanted(const struct chunks *chunks)
{
	for (unsigned slot = chunks->count; slot--;)
		if (chunks->slots[slot]->state == CHUNK_WANTED)
			return chunks->slots[slot];
	return NULL;
}

/* Without the lock. A chunk that no background thread gets to is rendered by its reader. */
static void render_ahead(void *context)
{
	struct chunks *chunks = context;

	pthread_mutex_lock(&chunks->lock);
	for (struct chunk *chunk; (chunk = next_wanted(chunks));) {
		attempt_begin();
		chunk->users++;
		render_if_wanted(chunks, chunk);
		release(chunk);
	}
	pthread_mutex_unlock(&chunks->lock);
}

void chunks_prepare(struct chunks *chunks, const struct content *content, uint32_t number)
{
	pthread_mutex_lock(&chunks->lock);
	struct chunk *chunk = acquire(chunks, content, number);
	bool is_wanted = chunk && chunk->state == CHUNK_WANTED;
	if (chunk)
		release(chunk);
	pthread_mutex_unlock(&chunks->lock);
	if (is_wanted)
		parallel_start(&chunks->renderers, chunks->renderer_limit);
}

void chunks_init(struct chunks *chunks)
{
	*chunks = (struct chunks){ .lock = PTHREAD_MUTEX_INITIALIZER,
		                   .rendered = PTHREAD_COND_INITIALIZER,
		                   .renderers = PARALLEL_TASKS(render_ahead, chunks),
		                   .renderer_limit = parallel_core_count(),
		                   .export_views.lock = PTHREAD_MUTEX_INITIALIZER };
}

void chunks_deinit(struct chunks *chunks)
{
	parallel_wait(&chunks->renderers);
	keep_only(chunks, 0);
	export_views_end(&chunks->export_views);
}
