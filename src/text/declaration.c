#include "text/declaration.h"

#include "game/field.h"
#include "game/property.h"
#include "text/constant.h"
#include "text/identifier.h"
#include "text/modifiers.h"

static spell_notes write_initial_value(struct buffer *out, const struct view *view,
                                       struct type type, enum constant_status status,
                                       const struct value *value)
{
	if (status != CONSTANT_FOUND)
		return status == CONSTANT_DAMAGED ? NOTE_BAD_VALUE : 0;
	buffer_text(out, " = ");
	return constant_write(out, view, type, value);
}

static spell_notes write_parameter(struct buffer *out, const struct view *view,
                                   const struct parameters *parameters, uint32_t position)
{
	struct type type =
		type_required(view->game, parameters_type(view->metadata, parameters, position));
	spell_notes notes = spell_type(out, view, type, NULL, SPELL_SHORT);
	struct span name;
	struct value value;

	if (!parameters_name(view->metadata, parameters, position, &name)) {
		name = span_of("?");
		notes |= NOTE_BAD_NAME;
	}
	if (name.size) {
		buffer_char(out, ' ');
		identifier_write(out, view, name);
	}
	if (type.has_flags && !(type.flags & PARAMETER_HAS_DEFAULT))
		return notes;
	enum constant_status status =
		parameter_default(view->game, parameters_row(parameters, position), &value);
	return notes | write_initial_value(out, view, type, status, &value);
}

spell_notes declaration_write_parameters(struct buffer *out, const struct view *view,
                                         const struct parameters *parameters)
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
			return notes | NOTE_BAD_TYPE;
		}
		notes |= write_parameter(out, view, parameters, i);
	}
	return notes;
}

static spell_notes write_type_and_name(struct buffer *out, const struct view *view,
                                       struct type type, enum member_kind kind, uint32_t row)
{
	/* A field's flags are not those that tell `ref` from `out`. */
	type.flags = 0;
	spell_notes notes = spell_type(out, view, type, NULL, SPELL_SHORT);
	buffer_char(out, ' ');
	return notes | spell_name(out, view, member_name_column(kind), row);
}

static spell_notes write_method(struct buffer *out, const struct view *view, uint32_t method)
{
	struct parameters parameters = parameters_of(view->metadata, method);
	struct range generics;
	spell_notes notes = generic_parameters_of(view->game, MEMBER_METHOD, method, &generics)
	                            ? 0
	                            : NOTE_BAD_RANGE;

	modifiers_write_method(out, view->metadata, method);
	notes |= write_type_and_name(out, view, type_required(view->game, parameters.return_type),
	                             MEMBER_METHOD, method);
	notes |= declaration_write_generics(out, view, generics);
	buffer_char(out, '(');
	notes |= declaration_write_parameters(out, view, &parameters);
	buffer_char(out, ')');
	return notes | declaration_write_constraints(out, view, generics);
}

static spell_notes write_field(struct buffer *out, const struct view *view, uint32_t row)
{
	struct type type = field_at(view->game, row).type;
	struct value value;

	if (type.has_flags)
		modifiers_write_field(out, type.flags);
	spell_notes notes = write_type_and_name(out, view, type, MEMBER_FIELD, row);
	/* An enum's own constants are what gives the numbers their names. */
	if (type_definition(view->game, type) == member_owner(view->metadata, MEMBER_FIELD, row))
		type = (struct type){ 0 };
	return notes | write_initial_value(out, view, type, field_constant(view->game, row, &value),
	                                   &value);
}

static uint32_t access_of(const struct view *view, uint32_t method)
{
	return metadata_cell(view->metadata, COL_METHOD_FLAGS, method) & ACCESS_MASK;
}

static void write_accessor(struct buffer *out, const struct view *view, uint32_t method,
                           uint32_t widest, const char *word)
{
	if (method == NONE)
		return;
	if (access_of(view, method) != access_of(view, widest))
		buffer_text(out, modifiers_access(access_of(view, method)));
	buffer_text(out, word);
}

static spell_notes write_property(struct buffer *out, const struct view *view, uint32_t row)
{
	struct property property = property_at(view->game, row);
	bool setter_is_wider = property.getter == NONE ||
	                       access_of(view, property.setter) > access_of(view, property.getter);
	uint32_t widest = setter_is_wider ? property.setter : property.getter;

	modifiers_write_method(out, view->metadata, widest);
	spell_notes notes = write_type_and_name(out, view, property.type, MEMBER_PROPERTY, row);
	if (property.indices.count) {
		buffer_char(out, '[');
		notes |= declaration_write_parameters(out, view, &property.indices);
		buffer_char(out, ']');
	}
	buffer_text(out, " { ");
	write_accessor(out, view, property.getter, widest, "get; ");
	write_accessor(out, view, property.setter, widest, "set; ");
	buffer_char(out, '}');
	return notes;
}

static spell_notes write_event(struct buffer *out, const struct view *view, uint32_t row)
{
	uint32_t accessor = member_accessor(view->metadata, MEMBER_EVENT, row, COL_EVENT_ADD);

	if (accessor == NONE)
		accessor = member_accessor(view->metadata, MEMBER_EVENT, row, COL_EVENT_REMOVE);
	modifiers_write_method(out, view->metadata, accessor);
	buffer_text(out, "event ");
	struct type type =
		type_required(view->game, metadata_cell(view->metadata, COL_EVENT_TYPE, row));
	return write_type_and_name(out, view, type, MEMBER_EVENT, row);
}

spell_notes declaration_write(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row)
{
	static spell_notes (*const writers[MEMBER_KIND_COUNT])(struct buffer *, const struct view *,
	                                                       uint32_t) = {
		[MEMBER_FIELD] = write_field,           [MEMBER_PROPERTY] = write_property,
		[MEMBER_EVENT] = write_event,           [MEMBER_METHOD] = write_method,
		[MEMBER_TYPE] = declaration_write_type,
	};

	return writers[kind](out, view, row);
}
