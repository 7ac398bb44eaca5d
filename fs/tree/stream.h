/* A whole file, rendered on every core and handed over in order. */
#pragma once

#include "tree/content.h"

struct stream_sink {
	/* Called by one thread at a time, with trusted bytes. Nonzero, an errno, stops
	 * the stream. */
	int (*take)(void *context, uint32_t chunk, struct span bytes, const struct faults *faults);
	void *context;
};

/* The confirmed status, or the errno of the sink. Past document_size_limit it is EFBIG. */
int stream_content(const struct content *content, struct stream_sink sink);
