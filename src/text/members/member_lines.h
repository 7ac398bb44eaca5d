/* The lines that the files of types and of all members start with. */
#pragma once

#include "text/files.h"
#include "text/lines.h"

spell_notes member_lines_write(struct buffer *out, const struct view *view, enum member_kind kind,
                               uint32_t row);
