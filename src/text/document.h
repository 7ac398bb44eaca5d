/*
 * A large file, rendered as independent chunks so that it uses every core and is never held whole.
 * The same chunk always gives the same bytes; a chunk may be empty.
 */
#pragma once

#include "base/limits.h"
#include "text/view.h"

/* A chunk that grows past this size is abandoned and rendered again alone, so that the cores do not
 * all hold a huge chunk at once. */
#define DOCUMENT_HUGE_CHUNK (16 << 20)

struct document {
	char name[64];
	uint32_t argument; /* handed to both functions */
	uint32_t (*chunk_count)(const struct view *view, uint32_t argument);
	void (*render)(struct buffer *out, const struct view *view, uint32_t argument,
	               uint32_t chunk);
};

/* A folder of documents: gives the one at `position`, false past the last. It renders nothing. */
typedef bool document_folder(const struct view *view, uint32_t position, struct document *ret);

static inline uint64_t document_size_limit(const struct view *view)
{
	uint64_t size = MINIMUM(LIMIT_FILE_GROWTH * view->game->input_size, LIMIT_FILE_SIZE);

	return MAXIMUM(size, LIMIT_TEXT_SIZE);
}

/* For a document that puts `rows_each` rows in a chunk. There is always a chunk, for the header. */
static inline uint32_t document_chunks(uint32_t rows, uint32_t rows_each)
{
	return rows / rows_each + 1;
}

static inline struct range document_rows(uint32_t rows, uint32_t rows_each, uint32_t chunk)
{
	uint64_t first = MINIMUM((uint64_t)chunk * rows_each, rows);

	return (struct range){ (uint32_t)first, (uint32_t)MINIMUM(rows - first, rows_each) };
}
