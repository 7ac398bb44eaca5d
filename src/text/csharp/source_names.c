#include "text/csharp/source_names.h"

#include "base/keywords.h"
#include "metadata/flags.h"
#include "text/spelling/identifier.h"

#include <stdlib.h>

static const struct {
	const char *name;
	const char *symbol;
	uint32_t operands;
} operators[] = {
	{ "op_UnaryPlus", "+", 1 },
	{ "op_UnaryNegation", "-", 1 },
	{ "op_LogicalNot", "!", 1 },
	{ "op_OnesComplement", "~", 1 },
	{ "op_Increment", "++", 1 },
	{ "op_Decrement", "--", 1 },
	{ "op_True", "true", 1 },
	{ "op_False", "false", 1 },
	{ "op_Addition", "+", 2 },
	{ "op_Subtraction", "-", 2 },
	{ "op_Multiply", "*", 2 },
	{ "op_Division", "/", 2 },
	{ "op_Modulus", "%", 2 },
	{ "op_BitwiseAnd", "&", 2 },
	{ "op_BitwiseOr", "|", 2 },
	{ "op_ExclusiveOr", "^", 2 },
	{ "op_LeftShift", "<<", 2 },
	{ "op_RightShift", ">>", 2 },
	{ "op_UnsignedRightShift", ">>>", 2 },
	{ "op_Equality", "==", 2 },
	{ "op_Inequality", "!=", 2 },
	{ "op_LessThan", "<", 2 },
	{ "op_GreaterThan", ">", 2 },
	{ "op_LessThanOrEqual", "<=", 2 },
	{ "op_GreaterThanOrEqual", ">=", 2 },
};

const char *source_names_operator(const struct metadata *metadata, uint32_t method)
{
	struct span name = member_name(metadata, MEMBER_METHOD, method);

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (span_is(name, operators[i].name) &&
		    parameters_of(metadata, method).count == operators[i].operands)
			return operators[i].symbol;
	return NULL;
}

enum method_form source_names_form(const struct metadata *metadata, uint32_t method)
{
	struct span name = member_name(metadata, MEMBER_METHOD, method);
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method);

	if (span_is(name, ".ctor"))
		return FORM_CONSTRUCTOR;
	if (span_is(name, ".cctor"))
		return FORM_STATIC_CONSTRUCTOR;
	if (metadata_cell(metadata, COL_METHOD_CONTAINER, method) != NONE)
		return FORM_ORDINARY;
	if (span_is(name, "Finalize") && (flags & METHOD_VIRTUAL) &&
	    (flags & ACCESS_MASK) == ACCESS_PROTECTED && !parameters_of(metadata, method).count)
		return FORM_FINALIZER;
	if (!(flags & METHOD_SPECIAL_NAME) || !(flags & METHOD_STATIC))
		return FORM_ORDINARY;
	if (span_is(name, "op_Implicit"))
		return FORM_IMPLICIT_CONVERSION;
	if (span_is(name, "op_Explicit"))
		return FORM_EXPLICIT_CONVERSION;
	return source_names_operator(metadata, method) ? FORM_OPERATOR : FORM_ORDINARY;
}

bool source_names_is_explicit(const struct metadata *metadata, uint32_t method)
{
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method);

	return (flags & ACCESS_MASK) == ACCESS_PRIVATE && (flags & METHOD_VIRTUAL) &&
	       span_find_byte(span_from(member_name(metadata, MEMBER_METHOD, method), 1), '.') !=
	               SIZE_MAX;
}

void source_names_write(struct buffer *out, const struct view *view, struct span name)
{
	if (is_csharp_keyword(name))
		buffer_char(out, '@');
	identifier_write(out, view, name);
}

spell_notes source_names_write_type(struct buffer *out, const struct view *view,
                                    uint32_t definition)
{
	struct span name;

	if (!metadata_string(view->metadata, COL_TYPE_NAME, definition, &name))
		return spell_name(out, view, COL_TYPE_NAME, definition);
	source_names_write(out, view, identifier_without_arity(name, NULL));
	return 0;
}

struct span source_names_write_interface(struct buffer *out, const struct view *view,
                                         struct span name)
{
	size_t end = span_find_last_byte(name, '.');
	size_t type = 0; /* where the current name starts, with its namespace */
	size_t word = 0;

	if (end == SIZE_MAX)
		return name;
	for (size_t i = 0; i <= end; i++) {
		uint8_t c = name.data[i];
		bool qualifies =
			i < end && (c == ':' || (c == '.' && i && name.data[i - 1] != '>'));
		if (!qualifies && !strchr(".<>,[]", c))
			continue;
		if (!qualifies) {
			const char *keyword =
				spell_keyword_of_name(span_from(span_first(name, i), type));
			buffer_text(out, keyword ? keyword : "");
			identifier_write(out, view,
			                 span_from(span_first(name, i + 1), keyword ? i : word));
			type = i + 1;
		}
		if (c == ',' && !strchr(",] ", name.data[i + 1]))
			buffer_char(out, ' ');
		word = i + 1;
	}
	return span_from(name, end + 1);
}
