/* The cells of index/. Each writer ends its cell with a tab; cells_end_row ends the row. */
#pragma once

#include "game/functions/function.h"
#include "text/spelling/spell.h"

/* Ends a cell that began at `start`, with `-` if it is empty. */
static inline void cell_end(struct buffer *out, size_t start)
{
	if (out->size == start)
		buffer_char(out, '-');
	buffer_char(out, '\t');
}

static inline void cell_none(struct buffer *out)
{
	buffer_text(out, "-\t");
}

static inline void cells_end_row(struct buffer *out)
{
	if (!out->failed)
		out->data[out->size - 1] = '\n';
}

/* Text of ours, not the game's; may be NULL. */
void cell_word(struct buffer *out, const char *word);
/* `-` for NONE */
void cell_uint(struct buffer *out, uint32_t value);
/* `-` for 0, and in a stable view */
void cell_address(struct buffer *out, const struct view *view, uint64_t va);
/* A string of the metadata, as stored. */
void cell_name(struct buffer *out, const struct view *view, enum column column, uint32_t row);
spell_notes cell_type(struct buffer *out, const struct view *view, struct type type);
/* As spell_member writes it; a type too. */
void cell_member(struct buffer *out, const struct view *view, enum member_kind kind, uint32_t row,
                 const struct type_context *context);
/* `-` for NONE and for a row without an owner. */
void cell_path(struct buffer *out, const struct view *view, enum member_kind kind, uint32_t row);

/* image, token */
void cells_identity(struct buffer *out, const struct view *view, enum member_kind kind,
                    uint32_t row);
/* va, rva, offset, size, function */
void cells_function(struct buffer *out, const struct view *view, struct function function);
