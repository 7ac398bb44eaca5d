/* A file name before it is made legal and unique: arity, parameter types and conversion result. */
#pragma once

#include "text/view.h"

/* "System.Collections.Generic.Dictionary-2.Enumerator" */
void file_stem_write_type(struct buffer *out, const struct view *view, uint32_t definition);
/* "GetComponent-1", "health": what overloads have in common. */
void file_stem_write_member(struct buffer *out, const struct view *view, enum member_kind kind,
                            uint32_t row);
/* "@string,intRef" for a method or an indexer with parameters; else nothing. */
void file_stem_write_parameters(struct buffer *out, const struct view *view, enum member_kind kind,
                                uint32_t row);
/* "=int" for a conversion operator; else nothing. */
void file_stem_write_conversion(struct buffer *out, const struct view *view, uint32_t method);
