/* The `key: value` lines of a small file. */
#pragma once

#include "text/spelling/spell.h"

static inline void line_begin(struct buffer *out, const char *key)
{
	buffer_text(out, key);
	buffer_text(out, ": ");
}

static inline void line_end(struct buffer *out)
{
	buffer_char(out, '\n');
}

static inline void line_hex(struct buffer *out, const char *key, uint64_t value)
{
	line_begin(out, key);
	buffer_hex(out, value);
	line_end(out);
}

static inline void line_uint(struct buffer *out, const char *key, uint64_t value)
{
	line_begin(out, key);
	buffer_uint(out, value);
	line_end(out);
}

/* Escapes `text`. Nothing for NULL. */
void line_text(struct buffer *out, const char *key, const char *text);
/* A string of the metadata. */
spell_notes line_name(struct buffer *out, const struct view *view, const char *key,
                      enum column column, uint32_t row);
/* Both write nothing for 0, and in a stable view. */
void line_address(struct buffer *out, const struct view *view, const char *key, uint64_t va);
void line_token(struct buffer *out, const struct view *view, const char *key, uint32_t token);
/* For a function whose existence matters: writes `true` where the address is unknown or not
 * shown. */
void line_address_or_true(struct buffer *out, const struct view *view, const char *key,
                          uint64_t va);
/* The member's full name. Only NOTE_INFERRED is returned, because the member's own file reports its
 * damage. */
spell_notes line_member(struct buffer *out, const struct view *view, const char *key,
                        enum member_kind kind, uint32_t row, const struct type_context *context);

/* An `error:` line, which is also reported as a fault (text/faults.h). */
void line_error(struct buffer *out, const char *text);
/* The `inferred:` and `error:` lines that the notes call for. */
void lines_notes(struct buffer *out, spell_notes notes);
/* Sorts the lines written from `start` on. */
void lines_sort(struct buffer *out, size_t start);
/* Ends a file that began at `start`: the notes, and in a stable view, repeated keys sorted. */
void lines_finish(struct buffer *out, const struct view *view, size_t start, spell_notes notes);

/* For qsort, on an array of spans. */
int lines_compare(const void *a, const void *b);
/* Takes one line, with its newline, off the front of `text`. */
struct span lines_take(struct span *text);
