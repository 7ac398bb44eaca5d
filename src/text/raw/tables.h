/* This folder writes tables/: the metadata's sections (sections.c) and the binary's arrays
 * (arrays.c), row by row as stored. derived_columns.c adds what the stored cells mean. The layouts
 * in metadata/ and game/ say which tables exist, so a new version needs nothing here. */
#pragma once

#include "metadata/reference.h"
#include "text/document.h"
#include "text/index/cells.h"

document_folder raw_tables_document;

/* The rest is private to this folder. */

enum {
	RAW_ROWS_PER_CHUNK = 2048
};

/* Each counts `*position` down over its own documents, and is true once it has reached one. */
bool raw_sections_find(const struct view *view, uint32_t *position, struct document *ret);
bool raw_arrays_find(const struct view *view, uint32_t *position, struct document *ret);

/* Fills in `ret` if this is the document at `*position`. */
bool raw_tables_offer(uint32_t *position, const char *name, const struct document *document,
                      struct document *ret);

/* Columns at the end of a table that say what the stored cells mean. */
struct raw_derived_columns {
	const char *header; /* with tabs */
	void (*write)(struct buffer *out, const struct view *view, uint32_t row);
};

/* NULL for a table without any. */
const struct raw_derived_columns *raw_derived_columns_of_section(enum section section);
const struct raw_derived_columns *raw_derived_columns_of_array(enum array_name array);
/* The columns kind and index. */
void raw_derived_columns_write_reference(struct buffer *out, struct reference reference);

static inline void raw_cell_hex(struct buffer *out, uint64_t value)
{
	buffer_hex(out, value);
	buffer_char(out, '\t');
}

static inline void raw_cell_int(struct buffer *out, int64_t value)
{
	buffer_int(out, value);
	buffer_char(out, '\t');
}
