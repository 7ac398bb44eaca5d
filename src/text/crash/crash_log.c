#include "text/crash/frames.h"

#include <stdarg.h>
#include <stdio.h>

enum {
	/* Of one line, and of the lines of one report that wait for its list of images. */
	HELD_LIMIT = 32 << 20,
	WARNING_LIMIT = 16,
};

static void forget_module(struct crash_log *log)
{
	log->load_address = 0;
	log->doubt[0] = '\0';
	log->ips = (struct ips_state){ .game_image = NONE };
}

struct crash_log *crash_log_create(const struct view *view, bool force, struct crash_output *output)
{
	struct crash_log *log = memory_new(struct crash_log, 1);

	if (log) {
		*log = (struct crash_log){ .view = view, .force = force, .output = output };
		if (view->game->binary)
			log->binary_name = inputs_base_name(view->game->binary_name);
		forget_module(log);
	}
	return log;
}

void crash_log_destroy(struct crash_log *log)
{
	if (!log)
		return;
	map_deinit(&log->warned);
	buffer_deinit(&log->held);
	vector_deinit(&log->frames);
	free(log);
}

void frames_add(struct crash_log *log, struct frame frame)
{
	frame.line_end = log->line_end;
	(void)vector_push(&log->frames, frame); /* a failure is counted */
}

void frames_warn(struct crash_log *log, const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	uint32_t *slot = log->warned.count < WARNING_LIMIT
	                         ? map_slot(&log->warned, hash_bytes(span_of(text)))
	                         : NULL;

	if (!slot || *slot != MAP_ABSENT)
		return;
	*slot = 0;
	buffer_text(&log->output->warnings, text);
	buffer_char(&log->output->warnings, '\n');
}

/* Passes on the held text up to `end`. */
static void pass_on(struct crash_log *log, size_t end)
{
	buffer_span(&log->output->text,
	            span_first(buffer_since(&log->held, log->written), end - log->written));
	log->written = end;
}

void frames_release(struct crash_log *log)
{
	size_t count = 0;

	for (; count < log->frames.count && log->frames.items[count].line_end < log->line_start;
	     count++) {
		pass_on(log, log->frames.items[count].line_end);
		frame_write_name(log, log->frames.items[count]);
	}
	pass_on(log, log->line_start);
	log->frames.count -= count;
	if (count)
		memmove(log->frames.items, log->frames.items + count,
		        log->frames.count * sizeof(log->frames.items[0]));
	log->awaited = AWAIT_NOTHING;
}

void frames_begin_report(struct crash_log *log)
{
	frames_release(log);
	forget_module(log);
}

/* Reads the line that ends at `end`. The next one starts at `next`. */
static void read_line(struct crash_log *log, size_t end, size_t next)
{
	struct span line =
		span_first(buffer_since(&log->held, log->line_start), end - log->line_start);
	const struct binary *binary = log->view->game->binary;
	bool was_awaiting = log->awaited != AWAIT_NOTHING;

	log->line_end = end;
	if (log->is_overlong)
		line = SPAN_EMPTY;
	if (binary && binary->format == BINARY_WASM)
		frames_read_wasm(log, line);
	else if (binary)
		frames_read_native(log, line);
	if (binary && binary->format == BINARY_MACHO)
		frames_read_ips(log, line);
	if (!log->frames.count || log->frames.items[log->frames.count - 1].line_end != end)
		frames_read_managed(log, line);
	log->line_start = next;
	log->is_overlong = false;
	if (log->awaited != AWAIT_NOTHING)
		return;
	frames_release(log);
	/* An Apple report ends with its images, so they say nothing of the frames that follow. */
	if (was_awaiting)
		forget_module(log);
}

static void drop_written(struct crash_log *log)
{
	if (!log->written)
		return;
	log->held.size -= log->written;
	memmove(log->held.data, log->held.data + log->written, log->held.size);
	log->line_start -= log->written;
	for (size_t i = 0; i < log->frames.count; i++)
		log->frames.items[i].line_end -= log->written;
	log->written = 0;
}

/* Windows PowerShell saves what a command prints as UTF-16. */
static void note_encoding(struct crash_log *log)
{
	struct span start = buffer_since(&log->held, 0);

	if (log->has_begun || start.size < 2)
		return;
	log->has_begun = true;
	if (span_starts_with(start, "\xff\xfe") || span_starts_with(start, "\xfe\xff") ||
	    !start.data[0] != !start.data[1])
		frames_warn(log, "the log seems to be UTF-16, so no frames are found; pipe it "
		                 "through iconv -f UTF-16 -t UTF-8 first");
}

void crash_log_feed(struct crash_log *log, struct span bytes)
{
	size_t at = log->held.size;

	buffer_span(&log->held, bytes);
	note_encoding(log);
	for (; at < log->held.size; at++)
		if (log->held.data[at] == '\n' || log->held.data[at] == '\r')
			read_line(log, at, at + 1);
	if (log->held.size - log->written > HELD_LIMIT)
		frames_release(log);
	if (log->held.size - log->written > HELD_LIMIT) {
		log->line_start = log->held.size;
		log->is_overlong = true;
		frames_release(log);
	}
	drop_written(log);
}

bool crash_log_is_waiting(const struct crash_log *log)
{
	return log->awaited == AWAIT_BINARY_IMAGES;
}

void crash_log_flush(struct crash_log *log)
{
	frames_release(log);
}

void crash_log_finish(struct crash_log *log)
{
	size_t end = log->held.size;

	/* A last line without an end is read as if it had one. */
	read_line(log, end, end + 1);
	frames_release(log);
}
