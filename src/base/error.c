#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Paths and names come from the input, and must not break the line or drive a terminal. */
static void append_formatted(struct error *err, const char *format, va_list args)
{
	size_t used = strlen(err->text);

	vsnprintf(err->text + used, sizeof(err->text) - used, format, args);
	for (char *c = err->text + used; *c; c++)
		if ((unsigned char)*c < 0x20 || *c == 0x7f)
			*c = '?';
}

static void append_text(struct error *err, const char *text)
{
	size_t used = strlen(err->text);
	size_t size = strnlen(text, sizeof(err->text) - used - 1);

	memcpy(err->text + used, text, size);
	err->text[used + size] = '\0';
}

void error_format(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list args;

	err->kind = kind;
	err->text[0] = '\0';
	va_start(args, format);
	append_formatted(err, format, args);
	va_end(args);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
	struct error joined = { .kind = err->kind };
	va_list args;

	va_start(args, format);
	append_formatted(&joined, format, args);
	va_end(args);
	append_text(&joined, ": ");
	append_text(&joined, err->text);
	*err = joined;
}

void error_format_suffix(struct error *err, const char *format, ...)
{
	va_list args;

	append_text(err, "; ");
	va_start(args, format);
	append_formatted(err, format, args);
	va_end(args);
}
