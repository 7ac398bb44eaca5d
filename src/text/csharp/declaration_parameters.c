/* What a method takes and returns. */
#include "game/members/field.h"
#include "text/csharp/attribute_text.h"
#include "text/csharp/constant.h"
#include "text/csharp/declaration.h"
#include "text/csharp/modifiers.h"
#include "text/csharp/source_names.h"
#include "text/spelling/identifier.h"

spell_notes declaration_write_result(struct buffer *out, const struct view *view, uint32_t method)
{
	struct type type =
		type_required(view->game, parameters_of(view->metadata, method).return_type);

	return modifiers_write_held_type(out, view, type,
	                                 type.byref ? attributes_of_result(view->game, method)
	                                            : (struct attributes){ 0 });
}

/* The flags that `in`, `out` and a default value do not already show. */
static void write_flags(struct buffer *out, struct type type)
{
	uint32_t direction = type.flags & (PARAMETER_IN | PARAMETER_OUT);

	if (direction == (PARAMETER_IN | PARAMETER_OUT))
		buffer_text(out, "[In, Out] ");
	else if (direction && !type.byref)
		buffer_text(out, direction == PARAMETER_IN ? "[In] " : "[Out] ");
	if ((type.flags & (PARAMETER_OPTIONAL | PARAMETER_HAS_DEFAULT)) == PARAMETER_OPTIONAL)
		buffer_text(out, "[Optional] ");
}

static void write_markers(struct buffer *out, const struct game *game, uint32_t method,
                          const struct parameters *parameters, uint32_t position, struct type type)
{
	if (position == 0 &&
	    (metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_STATIC) &&
	    modifiers_marked(game, attributes_of_member(game, MEMBER_METHOD, method), MARKER_THIS))
		buffer_text(out, "this ");
	if (position + 1 == parameters->count &&
	    (type.code == TYPE_ARRAY || type.code == TYPE_UNKNOWN) &&
	    modifiers_marked(game, attributes_of_parameter(game, method, parameters, position),
	                     MARKER_PARAMS))
		buffer_text(out, "params ");
}

static spell_notes write_parameter(struct buffer *out, const struct view *view, uint32_t method,
                                   const struct parameters *parameters, uint32_t position,
                                   enum declaration_style style)
{
	static const struct attribute_format in_line = { "", "", " ", true };
	const struct game *game = view->game;
	struct type type =
		type_required(game, parameters_type(view->metadata, parameters, position));
	spell_notes notes = 0;
	struct span name;
	struct value value;

	if (style == AS_SOURCE) {
		struct attributes attributes =
			attributes_of_parameter(game, method, parameters, position);
		write_flags(out, type);
		notes |= attribute_text_write_all(out, view, &attributes, &in_line);
	}
	write_markers(out, game, method, parameters, position, type);
	notes |= spell_type(out, view, type, NULL, SPELL_SHORT);
	if (!parameters_name(view->metadata, parameters, position, &name)) {
		name = span_of("?");
		notes |= NOTE_BAD_NAME;
	}
	if (name.size) {
		buffer_char(out, ' ');
		(style == AS_SOURCE ? source_names_write : identifier_write)(out, view, name);
	} else if (style == AS_SOURCE) { /* C# needs a parameter name */
		buffer_text(out, " __");
		buffer_uint(out, position);
	}
	if (type.has_flags && !(type.flags & PARAMETER_HAS_DEFAULT))
		return notes;
	enum constant_status status =
		parameter_default(game, parameters_row(parameters, position), &value);
	return notes | constant_write_initializer(out, view, type, status, &value);
}

spell_notes declaration_write_parameters(struct buffer *out, const struct view *view,
                                         uint32_t method, const struct parameters *parameters,
                                         enum declaration_style style)
{
	spell_notes notes = 0;
	size_t start = out->size;

	if (parameters->damaged) {
		buffer_char(out, '?');
		return NOTE_BAD_RANGE;
	}
	for (uint32_t i = 0; i < parameters->count; i++) {
		if (i)
			buffer_text(out, ", ");
		if (out->size - start > 4 * LIMIT_SPELLING_SIZE) {
			buffer_char(out, '?');
			return notes | NOTE_PAST_LIMIT;
		}
		notes |= write_parameter(out, view, method, parameters, i, style);
	}
	return notes;
}
