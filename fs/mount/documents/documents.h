/* This folder serves large files at any offset, safely under threads. One counting pass gives a
 * document's size and where each chunk starts. Those are kept, and the text is not. chunks.h caches
 * the chunks around a reader, handover.h spares a costly file its second rendering, and
 * export_views.h frees the indexes that only an export needs. */
#pragma once

#include "mount/documents/chunks.h"
#include "mount/documents/handover.h"

struct documents {
	_Atomic(struct extents *) counted;
	atomic_bool cancelled; /* set it to end a counting pass early */
	pthread_mutex_t lock;
	pthread_cond_t pass_ended;
	struct counting_pass *passes; /* under way; each file has at most one */
	struct handover handover;
};

void documents_init(struct documents *documents);
void documents_deinit(struct documents *documents);

/* These give 0 or an errno. The size is EINPROGRESS until the document was counted. */
int documents_size(const struct documents *documents, struct tree_node file, uint64_t *ret);
/* Takes as long as rendering the whole file on every core. It waits for no other file. */
int documents_count(struct documents *documents, struct export_views *export_views,
                    const struct view *view, struct tree_node file);
/* Appends the bytes, and has the chunks after them rendered if the reader is going in order. */
int documents_read(struct documents *documents, struct chunks *chunks, struct tree_node file,
                   uint64_t offset, size_t size, struct buffer *out);
