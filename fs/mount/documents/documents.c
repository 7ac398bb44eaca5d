#include "mount/documents/documents.h"

#include "base/memory.h"
#include "base/sort.h"
#include "tree/branch.h"
#include "tree/stream.h"

#include <errno.h>

enum {
	AHEAD_CHUNKS = CHUNKS_SLOT_COUNT / 4,
	AHEAD_BYTES = CHUNKS_BYTE_BUDGET / 3,
};

struct extents {
	struct extents *next;
	const struct documents *owner;
	struct content content;
	int code;
	_Atomic uint64_t served; /* bytes; the kernel asks for them slightly out of order */
	uint64_t starts[];       /* of each chunk, and then the size */
};

struct counting_pass {
	struct tree_node file;
	struct counting_pass *next;
};

void documents_init(struct documents *documents)
{
	*documents = (struct documents){ .lock = PTHREAD_MUTEX_INITIALIZER,
		                         .pass_ended = PTHREAD_COND_INITIALIZER,
		                         .handover.lock = PTHREAD_MUTEX_INITIALIZER };
}

void documents_deinit(struct documents *documents)
{
	for (struct extents *extents; (extents = documents->counted);) {
		documents->counted = extents->next;
		free(extents);
	}
	handover_deinit(&documents->handover);
}

static struct extents *find_extents(const struct documents *documents, struct tree_node file)
{
	struct extents *extents = documents->counted;

	while (extents && !node_equal(extents->content.node, file))
		extents = extents->next;
	return extents;
}

int documents_size(const struct documents *documents, struct tree_node file, uint64_t *ret)
{
	const struct extents *extents = find_extents(documents, file);

	if (!extents)
		return EINPROGRESS;
	*ret = extents->starts[extents->content.chunk_count];
	return extents->code;
}

struct count {
	struct extents *extents;
	struct handover_text *text; /* NULL if none is to be kept */
};

static int note_chunk(void *context, uint32_t chunk, struct span bytes, const struct faults *faults)
{
	const struct count *count = context;
	struct extents *extents = count->extents;

	extents->starts[chunk + 1] = extents->starts[chunk] + bytes.size;
	handover_append(count->text, bytes);
	return extents->owner->cancelled ? ENOTCONN : 0;
}

/* The extents keep `view`, because the content's own view may be a temporary one
 * (export_views.h). */
static int count_content(struct documents *documents, const struct view *view,
                         struct content content)
{
	struct extents *extents = memory_zeroed(
		1, sizeof(*extents) + ((size_t)content.chunk_count + 1) * sizeof(uint64_t));
	if (!extents)
		return ENOMEM;
	*extents = (struct extents){ .owner = documents, .content = content };
	extents->content.view = view;

	struct count count = { extents, NULL };
	if (content.node.branch->read_after_stat)
		count.text = handover_begin(content.node);
	int code = stream_content(&content, (struct stream_sink){ note_chunk, &count });
	handover_end(&documents->handover, count.text, code == 0);
	/* EFBIG is remembered, because it is permanent and costly to find out. Other failures may
	 * be temporary. */
	if (code && code != EFBIG) {
		free(extents);
		return code;
	}
	extents->code = code;
	while (!atomic_compare_exchange_weak(&documents->counted, &extents->next, extents))
		continue;
	return code;
}

/* With the lock held. The link to the file's pass, or the end of the list. */
static struct counting_pass **find_pass(struct documents *documents, struct tree_node file)
{
	struct counting_pass **link = &documents->passes;

	while (*link && !node_equal((*link)->file, file))
		link = &(*link)->next;
	return link;
}

/* Waits for another pass over the same file. True if no other file is being counted. */
static bool begin_pass(struct documents *documents, struct counting_pass *pass)
{
	pthread_mutex_lock(&documents->lock);
	while (*find_pass(documents, pass->file))
		pthread_cond_wait(&documents->pass_ended, &documents->lock);
	pass->next = documents->passes;
	documents->passes = pass;
	bool is_alone = !pass->next;
	pthread_mutex_unlock(&documents->lock);
	return is_alone;
}

static void end_pass(struct documents *documents, const struct counting_pass *pass)
{
	pthread_mutex_lock(&documents->lock);
	*find_pass(documents, pass->file) = pass->next;
	pthread_cond_broadcast(&documents->pass_ended);
	pthread_mutex_unlock(&documents->lock);
}

int documents_count(struct documents *documents, struct export_views *export_views,
                    const struct view *view, struct tree_node file)
{
	struct counting_pass pass = { .file = file };
	bool is_alone = begin_pass(documents, &pass);
	uint64_t size;
	int code = documents_size(documents, file, &size);

	if (code == EINPROGRESS) {
		/* Drop the previous export's indexes, or `ls -l` would hold those of all exports.
		 * Passes that run at the same time share a view. */
		if (file.branch->read_once && is_alone)
			export_views_end(export_views);
		const struct view *leased = export_views_take(export_views, view, file);
		code = count_content(documents, view, content_of(leased, file));
		export_views_give_back(view, leased);
	}
	end_pass(documents, &pass);
	return code;
}

/* For an offset within the file. Never an empty chunk. */
static uint32_t chunk_at(const struct extents *extents, uint64_t offset)
{
	return sort_lower_bound(extents->starts, extents->content.chunk_count, offset + 1) - 1;
}

static void prepare_from(const struct extents *extents, struct chunks *chunks, uint64_t offset)
{
	uint64_t end = MINIMUM(offset + AHEAD_BYTES, extents->starts[extents->content.chunk_count]);

	for (unsigned i = 0; i < AHEAD_CHUNKS && offset < end; i++) {
		uint32_t chunk = chunk_at(extents, offset);
		chunks_prepare(chunks, &extents->content, chunk);
		offset = extents->starts[chunk + 1];
	}
}

int documents_read(struct documents *documents, struct chunks *chunks, struct tree_node file,
                   uint64_t offset, size_t size, struct buffer *out)
{
	struct extents *extents = find_extents(documents, file);

	if (!extents || extents->code)
		return EIO; /* the kernel reads only what it has looked up */
	uint64_t file_size = extents->starts[extents->content.chunk_count];
	if (offset >= file_size)
		return 0;
	uint64_t end = offset + MINIMUM(size, file_size - offset);
	if (handover_read(&documents->handover, file, offset, end - offset, out))
		return render_status_confirm(extents->content.view, render_status_of(out));
	if (offset && chunks_hold(chunks, &extents->content, chunk_at(extents, offset - 1)))
		prepare_from(extents, chunks, end);

	while (offset < end) {
		uint32_t chunk = chunk_at(extents, offset);
		size_t part = MINIMUM(end, extents->starts[chunk + 1]) - offset;
		size_t expected = out->size + part;
		int code = chunks_read(chunks, &extents->content, chunk,
		                       offset - extents->starts[chunk], part, out);
		if (code || out->size != expected)
			return code ? code : EIO;
		offset += part;
	}
	if (file.branch->read_once && (extents->served += out->size) % file_size < out->size)
		export_views_end(&chunks->export_views); /* it has been read whole */
	return 0;
}
