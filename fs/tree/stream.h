/* A whole file, rendered on every core and handed over in order. */
#pragma once

#include "tree/content.h"

struct stream_sink {
	/* Called by one thread at a time, with trusted bytes. Nonzero, an errno, stops the stream.
	 */
	int (*take)(void *context, uint32_t chunk, struct span bytes);
	void *context;
};

/* 0, or the errno of a verdict or of the sink. Past document_size_limit it is EFBIG. */
int stream_content(const struct content *content, struct stream_sink sink);
