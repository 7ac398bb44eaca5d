/* One-line errors: the file, the cause, what to try. */
#pragma once

#include <stdbool.h>

/* Each value is the command's exit code. */
enum error_kind {
	ERROR_OUTPUT = 1, /* also a path that is not in the tree */
	ERROR_USAGE = 2,
	ERROR_NO_GAME = 10,
	ERROR_UNREADABLE = 11,
	ERROR_PROTECTED = 12, /* encrypted, packed or modified by the studio */
	ERROR_VERSION = 13,
	ERROR_MISMATCH = 14,
	ERROR_DAMAGED = 15,
	ERROR_MOUNT = 16,
	ERROR_LIMIT = 17, /* also memory that ran out */
};

struct error {
	enum error_kind kind;
	char text[1024];
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_format(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_format_suffix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_false(void)
{
	return false;
}

/* These macros evaluate to false, so `return error_set(...)` fails in one statement. They are not
 * functions, because static analysers must see that the result is false. */
#define error_set(err, kind, ...) (error_format(err, kind, __VA_ARGS__), error_false())
/* Puts "TEXT: " in front: each caller adds what it knows. */
#define error_prefix(err, ...) (error_format_prefix(err, __VA_ARGS__), error_false())
/* Puts "; TEXT" behind: what to try. */
#define error_suggest(err, ...) (error_format_suffix(err, __VA_ARGS__), error_false())
#define error_no_memory(err) error_set(err, ERROR_LIMIT, "out of memory")
