/*
 * The small files of the tree. Each renderer appends one whole file, always the same bytes, and is
 * safe under threads. A damaged row has a line that starts with "error: ", and is reported as a
 * fault (text/faults.h). Renderers test no allocation: content_render() returns the status.
 */
#pragma once

#include "text/document.h"

typedef void file_renderer(struct buffer *out, const struct view *view, uint32_t row);

file_renderer info_file_render;     /* takes no row */
file_renderer assembly_file_render; /* the row of an image */
file_renderer type_file_render;
file_renderer field_file_render;
file_renderer property_file_render;
file_renderer event_file_render;
file_renderer method_file_render;
file_renderer literal_file_render;
file_renderer source_file_render; /* the row of a type */
file_renderer layout_file_render; /* the row of a type */

/* index/ */
document_folder index_document;

/* Parts of `assembly`, for a row of assemblies. Without a key token nothing is written. */
void assembly_write_version(struct buffer *out, const struct metadata *metadata, uint32_t assembly);
void assembly_write_key_token(struct buffer *out, const struct metadata *metadata,
                              uint32_t assembly);

/* `info` once an input has changed. It reads nothing of the inputs. */
void info_file_render_changed(struct buffer *out, const struct view *view);
