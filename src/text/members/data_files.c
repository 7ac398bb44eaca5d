#include "text/members/data_files.h"

#include "base/hash.h"
#include "game/members/static_data.h"
#include "game/runtime/field_slots.h"
#include "text/lines.h"
#include "text/paths/names.h"

bool data_files_has(const struct view *view, uint32_t field)
{
	struct span bytes;
	enum static_data_status status = static_data_of(view->game, field, &bytes);

	return status == STATIC_DATA_EXACT || status == STATIC_DATA_INFERRED;
}

struct span data_files_bytes(const struct view *view, uint32_t field)
{
	struct span bytes;

	static_data_of(view->game, field, &bytes);
	return bytes;
}

static void write_path(struct buffer *out, const struct view *view, uint32_t field)
{
	BUFFER_LOCAL(original, 512);

	names_write_path(&original, view, MEMBER_FIELD, field);
	struct span path = buffer_since(&original, strlen("images"));
	line_begin(out, "data");
	buffer_text(out, "data");
	buffer_span(out, span_first(path, span_find_last_byte(path, '.')));
	buffer_text(out, DATA_FILES_SUFFIX);
	line_end(out);
}

static spell_notes write_data(struct buffer *out, const struct view *view, uint32_t field)
{
	struct span bytes;
	enum static_data_status status = static_data_of(view->game, field, &bytes);

	if (status == STATIC_DATA_ABSENT || status == STATIC_DATA_DAMAGED)
		return status == STATIC_DATA_DAMAGED ? NOTE_BAD_VALUE : 0;
	if (view->stable) {
		/* A stable view has no data/, so a hash shows when the bytes change. */
		line_begin(out, "data-hash");
		buffer_hex_lower(out, hash_fnv1a(bytes), 8);
		line_end(out);
	} else {
		write_path(out, view, field);
	}
	line_uint(out, "data-size", bytes.size);
	if (status == STATIC_DATA_INFERRED)
		line_text(out, "inferred", "data-size");
	return 0;
}

spell_notes data_files_write_lines(struct buffer *out, const struct view *view, uint32_t field)
{
	spell_notes notes = write_data(out, view, field);

	if (view->stable)
		return notes;
	struct field_slots slots = field_slots_of(view->game, field);
	for (size_t i = 0; i < slots.count; i++)
		line_hex(out, "usage-slot",
		         usage_slots_at(view->game, (uint32_t)slots.packed[i]).va);
	return notes;
}
