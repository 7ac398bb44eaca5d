/* What a stream needs from a decompression library. One file adapts each library. */
#pragma once

#include "base/span.h"

enum decoder_status {
	DECODER_MORE,
	DECODER_END,
	DECODER_BAD_DATA,
	DECODER_NO_MEMORY,
};

/* A decoder's step advances the input and the output past what it used. Neither size is above
 * 2^31. */
struct decoder_window {
	struct span input;
	uint8_t *output;
	size_t room;
};

struct decoder {
	void *(*create)(void); /* NULL when memory runs out */
	enum decoder_status (*step)(void *state, struct decoder_window *window);
	void (*destroy)(void *state);
};

/* These exist only in a build that has their library. */
extern const struct decoder decoder_deflate;
extern const struct decoder decoder_gzip;
extern const struct decoder decoder_brotli;
uint32_t decoder_crc32(struct span bytes);
