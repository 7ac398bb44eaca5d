/* Names a function by the table that points to it. */
#pragma once

#include "code/functions/function_lookup.h"
#include "text/spelling/spell.h"

struct subject {
	const char *purpose;   /* "thunk", "invoker", ...; NULL for a method's own code */
	enum member_kind kind; /* of the method or type that it serves */
	uint32_t row;          /* NONE if it serves no single one */
	struct type_context context;
};

struct subject function_label_subject(const struct view *view, struct function_entry entry,
                                      bool is_behind_thunk);
/* The method with its generic arguments, or the type. */
void function_label_write_name(struct buffer *out, const struct view *view,
                               const struct subject *subject);
/* "Game.Cell::Clear()", "thunk of Game.Cell::Clear()", "invoker 12 (shared)" */
void function_label_write(struct buffer *out, const struct view *view,
                          const struct found_function *place);
