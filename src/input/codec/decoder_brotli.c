#include "input/codec/decoder.h"

#include <brotli/decode.h>

static void *create(void)
{
	return BrotliDecoderCreateInstance(NULL, NULL, NULL);
}

static enum decoder_status step(void *state, struct decoder_window *window)
{
	BrotliDecoderResult result =
		BrotliDecoderDecompressStream(state, &window->input.size, &window->input.data,
	                                      &window->room, &window->output, NULL);

	if (result != BROTLI_DECODER_RESULT_ERROR)
		return result == BROTLI_DECODER_RESULT_SUCCESS ? DECODER_END : DECODER_MORE;
	BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state);
	if (code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES &&
	    code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES)
		return DECODER_NO_MEMORY;
	return DECODER_BAD_DATA;
}

static void destroy(void *state)
{
	BrotliDecoderDestroyInstance(state);
}

const struct decoder decoder_brotli = { create, step, destroy };
