/* The bytes of any file as a row of chunks: the one source for stat, read, --cat and --extract. */
#pragma once

#include "tree/render_status.h"

struct content {
	const struct view *view;
	struct node node;
	struct mark mark;     /* taken before the chunks were counted */
	uint32_t chunk_count; /* 1 for a text file and for a link */
	struct document document;
	struct span bytes;
};

struct content content_of(const struct view *view, struct node file);
/* Appends a chunk. Borrowed bytes are copied too, so that a verdict after it covers them. */
void content_render(struct buffer *out, const struct content *content, uint32_t chunk);
