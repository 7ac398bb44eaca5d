#include "text/members/marshalling_lines.h"

#include "base/escape.h"
#include "game/interop/marshalling.h"
#include "game/types/definition.h"
#include "text/lines.h"

const char *marshalling_lines_key(unsigned part)
{
	static const char *const keys[MARSHALLING_GUID] = {
		"delegate-wrapper", "marshal-to-native", "marshal-from-native",
		"marshal-cleanup",  "com-wrapper",
	};

	return part < ARRAY_SIZE(keys) ? keys[part] : NULL;
}

bool marshalling_lines_spell_guid(struct buffer *out, const struct binary *binary, uint64_t va)
{
	/* The first three groups are little-endian numbers, and the rest are bytes. */
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };

	if (!va || !binary_is_mapped(binary, va, sizeof(order)))
		return false;
	for (size_t i = 0; i < sizeof(order); i++) {
		if (i >= 4 && i <= 10 && i % 2 == 0)
			buffer_char(out, '-');
		buffer_hex_lower(out, binary_uint(binary, va + order[i], 1), 2);
	}
	return true;
}

static void write_sizes(struct buffer *out, const struct view *view, uint32_t definition)
{
	struct type_sizes sizes;

	if (definition_sizes(view->game, definition, &sizes) && sizes.native &&
	    sizes.native != NONE)
		line_uint(out, "marshalled-size", sizes.native);
	for (uint32_t i = 0; i < member_count(view->metadata, MEMBER_FIELD, definition); i++) {
		uint32_t field = member_at(view->metadata, MEMBER_FIELD, definition, i);
		uint32_t size = marshalling_field_size(view->game, field);
		if (size == NONE)
			continue;
		line_begin(out, "marshalled-field");
		buffer_uint(out, size);
		buffer_char(out, ' ');
		spell_name(out, view, COL_FIELD_NAME, field);
		line_end(out);
	}
}

static spell_notes write_parts(struct buffer *out, const struct view *view, uint32_t definition)
{
	struct marshalling parts = marshalling_of(view->game, definition);
	uint64_t guid = parts.pointers[MARSHALLING_GUID];
	spell_notes notes = 0;

	for (unsigned part = 0; part < MARSHALLING_GUID; part++) {
		uint64_t va = function_of_pointer(view->game, parts.pointers[part], NULL).va;
		if (parts.pointers[part] && !va)
			notes |= NOTE_BAD_POINTER;
		else if (parts.has[part])
			line_address_or_true(out, view, marshalling_lines_key(part), va);
	}
	if (!guid)
		return notes;
	size_t start = out->size;
	line_begin(out, "guid");
	if (!marshalling_lines_spell_guid(out, view->game->binary, guid)) {
		out->size = start;
		return notes | NOTE_BAD_VALUE;
	}
	line_end(out);
	return notes;
}

static spell_notes write_winrt_name(struct buffer *out, const struct view *view,
                                    uint32_t definition)
{
	uint32_t row = marshalling_winrt_row(view->game, definition);
	struct span name;

	if (row == NONE)
		return 0;
	if (!marshalling_winrt_name(view->metadata, row, &name))
		return NOTE_BAD_NAME;
	line_begin(out, "winrt-name");
	escape_name(out, name);
	line_end(out);
	return 0;
}

spell_notes marshalling_lines_write_type(struct buffer *out, const struct view *view,
                                         uint32_t definition)
{
	write_sizes(out, view, definition);
	spell_notes notes = write_parts(out, view, definition);
	return notes | write_winrt_name(out, view, definition);
}

void marshalling_lines_write_field(struct buffer *out, const struct view *view, uint32_t field)
{
	uint32_t size = marshalling_field_size(view->game, field);

	if (size != NONE)
		line_uint(out, "marshalled-size", size);
}
