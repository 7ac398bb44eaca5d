/* The lines of a C# file: indentation, attributes, and the comment that ends a line. */
#pragma once

#include "game/attributes/attribute.h"
#include "text/spelling/spell.h"

struct source_writer {
	struct buffer *out;
	const struct view *view;
	unsigned depth;
	bool in_comment;
	spell_notes notes;
};

/* Indents, then writes `text`. */
void source_begin(struct source_writer *source, const char *text);
/* Starts a comment to the end of the line, or its next item. */
void source_comment(struct source_writer *source, const char *text);
/* `notes` are those of what the line holds. */
void source_end(struct source_writer *source, spell_notes notes);
void source_open(struct source_writer *source);
void source_close(struct source_writer *source);

/* A line for each. `target` is "return: ", "param: " or "". */
void source_attributes(struct source_writer *source, struct attributes attributes,
                       const char *target);
/* Those of a member, with the ones that are stored as flags. */
void source_member_attributes(struct source_writer *source, enum member_kind kind, uint32_t row);
/* Comments on where the method's code is. */
void source_comment_on_code(struct source_writer *source, uint32_t method);
/*
 * Escapes each slash beside a star from `start` on, so that a game's names and strings cannot open
 * or close a block comment.
 */
void source_escape_comment_marks(struct buffer *out, size_t start);

/* source_members.c: all that lies between the braces of a type, but for nested types. */
void source_members_write(struct source_writer *source, uint32_t definition);
/* Ends the declaration of a method that C# gives no body. */
void source_end_without_body(struct source_writer *source, uint32_t method, spell_notes notes);
