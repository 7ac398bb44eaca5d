/*
 * A crash log and its game. The input is the log's 32-bit size, its room, the 64-bit size of the
 * metadata, the metadata, and from the next multiple of 8 the binary. Only the log is mutated.
 */
#include "base/quoted.h"
#include "fuzz.h"
#include "game/functions/symbol_file.h"
#include "mutate.h"
#include "text/crash/crash_log.h"

enum {
	LOG_START = 4,
	LOG_END = 2048,
	METADATA_START = LOG_END + 8,
	FUNCTION_COUNT = 100,
};

static struct span log_of(struct span input)
{
	return span_first(span_from(span_first(input, LOG_END), LOG_START), span_uint(input, 0, 4));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	(void)seed;
	if (size < METADATA_START)
		return size;
	uint32_t log_size = (uint32_t)LLVMFuzzerMutate(
		data + LOG_START, log_of((struct span){ data, size }).size, LOG_END - LOG_START);

	memcpy(data, &log_size, sizeof(log_size));
	return MINIMUM(size, max_size);
}

static struct buffer symbolicate(const struct view *view, struct span text, size_t piece_size)
{
	struct crash_output output = { 0 };
	struct crash_log *log = crash_log_create(view, text.size % 2, &output);

	fuzz_require(log);
	for (; text.size; text = span_from(text, piece_size))
		crash_log_feed(log, span_first(text, piece_size));
	crash_log_finish(log);
	crash_log_destroy(log);
	buffer_deinit(&output.warnings);
	return output.text;
}

/* Each line of the result starts with the log's line, and goes on only with a name. */
static void require_lines_kept(struct span log, struct span result)
{
	size_t at = 0;

	for (size_t i = 0; i <= log.size; i++) {
		if (i == log.size || log.data[i] == '\n' || log.data[i] == '\r') {
			bool has_name = span_starts_with(span_from(result, at), " # ");

			while (has_name && at < result.size && result.data[at] >= ' ')
				at++;
		}
		fuzz_require(i < log.size ? at < result.size && result.data[at++] == log.data[i]
		                          : at == result.size);
	}
}

static void read_as_symbol_file(struct span text)
{
	BUFFER_LOCAL(name, 16);
	struct span names[FUNCTION_COUNT] = { 0 };
	/* A copy, so that a read past its end does not land in the rest of the room. */
	uint8_t *copy = malloc(text.size + 1);

	fuzz_require(copy);
	if (text.size)
		memcpy(copy + 1, text.data, text.size);
	symbol_file_parse((struct span){ copy + 1, text.size }, names, FUNCTION_COUNT);
	for (size_t i = 0; i < FUNCTION_COUNT; i++)
		quoted_unescape(&name, names[i]);
	free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size }, log = log_of(input);
	struct span metadata =
		span_first(span_from(input, METADATA_START), span_uint(input, LOG_END, 8));
	struct span binary = span_from(input, (METADATA_START + metadata.size + 7) / 8 * 8);
	struct game *game;
	struct error err;
	struct view view;

	read_as_symbol_file(log);
	if (!game_open_files(&(struct input_file){ .name = "metadata", .bytes = metadata },
	                     &(struct input_file){ .name = "binary", .bytes = binary },
	                     &(struct game_options){ 0 }, &game, &err))
		return 0;
	fuzz_require(view_init(&view, game, false));
	struct buffer whole = symbolicate(&view, log, LOG_END), cut = symbolicate(&view, log, 7);

	fuzz_require(span_equal(buffer_since(&whole, 0), buffer_since(&cut, 0)));
	require_lines_kept(log, buffer_since(&whole, 0));
	buffer_deinit(&whole);
	buffer_deinit(&cut);
	view_deinit(&view);
	game_close(game);
	return 0;
}
