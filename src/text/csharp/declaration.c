#include "text/csharp/declaration.h"

#include "game/members/property.h"
#include "text/csharp/constant.h"
#include "text/csharp/modifiers.h"
#include "text/csharp/source_names.h"

/* `method` is the member itself, its accessor, or NONE. An indexer is called `this`. */
static spell_notes write_name(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row, uint32_t method, enum declaration_style style)
{
	struct span name;

	if (style == AS_SIGNATURE ||
	    !metadata_string(view->metadata, member_name_column(kind), row, &name))
		return spell_name(out, view, member_name_column(kind), row);
	if (source_names_is_explicit(view->metadata, method))
		name = source_names_write_interface(out, view, name);
	if (kind == MEMBER_PROPERTY && property_at(view->game, row).indices.count)
		buffer_text(out, "this");
	else
		source_names_write(out, view, name);
	return 0;
}

/* What lies between a method's modifiers and its generic parameters. */
static spell_notes write_method_head(struct buffer *out, const struct view *view, uint32_t method,
                                     enum declaration_style style)
{
	enum method_form form =
		style == AS_SOURCE ? source_names_form(view->metadata, method) : FORM_ORDINARY;

	if (form == FORM_CONSTRUCTOR || form == FORM_STATIC_CONSTRUCTOR || form == FORM_FINALIZER) {
		buffer_text(out, form == FORM_FINALIZER ? "~" : "");
		return source_names_write_type(out, view,
		                               member_owner(view->metadata, MEMBER_METHOD, method));
	}
	if (form == FORM_IMPLICIT_CONVERSION || form == FORM_EXPLICIT_CONVERSION) {
		buffer_text(out, form == FORM_IMPLICIT_CONVERSION ? "implicit operator "
		                                                  : "explicit operator ");
		return declaration_write_result(out, view, method);
	}
	spell_notes notes = declaration_write_result(out, view, method);
	buffer_char(out, ' ');
	if (form == FORM_ORDINARY)
		return notes | write_name(out, view, MEMBER_METHOD, method, method, style);
	buffer_text(out, "operator ");
	buffer_text(out, source_names_operator(view->metadata, method));
	return notes;
}

static spell_notes write_method(struct buffer *out, const struct view *view, uint32_t method,
                                enum declaration_style style)
{
	struct parameters parameters = parameters_of(view->metadata, method);
	struct range generics;
	spell_notes notes = generic_parameters_of(view->game, MEMBER_METHOD, method, &generics)
	                            ? 0
	                            : NOTE_BAD_RANGE;

	modifiers_write_method(out, view->game, method, style);
	if (style == AS_SOURCE)
		modifiers_write_body(out, view->game, method);
	notes |= write_method_head(out, view, method, style);
	notes |= declaration_write_generics(out, view, generics);
	buffer_char(out, '(');
	notes |= declaration_write_parameters(out, view, method, &parameters, style);
	buffer_char(out, ')');
	return notes | declaration_write_constraints(out, view, generics);
}

static spell_notes write_field(struct buffer *out, const struct view *view, uint32_t row,
                               enum declaration_style style)
{
	uint32_t owner = member_owner(view->metadata, MEMBER_FIELD, row);
	struct type type = field_at(view->game, row).type;
	bool in_enum = metadata_cell(view->metadata, COL_TYPE_BITS, owner) & TYPE_BIT_ENUM;
	spell_notes notes = 0;
	struct value value;

	if (style == AS_SIGNATURE || !in_enum) {
		if (type.has_flags)
			modifiers_write_field(out, type.flags);
		notes = modifiers_write_held_type(out, view, type, (struct attributes){ 0 });
		buffer_char(out, ' ');
	}
	notes |= write_name(out, view, MEMBER_FIELD, row, NONE, style);
	/* An enum's own constants are written as numbers. With the enum as their type, each would
	 * be written as its own name. */
	return notes | constant_write_initializer(out, view, in_enum ? (struct type){ 0 } : type,
	                                          field_constant(view->game, row, &value), &value);
}

static uint32_t access_of(const struct metadata *metadata, uint32_t method)
{
	return metadata_cell(metadata, COL_METHOD_FLAGS, method) & ACCESS_MASK;
}

uint32_t declaration_main_accessor(const struct metadata *metadata, enum member_kind kind,
                                   uint32_t row)
{
	bool is_event = kind == MEMBER_EVENT;
	uint32_t first =
		member_accessor(metadata, kind, row, is_event ? COL_EVENT_ADD : COL_PROPERTY_GET);
	uint32_t second = member_accessor(metadata, kind, row,
	                                  is_event ? COL_EVENT_REMOVE : COL_PROPERTY_SET);

	return first == NONE || access_of(metadata, second) > access_of(metadata, first) ? second
	                                                                                 : first;
}

const char *declaration_accessor_access(const struct metadata *metadata, uint32_t accessor,
                                        uint32_t main_accessor)
{
	uint32_t access = access_of(metadata, accessor);

	return access == access_of(metadata, main_accessor) ? "" : modifiers_access(access);
}

static void write_accessor(struct buffer *out, const struct view *view, uint32_t accessor,
                           uint32_t main_accessor, const char *word)
{
	if (accessor == NONE)
		return;
	buffer_text(out, declaration_accessor_access(view->metadata, accessor, main_accessor));
	buffer_text(out, word);
}

static spell_notes write_property(struct buffer *out, const struct view *view, uint32_t row,
                                  enum declaration_style style)
{
	const struct game *game = view->game;
	struct property property = property_at(game, row);
	uint32_t accessor = declaration_main_accessor(view->metadata, MEMBER_PROPERTY, row);

	modifiers_write_method(out, game, accessor, style);
	spell_notes notes = modifiers_write_held_type(
		out, view, property.type,
		property.type.byref ? attributes_of_member(game, MEMBER_PROPERTY, row)
				    : (struct attributes){ 0 });
	buffer_char(out, ' ');
	notes |= write_name(out, view, MEMBER_PROPERTY, row, accessor, style);
	if (property.indices.count) {
		buffer_char(out, '[');
		notes |= declaration_write_parameters(
			out, view, property.getter == NONE ? property.setter : property.getter,
			&property.indices, style);
		buffer_char(out, ']');
	}
	if (style == AS_SOURCE)
		return notes;
	buffer_text(out, " { ");
	write_accessor(out, view, property.getter, accessor, "get; ");
	write_accessor(out, view, property.setter, accessor, "set; ");
	buffer_char(out, '}');
	return notes;
}

static spell_notes write_event(struct buffer *out, const struct view *view, uint32_t row,
                               enum declaration_style style)
{
	uint32_t accessor = declaration_main_accessor(view->metadata, MEMBER_EVENT, row);
	struct type type =
		type_required(view->game, metadata_cell(view->metadata, COL_EVENT_TYPE, row));

	modifiers_write_method(out, view->game, accessor, style);
	buffer_text(out, "event ");
	spell_notes notes = spell_type(out, view, type, NULL, SPELL_SHORT);
	buffer_char(out, ' ');
	return notes | write_name(out, view, MEMBER_EVENT, row, accessor, style);
}

spell_notes declaration_write(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row, enum declaration_style style)
{
	static spell_notes (*const writers[MEMBER_KIND_COUNT])(struct buffer *, const struct view *,
	                                                       uint32_t, enum declaration_style) = {
		[MEMBER_FIELD] = write_field,           [MEMBER_PROPERTY] = write_property,
		[MEMBER_EVENT] = write_event,           [MEMBER_METHOD] = write_method,
		[MEMBER_TYPE] = declaration_write_type,
	};

	return writers[kind](out, view, row, style);
}
