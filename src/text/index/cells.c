#include "text/index/cells.h"

#include "text/paths/names.h"

void cell_word(struct buffer *out, const char *word)
{
	buffer_text(out, word && *word ? word : "-");
	buffer_char(out, '\t');
}

void cell_uint(struct buffer *out, uint32_t value)
{
	size_t start = out->size;

	if (value != NONE)
		buffer_uint(out, value);
	cell_end(out, start);
}

void cell_address(struct buffer *out, const struct view *view, uint64_t va)
{
	size_t start = out->size;

	if (va && !view->stable)
		buffer_hex(out, va);
	cell_end(out, start);
}

void cell_name(struct buffer *out, const struct view *view, enum column column, uint32_t row)
{
	size_t start = out->size;

	spell_name(out, view, column, row);
	cell_end(out, start);
}

spell_notes cell_type(struct buffer *out, const struct view *view, struct type type)
{
	size_t start = out->size;

	type.flags = 0; /* a field's flags would be misread as `in` or `out` */
	spell_notes notes = spell_type(out, view, type, NULL, SPELL_FULL);
	cell_end(out, start);
	return notes;
}

void cell_member(struct buffer *out, const struct view *view, enum member_kind kind, uint32_t row,
                 const struct type_context *context)
{
	size_t start = out->size;

	spell_member(out, view, kind, row, context);
	cell_end(out, start);
}

void cell_path(struct buffer *out, const struct view *view, enum member_kind kind, uint32_t row)
{
	size_t start = out->size;

	if (member_image(view->metadata, kind, row) != NONE)
		names_write_path(out, view, kind, row);
	cell_end(out, start);
}

void cells_identity(struct buffer *out, const struct view *view, enum member_kind kind,
                    uint32_t row)
{
	uint32_t token = view->stable ? 0 : member_token(view->metadata, kind, row);

	cell_name(out, view, COL_IMAGE_NAME, member_image(view->metadata, kind, row));
	size_t start = out->size;
	if (token) {
		buffer_text(out, "0x");
		buffer_hex_lower(out, token, 8);
	}
	cell_end(out, start);
}

void cells_function(struct buffer *out, const struct view *view, struct function function)
{
	const struct game *game = view->game;
	struct body body;

	if (!function.va || view->stable) {
		buffer_text(out, "-\t-\t-\t-\t-\t");
		return;
	}
	if (!function_body(game, function.key, &body))
		body = (struct body){ .offset = BINARY_NO_OFFSET };
	cell_address(out, view, function.va);
	cell_address(out, view, game_is_wasm(game) ? 0 : function.va - game->binary->base);
	cell_address(out, view, body.offset == BINARY_NO_OFFSET ? 0 : body.offset);
	cell_uint(out, body.has_size ? (uint32_t)body.bytes.size : NONE);
	cell_uint(out, game_is_wasm(game) ? function.key : NONE);
}
