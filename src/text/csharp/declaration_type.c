/* The declaration of a type, and the generic parameters that methods share with types. */
#include "text/csharp/declaration.h"

#include "text/csharp/modifiers.h"
#include "text/csharp/source_names.h"

spell_notes declaration_write_generics(struct buffer *out, const struct view *view,
                                       struct range parameters)
{
	spell_notes notes = 0;

	for (uint32_t row = parameters.first; row - parameters.first < parameters.count; row++) {
		uint32_t flags = metadata_cell(view->metadata, COL_GENERIC_PARAMETER_FLAGS, row);
		buffer_text(out, row == parameters.first ? "<" : ", ");
		if (flags & (GENERIC_COVARIANT | GENERIC_CONTRAVARIANT))
			buffer_text(out, flags & GENERIC_COVARIANT ? "out " : "in ");
		notes |= spell_name(out, view, COL_GENERIC_PARAMETER_NAME, row);
	}
	if (parameters.count)
		buffer_char(out, '>');
	return notes;
}

/* Writes `first` before the first item of a list and a comma before each later one. */
static void separate(struct buffer *out, const char **first)
{
	buffer_text(out, *first);
	*first = ", ";
}

static spell_notes write_constraint(struct buffer *out, const struct view *view, uint32_t parameter,
                                    size_t limit)
{
	uint32_t flags = metadata_cell(view->metadata, COL_GENERIC_PARAMETER_FLAGS, parameter);
	const char *separator = " : ";
	struct range rows;
	spell_notes notes = metadata_range(view->metadata, COL_GENERIC_PARAMETER_CONSTRAINT_START,
	                                   COL_GENERIC_PARAMETER_CONSTRAINT_COUNT, parameter,
	                                   SECTION_CONSTRAINTS, &rows)
	                            ? 0
	                            : NOTE_BAD_RANGE;

	if (!rows.count && !(flags & (GENERIC_CLASS | GENERIC_STRUCT | GENERIC_NEW)))
		return notes;
	buffer_text(out, " where ");
	notes |= spell_name(out, view, COL_GENERIC_PARAMETER_NAME, parameter);
	if (flags & (GENERIC_CLASS | GENERIC_STRUCT)) {
		separate(out, &separator);
		buffer_text(out, flags & GENERIC_STRUCT ? "struct" : "class");
	}
	for (uint32_t i = 0; i < rows.count; i++) {
		if (out->size > limit || i == LIMIT_PARAMETERS)
			return notes | NOTE_BAD_RANGE;
		struct type type =
			type_required(view->game, metadata_cell(view->metadata, COL_CONSTRAINT_TYPE,
		                                                rows.first + i));
		/* `struct` is stored as the flag, new() and this base together. */
		if ((flags & GENERIC_STRUCT) &&
		    definition_is(view->game, type_definition(view->game, type), "System",
		                  "ValueType"))
			continue;
		separate(out, &separator);
		notes |= spell_type(out, view, type, NULL, SPELL_SHORT);
	}
	if ((flags & GENERIC_NEW) && !(flags & GENERIC_STRUCT)) {
		separate(out, &separator);
		buffer_text(out, "new()");
	}
	return notes;
}

spell_notes declaration_write_constraints(struct buffer *out, const struct view *view,
                                          struct range parameters)
{
	size_t limit = out->size + LIMIT_SPELLING_SIZE;
	spell_notes notes = 0;

	for (uint32_t i = 0; i < parameters.count; i++)
		notes |= write_constraint(out, view, parameters.first + i, limit);
	return notes;
}

/* C# leaves out `object`, an enum's `int`, and the bases that the keyword implies. */
static bool find_written_base(const struct game *game, uint32_t definition, struct type *ret)
{
	switch (definition_kind(game, definition)) {
	case DEFINITION_ENUM:
		*ret = definition_underlying(game, definition);
		return ret->code != TYPE_INT;
	case DEFINITION_CLASS:
		return definition_parent(game, definition, ret) && ret->code != TYPE_OBJECT;
	default:
		return false;
	}
}

/* " : Unit, IDamageable", or nothing. */
static spell_notes write_bases(struct buffer *out, const struct view *view, uint32_t definition)
{
	const char *separator = " : ";
	struct range rows;
	struct type base;
	spell_notes notes =
		definition_interfaces(view->game, definition, &rows) ? 0 : NOTE_BAD_RANGE;

	if (find_written_base(view->game, definition, &base)) {
		separate(out, &separator);
		notes |= spell_type(out, view, base, NULL, SPELL_SHORT);
	}
	for (uint32_t i = 0; i < rows.count; i++) {
		separate(out, &separator);
		notes |= spell_type(
			out, view,
			type_required(view->game, metadata_cell(view->metadata, COL_INTERFACE_TYPE,
		                                                rows.first + i)),
			NULL, SPELL_SHORT);
	}
	return notes;
}

/* A nested type stores its owner's generic parameters before its own. */
static struct range own_generics(const struct game *game, uint32_t definition)
{
	struct range all;
	struct range inherited;

	generic_parameters_of(game, MEMBER_TYPE, definition, &all);
	generic_parameters_of(game, MEMBER_TYPE, definition_outer(game, definition), &inherited);
	if (inherited.count > all.count)
		return all;
	return (struct range){ all.first + inherited.count, all.count - inherited.count };
}

spell_notes declaration_write_own_name(struct buffer *out, const struct view *view,
                                       uint32_t definition)
{
	spell_notes notes = source_names_write_type(out, view, definition);

	return notes | declaration_write_generics(out, view, own_generics(view->game, definition));
}

spell_notes declaration_write_type(struct buffer *out, const struct view *view, uint32_t definition,
                                   enum declaration_style style)
{
	enum definition_kind kind = definition_kind(view->game, definition);
	uint32_t invoke = kind == DEFINITION_DELEGATE
	                          ? definition_find_method(view->game, definition, "Invoke")
	                          : NONE;
	struct range generics;
	spell_notes notes = generic_parameters_of(view->game, MEMBER_TYPE, definition, &generics)
	                            ? 0
	                            : NOTE_BAD_RANGE;

	modifiers_write_type(out, view->game, definition, kind);
	buffer_text(out, definition_kind_name(kind));
	buffer_char(out, ' ');
	if (invoke != NONE) {
		notes |= declaration_write_result(out, view, invoke);
		buffer_char(out, ' ');
	}
	if (style == AS_SOURCE) {
		generics = own_generics(view->game, definition);
		notes |= source_names_write_type(out, view, definition);
	} else {
		notes |= spell_definition_name(out, view, definition, SPELL_SHORT);
	}
	notes |= declaration_write_generics(out, view, generics);
	if (invoke != NONE) {
		struct parameters parameters = parameters_of(view->metadata, invoke);
		buffer_char(out, '(');
		notes |= declaration_write_parameters(out, view, invoke, &parameters, style);
		buffer_char(out, ')');
	}
	notes |= write_bases(out, view, definition);
	return notes | declaration_write_constraints(out, view, generics);
}
