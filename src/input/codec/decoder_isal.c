/* ISA-L inflates as fast as libdeflate, twice as fast as zlib, and can stop part way. */
#include "base/memory.h"
#include "input/codec/decoder.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

static void *create_with_framing(uint32_t framing)
{
	struct inflate_state *state = memory_resize(NULL, 1, sizeof(*state));

	if (state) {
		isal_inflate_init(state);
		state->crc_flag = framing;
	}
	return state;
}

static void *create_deflate(void)
{
	return create_with_framing(ISAL_DEFLATE);
}

static void *create_gzip(void)
{
	return create_with_framing(ISAL_GZIP);
}

static enum decoder_status step(void *opaque, struct decoder_window *window)
{
	struct inflate_state *state = opaque;

	state->next_in = (uint8_t *)window->input.data;
	state->avail_in = (uint32_t)window->input.size;
	state->next_out = window->output;
	state->avail_out = (uint32_t)window->room;
	int result = isal_inflate(state);

	*window = (struct decoder_window){ { state->next_in, state->avail_in },
		                           state->next_out,
		                           state->avail_out };
	if (result != ISAL_DECOMP_OK)
		return DECODER_BAD_DATA;
	return state->block_state == ISAL_BLOCK_FINISH ? DECODER_END : DECODER_MORE;
}

const struct decoder decoder_deflate = { create_deflate, step, free };
const struct decoder decoder_gzip = { create_gzip, step, free };

uint32_t decoder_crc32(struct span bytes)
{
	return crc32_gzip_refl(0, bytes.data, bytes.size);
}
