/* Where one file's bytes lie, and what must be undone to get them. */
#pragma once

#include "input/codec/stream.h"
#include "input/mapping.h"

struct source {
	struct span packed;
	/* Borrowed: the file around `packed`. NULL inside an archive that had to be unpacked. */
	struct mapping *mapping;
	enum codec method;  /* of a ZIP member */
	uint64_t size;      /* once `method` is undone */
	uint32_t crc;       /* of those bytes, for a compressed member */
	enum codec wrapper; /* the file's own gzip or Brotli */
};

/* The content is there to be read in a mapped file. */
static inline bool source_is_in_place(const struct source *source)
{
	return source->mapping && source->method == CODEC_NONE && source->wrapper == CODEC_NONE;
}

/* The content, borrowed if it is in place. The caller releases `ret` even after a failure. */
bool source_load(const struct source *source, struct blob *ret, struct error *err);
/* The content as a stream. The caller releases both results, `ret_backing` last. */
bool source_stream(const struct source *source, struct stream *ret, struct blob *ret_backing,
                   struct error *err);
