#include "command/symbolicate.h"

#include "command/output.h"
#include "text/crash/crash_log.h"
#include "text/lines.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum {
	READ_SIZE = 64 << 10,
	/* How long lines are held back for the rest of their report. */
	PATIENCE_MILLISECONDS = 500,
};

static void print_warnings(struct span lines)
{
	for (struct span line; (line = lines_take(&lines)).size;)
		fprintf(stderr, "il2cppfs: warning: %.*s", (int)line.size, (const char *)line.data);
}

/* Waits for more of the log, and hands it over. `ret_more` is false at its end. */
static bool read_more(struct crash_log *log, bool *ret_more, struct error *err)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	uint8_t bytes[READ_SIZE];

	if (poll(&input, 1, crash_log_is_waiting(log) ? PATIENCE_MILLISECONDS : -1) == 0) {
		crash_log_flush(log);
		return true;
	}
	ssize_t size = read(input.fd, bytes, sizeof(bytes));

	*ret_more = size != 0;
	if (size > 0)
		crash_log_feed(log, (struct span){ bytes, (size_t)size });
	else if (size == 0)
		crash_log_finish(log);
	else if (errno != EINTR && errno != EAGAIN)
		return error_set(err, ERROR_UNREADABLE, "standard input: %s", strerror(errno));
	return true;
}

bool symbolicate_log(const struct view *view, bool force, bool quiet, struct error *err)
{
	struct crash_output named = { 0 };
	struct crash_log *log = crash_log_create(view, force, &named);
	struct output output = { .fd = STDOUT_FILENO };
	bool ok = log || error_no_memory(err);

	if (!quiet && isatty(STDIN_FILENO))
		fputs("il2cppfs: paste a log and press Ctrl-D, or run again with < FILE\n", stderr);
	for (bool more = true; ok && more && !output.code;) {
		ok = read_more(log, &more, err) &&
		     render_status_check(view, node_root(), render_status_of(&named.text), err);
		if (ok)
			output_write(&output, buffer_since(&named.text, 0));
		if (ok && !quiet)
			print_warnings(buffer_since(&named.warnings, 0));
		named.text.size = named.warnings.size = 0;
	}
	crash_log_destroy(log);
	buffer_deinit(&named.text);
	buffer_deinit(&named.warnings);
	return ok && output_finish(&output, err);
}
