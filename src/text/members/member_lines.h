/*
 * This folder writes the `key: value` files of images/, and those of layout/ and literals/.
 * Renderers such as method_file.c put one kind of file together from groups of lines, such as
 * attribute_lines.h and hierarchy_lines.h. This header writes the lines that the files of types and
 * of all members start with.
 */
#pragma once

#include "text/files.h"
#include "text/lines.h"

spell_notes member_lines_write(struct buffer *out, const struct view *view, enum member_kind kind,
                               uint32_t row);
