/* What a method's code refers to, as text: lines of its file, and index/refs.tsv. */
#pragma once

#include "code/xref/references.h"
#include "text/spelling/spell.h"

/* "call", "string", "type", "field" or "method". */
const char *reference_kind_name(const struct code_reference *reference);

/* What a slot holds or a call names: a literal as JSON, anything else by its full name. */
void reference_write_target(struct buffer *out, const struct view *view, struct reference target);
/* The file that describes it. Writes nothing if there is none, as for an array type. */
void reference_write_path(struct buffer *out, const struct view *view, struct reference target);
/* " (shared by 3 methods)", after the target of a call that is. */
void reference_write_sharing(struct buffer *out, const struct view *view,
                             const struct code_reference *call);

/* `body`, for a method whose pointer is a thunk. */
void reference_write_body_line(struct buffer *out, const struct view *view, uint32_t method);
/* `calls`, `string` and `uses`, or `unread` if this build cannot read the code. */
void reference_write_lines(struct buffer *out, const struct view *view, uint32_t method);
