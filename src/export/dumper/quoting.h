/* A game's text in the syntax of each file. Nothing that it holds can end a string or a comment. */
#pragma once

#include "base/buffer.h"

/* Escapes, in what was spelled from `start` on, the characters that C# would take as syntax. */
void quoting_guard_names(struct buffer *out, size_t start);
/* With its quotes. */
void quoting_write_csharp(struct buffer *out, struct span text);
/* Without quotes, and in ASCII alone. */
void quoting_write_json(struct buffer *out, struct span text);
/* Each UTF-16 unit that C does not allow in an identifier becomes `_`. */
void quoting_write_identifier(struct buffer *out, struct span text);
