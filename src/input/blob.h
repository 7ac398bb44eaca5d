/* A file's bytes: borrowed, or unpacked into pages that go back to the system when released. */
#pragma once

#include "base/error.h"
#include "base/span.h"

/* Zeroed is empty. */
struct blob {
	struct span bytes;
	uint8_t *pages; /* NULL when the bytes are borrowed */
	size_t capacity;
};

/* Makes `pages` hold at least `capacity` bytes, keeping those that it has. */
bool blob_reserve(struct blob *blob, uint64_t capacity, struct error *err);
/* Gives back the pages that lie wholly outside `part`, which becomes the blob's bytes. */
void blob_narrow(struct blob *blob, struct span part);
void blob_deinit(struct blob *blob);
