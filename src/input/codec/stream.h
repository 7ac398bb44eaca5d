/* This folder decompresses deflate, gzip and Brotli data. A stream reads such data from front to
 * back and enforces the limits of base/limits.h. It reaches the libraries through decoder.h, which
 * one decoder_*.c file implements for each library. */
#pragma once

#include "input/blob.h"

enum codec {
	CODEC_NONE,
	CODEC_DEFLATE,
	CODEC_GZIP,
	CODEC_BROTLI,
};

struct stream {
	enum codec codec;
	void *state;
	struct span input;
	size_t consumed;
	uint64_t produced;
	bool ended;
};

/* Fails, naming the library, in a build that lacks it. */
bool codec_require(enum codec codec, struct error *err);
/* Whether `packed` bytes may unpack to `size`. */
bool codec_allow_size(uint64_t packed, uint64_t size, struct error *err);

struct stream stream_of(enum codec codec, struct span input);
void stream_deinit(struct stream *stream);

/* Fills `out` unless the data ends first. After a failure `produced` still counts what came out. */
bool stream_read(struct stream *stream, uint8_t *out, size_t size, struct error *err);
/* Discards bytes up to that position or the end. */
bool stream_skip_to(struct stream *stream, uint64_t position, struct error *err);
/* Appends `size` bytes, or fewer if the data ends. Memory grows as bytes arrive, so a false `size`
 * allocates little. */
bool stream_append(struct stream *stream, uint64_t size, struct blob *blob, struct error *err);

/* The first bytes that `input` unpacks to; it may be cut short or not be compressed data. */
struct span stream_peek(enum codec codec, struct span input, uint8_t *out, size_t size);
