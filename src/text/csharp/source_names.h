/* The members that C# declares with a syntax of their own, under another name than is stored. */
#pragma once

#include "text/spelling/spell.h"

enum method_form {
	FORM_ORDINARY,
	FORM_CONSTRUCTOR,
	FORM_STATIC_CONSTRUCTOR,
	FORM_FINALIZER,
	FORM_OPERATOR,
	FORM_IMPLICIT_CONVERSION,
	FORM_EXPLICIT_CONVERSION,
};

enum method_form source_names_form(const struct metadata *metadata, uint32_t method);
/* "+" for op_Addition; NULL for a method that is no operator. */
const char *source_names_operator(const struct metadata *metadata, uint32_t method);
/* Whether the method implements an interface's explicitly, and so is named after both. */
bool source_names_is_explicit(const struct metadata *metadata, uint32_t method);

/* A keyword gets its `@`. */
void source_names_write(struct buffer *out, const struct view *view, struct span name);
/* A type's own name: no namespace, owner or arity. */
spell_notes source_names_write_type(struct buffer *out, const struct view *view,
                                    uint32_t definition);
/* "System.IComparable<System.Int32>.CompareTo" writes "IComparable<Int32>." and gives the rest. */
struct span source_names_write_interface(struct buffer *out, const struct view *view,
                                         struct span name);
