/* The files of fields, properties, events and literals. */
#include "base/escape.h"
#include "game/members/field.h"
#include "game/runtime/usage_slots.h"
#include "text/csharp/constant.h"
#include "text/members/data_files.h"
#include "text/members/marshalling_lines.h"
#include "text/members/member_lines.h"
#include "text/paths/names.h"

void field_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	spell_notes notes = member_lines_write(out, view, MEMBER_FIELD, row);
	struct field field = field_at(view->game, row);
	struct value value;

	if (field.offset != NONE)
		line_hex(out, "offset", field.offset);
	/* Thread storage gets a line, because the signature has no modifier for it and the offset
	 * is in another block. */
	if (field.storage == STORAGE_THREAD)
		line_text(out, "storage", storage_name(field.storage));
	if (field_constant(view->game, row, &value) == CONSTANT_FOUND) {
		line_begin(out, "value");
		constant_write_json(out, &value);
		line_end(out);
	}
	marshalling_lines_write_field(out, view, row);
	notes |= data_files_write_lines(out, view, row);
	lines_finish(out, view, start, notes);
}

static spell_notes write_accessor(struct buffer *out, const struct view *view, const char *key,
                                  enum member_kind kind, uint32_t row, enum column column)
{
	uint32_t method = member_accessor(view->metadata, kind, row, column);

	if (method == NONE)
		return metadata_cell(view->metadata, column, row) == NONE ? 0 : NOTE_BAD_RANGE;
	line_begin(out, key);
	buffer_span(out, names_member(view, MEMBER_METHOD, method));
	line_end(out);
	return 0;
}

void property_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	spell_notes notes = member_lines_write(out, view, MEMBER_PROPERTY, row);

	notes |= write_accessor(out, view, "get", MEMBER_PROPERTY, row, COL_PROPERTY_GET);
	notes |= write_accessor(out, view, "set", MEMBER_PROPERTY, row, COL_PROPERTY_SET);
	lines_finish(out, view, start, notes);
}

void event_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	spell_notes notes = member_lines_write(out, view, MEMBER_EVENT, row);

	notes |= write_accessor(out, view, "add", MEMBER_EVENT, row, COL_EVENT_ADD);
	notes |= write_accessor(out, view, "remove", MEMBER_EVENT, row, COL_EVENT_REMOVE);
	notes |= write_accessor(out, view, "raise", MEMBER_EVENT, row, COL_EVENT_RAISE);
	lines_finish(out, view, start, notes);
}

void literal_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	struct span value;

	if (metadata_literal(view->metadata, row, &value)) {
		line_begin(out, "value");
		escape_json(out, value);
		line_end(out);
	} else {
		lines_notes(out, NOTE_BAD_VALUE);
	}
	line_address(out, view, "va", usage_slots_of_literal(view->game, row));
}
