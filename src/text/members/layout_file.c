/* layout/: a type's fields by offset, then its vtable by slot. */
#include "base/sort.h"
#include "game/types/definition.h"
#include "game/types/layout.h"
#include "game/types/vtable.h"
#include "text/files.h"
#include "text/lines.h"

static void write_shape(struct buffer *out, const struct view *view, uint32_t definition,
                        const struct layout *layout)
{
	uint32_t packing = definition_packing(view->game, definition);
	uint32_t length = definition_inline_length(view->game, definition);

	if (layout->size)
		line_uint(out, "size", layout->size);
	if (metadata_cell(view->metadata, COL_TYPE_FLAGS, definition) & TYPE_FLAG_EXPLICIT)
		line_text(out, "layout", "explicit");
	if (packing)
		line_uint(out, "packing", packing);
	if (length)
		line_uint(out, "inline-array", length);
}

static spell_notes write_field(struct buffer *out, const struct view *view,
                               const struct layout *layout, const struct placed_field *placed)
{
	static const char *const keys[] = {
		[STORAGE_INSTANCE] = "field",
		[STORAGE_STATIC] = "static",
		[STORAGE_THREAD] = "thread",
	};
	const struct type_context *context =
		ancestor_context(&layout->ancestry.items[placed->level]);
	struct type type = placed->field.type;

	line_begin(out, keys[placed->field.storage]);
	if (placed->field.offset == NONE)
		buffer_char(out, '-');
	else
		buffer_hex(out, placed->field.offset);
	buffer_char(out, ' ');
	if (placed->extent.size)
		buffer_uint(out, placed->extent.size);
	else
		buffer_char(out, '-');
	buffer_char(out, ' ');
	type.flags = 0; /* a field's flags would be misread as `in` or `out` */
	spell_notes notes = spell_type(out, view, type, context, SPELL_FULL);
	buffer_char(out, ' ');
	notes |= spell_member(out, view, MEMBER_FIELD, placed->row, context);
	line_end(out);
	return notes;
}

/* Sorts by storage and offset, because an explicit layout declares its fields in any order. */
static spell_notes write_fields(struct buffer *out, const struct view *view,
                                const struct layout *layout)
{
	enum {
		POSITION_BITS = 29,
		STORAGE_SHIFT = POSITION_BITS + 32
	};
	uint64_t *order = memory_new(uint64_t, layout->fields.count);
	spell_notes notes = 0;

	for (size_t i = 0; order && i < layout->fields.count; i++) {
		struct field field = layout->fields.items[i].field;
		order[i] = (uint64_t)field.storage << STORAGE_SHIFT |
		           (uint64_t)field.offset << POSITION_BITS | i;
	}
	out->failed |= !order || !sort_numbers(order, layout->fields.count, POSITION_BITS);
	for (size_t i = 0; i < layout->fields.count && !out->failed; i++) {
		const struct placed_field *placed =
			&layout->fields.items[order[i] & ((1U << POSITION_BITS) - 1)];
		notes |= write_field(out, view, layout, placed);
		notes |= placed->computed ? NOTE_COMPUTED : 0;
	}
	free(order);
	return notes;
}

static spell_notes write_slots(struct buffer *out, const struct view *view,
                               const struct ancestry *ancestry)
{
	uint32_t count;
	bool is_sound = vtable_slot_count(view->game, ancestry->items[0].definition, &count);
	spell_notes notes = is_sound ? 0 : NOTE_BAD_RANGE;

	for (uint32_t slot = 0; slot < count && !out->failed; slot++) {
		struct spec entry;
		if (!vtable_resolve(view->game, ancestry, slot, &entry))
			notes |= NOTE_BAD_RANGE;
		if (entry.method == NONE)
			continue;
		line_begin(out, "slot");
		buffer_uint(out, slot);
		buffer_char(out, ' ');
		notes |= spell_member(out, view, MEMBER_METHOD, entry.method, &entry.context) &
		         NOTE_INFERRED;
		line_end(out);
	}
	return notes;
}

static spell_notes write_interfaces(struct buffer *out, const struct view *view,
                                    uint32_t definition)
{
	struct range rows;
	spell_notes notes = vtable_interfaces(view->game, definition, &rows) ? 0 : NOTE_BAD_RANGE;

	for (uint32_t row = rows.first; row - rows.first < rows.count; row++) {
		line_begin(out, "interface");
		buffer_uint(out, metadata_cell(view->metadata, COL_INTERFACE_OFFSET_SLOT, row));
		buffer_char(out, ' ');
		notes |= spell_type(out, view,
		                    type_in_cell(view->game, COL_INTERFACE_OFFSET_TYPE, row), NULL,
		                    SPELL_FULL);
		line_end(out);
	}
	return notes;
}

void layout_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	struct layout layout;

	layout_init(&layout, view->game, type_of_definition(view->game, row), NULL);
	write_shape(out, view, row, &layout);
	spell_notes notes = write_fields(out, view, &layout);
	notes |= write_slots(out, view, &layout.ancestry);
	notes |= write_interfaces(out, view, row);
	/* Offsets and slots are stable, so these lines need no sorting. */
	lines_notes(out, notes | (layout.damaged ? spell_failure(layout.ancestry.is_too_deep) : 0));
	layout_deinit(&layout);
}
