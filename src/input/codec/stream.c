#include "input/codec/stream.h"

#include "base/limits.h"
#include "base/memory.h"
#include "config.h"
#include "input/codec/decoder.h"

enum {
	FIRST_SLICE = 4 << 10,
	LARGEST_SLICE = 1 << 20,
	LARGEST_OUTPUT = 8 << 20, /* between two checks of the limits */
	FIRST_CAPACITY = 32 << 20,
};

static enum decoder_status copy_step(void *state, struct decoder_window *window)
{
	size_t size = MINIMUM(window->input.size, window->room);

	(void)state;
	if (!size)
		return DECODER_END;
	memcpy(window->output, window->input.data, size);
	window->input = span_from(window->input, size);
	window->room -= size;
	return DECODER_MORE;
}

static const struct decoder decoder_copy = { .step = copy_step };

static const struct decoder *const decoders[CODEC_BROTLI + 1] = {
	[CODEC_NONE] = &decoder_copy,
#ifdef HAVE_INFLATE
	[CODEC_DEFLATE] = &decoder_deflate,
	[CODEC_GZIP] = &decoder_gzip,
#endif
#ifdef HAVE_BROTLI
	[CODEC_BROTLI] = &decoder_brotli,
#endif
};

static const char *const codec_names[] = { "stored", "deflate", "gzip", "Brotli" };

bool codec_require(enum codec codec, struct error *err)
{
	if (decoders[codec])
		return true;
	return error_set(err, ERROR_UNREADABLE,
	                 "%s data, but il2cppfs was built without %s; unpack the file first",
	                 codec_names[codec],
	                 codec == CODEC_BROTLI ? "libbrotli" : "libisal or zlib");
}

bool codec_allow_size(uint64_t packed, uint64_t size, struct error *err)
{
	if (size > LIMIT_INPUT_SIZE)
		return error_set(err, ERROR_LIMIT, "larger than the limit of %u GiB for one file",
		                 (unsigned)(LIMIT_INPUT_SIZE >> 30));
	if (size > LIMIT_EXPANSION_FLOOR && size / LIMIT_EXPANSION > packed)
		return error_set(
			err, ERROR_LIMIT,
			"unpacks to more than the limit of %d times its size, as no game does",
			LIMIT_EXPANSION);
	return true;
}

struct stream stream_of(enum codec codec, struct span input)
{
	return (struct stream){ .codec = codec, .input = input };
}

void stream_deinit(struct stream *stream)
{
	if (stream->state)
		decoders[stream->codec]->destroy(stream->state);
	stream->state = NULL;
}

/* The failure is also counted, because stream_peek() discards the error. */
static bool fail_without_memory(struct error *err)
{
	memory_note_failure();
	return error_no_memory(err);
}

static bool step_once(struct stream *stream, uint8_t *out, size_t room, struct error *err)
{
	const struct decoder *decoder = decoders[stream->codec];
	const char *name = codec_names[stream->codec];

	if (decoder->create && !stream->state)
		stream->state = decoder->create();
	if (decoder->create && !stream->state)
		return fail_without_memory(err);

	/* Brotli decodes all the input that it is given before it returns any output, so the first
	 * slices are small to keep a peek cheap. */
	size_t slice = MINIMUM(MAXIMUM(stream->consumed, FIRST_SLICE), LARGEST_SLICE);
	struct span given = span_first(span_from(stream->input, stream->consumed), slice);
	struct decoder_window window = { given, out, room };
	enum decoder_status status = decoder->step(stream->state, &window);

	stream->consumed += given.size - window.input.size;
	stream->produced += room - window.room;
	if (status == DECODER_NO_MEMORY)
		return fail_without_memory(err);
	if (status == DECODER_BAD_DATA)
		return error_set(err, ERROR_DAMAGED, "the %s data is damaged", name);
	if (status == DECODER_MORE && window.room == room && window.input.size == given.size)
		return error_set(err, ERROR_DAMAGED,
		                 "the %s data is cut short, as by an unfinished download", name);
	if (status == DECODER_END) {
		stream_deinit(stream);
		/* A gzip file may be several gzip streams in a row, which unpack to one file. */
		stream->ended =
			stream->codec != CODEC_GZIP ||
			!span_starts_with(span_from(stream->input, stream->consumed), "\x1f\x8b");
	}
	return codec_allow_size(stream->consumed, stream->produced, err);
}

bool stream_read(struct stream *stream, uint8_t *out, size_t size, struct error *err)
{
	uint64_t start = stream->produced;

	if (!codec_require(stream->codec, err))
		return false;
	for (size_t done = 0; done < size && !stream->ended; done = stream->produced - start)
		if (!step_once(stream, out + done, MINIMUM(size - done, LARGEST_OUTPUT), err))
			return false;
	return true;
}

bool stream_skip_to(struct stream *stream, uint64_t position, struct error *err)
{
	struct blob scratch = { 0 };
	bool ok = blob_reserve(&scratch, 256 << 10, err);

	while (ok && stream->produced < position && !stream->ended)
		ok = stream_read(stream, scratch.pages,
		                 MINIMUM(position - stream->produced, scratch.capacity), err);
	blob_deinit(&scratch);
	return ok;
}

bool stream_append(struct stream *stream, uint64_t size, struct blob *blob, struct error *err)
{
	while (size && !stream->ended) {
		size_t used = blob->bytes.size;
		size_t wanted = MINIMUM(size, MAXIMUM(used / 2, FIRST_CAPACITY));
		uint64_t start = stream->produced;

		if (!blob_reserve(blob, (uint64_t)used + wanted, err) ||
		    !stream_read(stream, blob->pages + used, wanted, err))
			return false;
		blob->bytes.size += stream->produced - start;
		size -= stream->produced - start;
	}
	blob_narrow(blob, blob->bytes);
	return true;
}

struct span stream_peek(enum codec codec, struct span input, uint8_t *out, size_t size)
{
	struct stream stream = stream_of(codec, input);
	struct error ignored;

	stream_read(&stream, out, size, &ignored);
	stream_deinit(&stream);
	return (struct span){ out, stream.produced };
}
