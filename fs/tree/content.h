/* The bytes of any file as a row of chunks: the one source for stat, read, --cat and --extract. */
#pragma once

#include "text/faults.h"
#include "tree/render_status.h"

struct content {
	const struct view *view;
	struct tree_node node;
	uint32_t chunk_count; /* 1 for a text file and for a link */
	struct document document;
	struct span bytes;
};

struct content content_of(const struct view *view, struct tree_node file);
/*
 * Appends a chunk and returns its status, which has yet to be confirmed (tree/render_status.h).
 * Borrowed bytes are copied too, so that the confirmation covers them. The chunk's faults replace
 * those in `ret`, which may be NULL.
 */
int content_render(struct buffer *out, const struct content *content, uint32_t chunk,
                   struct faults *ret);
