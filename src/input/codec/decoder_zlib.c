/* Inflates with zlib, on the machines that ISA-L does not support. */
#include "base/memory.h"
#include "input/codec/decoder.h"

#define ZLIB_CONST
#include <zlib.h>

static void *create_with_window(int window_bits)
{
	z_stream *state = memory_new(z_stream, 1);

	if (state && inflateInit2(state, window_bits) != Z_OK) {
		free(state);
		return NULL;
	}
	return state;
}

static void *create_raw(void)
{
	return create_with_window(-MAX_WBITS);
}

static void *create_framed(void)
{
	return create_with_window(MAX_WBITS + 16);
}

static enum decoder_status step(void *opaque, struct decoder_window *window)
{
	z_stream *zlib = opaque;

	zlib->next_in = window->input.data;
	zlib->avail_in = (uInt)window->input.size;
	zlib->next_out = window->output;
	zlib->avail_out = (uInt)window->room;
	int result = inflate(zlib, Z_NO_FLUSH);

	window->input = (struct span){ zlib->next_in, zlib->avail_in };
	window->output = zlib->next_out;
	window->room = zlib->avail_out;
	if (result == Z_OK || result == Z_BUF_ERROR)
		return DECODER_MORE;
	if (result == Z_STREAM_END)
		return DECODER_END;
	return result == Z_MEM_ERROR ? DECODER_NO_MEMORY : DECODER_BAD_DATA;
}

static void destroy(void *state)
{
	inflateEnd(state);
	free(state);
}

const struct decoder decoder_deflate = { create_raw, step, destroy };
const struct decoder decoder_gzip = { create_framed, step, destroy };

uint32_t decoder_crc32(struct span bytes)
{
	return (uint32_t)crc32_z(0, bytes.data, bytes.size);
}
