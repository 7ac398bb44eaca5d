#include "text/members/rgctx_lines.h"

#include "game/runtime/rgctx.h"

static const char *const kind_names[] = {
	[RGCTX_TYPE] = "type",
	[RGCTX_CLASS] = "class",
	[RGCTX_METHOD] = "method",
	[RGCTX_ARRAY] = "array",
	[RGCTX_CONSTRAINED] = "constrained",
	[RGCTX_FIELD_OFFSET] = "field-offset",
};

static spell_notes write_method(struct buffer *out, const struct view *view,
                                struct reference reference)
{
	struct spec spec = spec_of_reference(view->game, reference);

	buffer_char(out, ' ');
	if (spec.method != NONE)
		return spell_member(out, view, MEMBER_METHOD, spec.method, &spec.context) &
		       NOTE_INFERRED;
	buffer_char(out, '?');
	return view->game->binary ? NOTE_BAD_RANGE : 0;
}

static spell_notes write_entry(struct buffer *out, const struct view *view, struct rgctx entry)
{
	spell_notes notes = 0;

	buffer_text(out, kind_names[entry.kind]);
	if (entry.kind != RGCTX_METHOD) {
		buffer_char(out, ' ');
		notes |= spell_type(out, view, type_required(view->game, entry.type), NULL,
		                    SPELL_FULL);
	}
	if (entry.kind == RGCTX_METHOD || entry.kind == RGCTX_CONSTRAINED)
		notes |= write_method(out, view, entry.method);
	return notes;
}

spell_notes rgctx_lines_write(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row)
{
	struct range entries;

	/* Every entry is a generic instance or parameter, which only the binary names. */
	if (!view->game->binary)
		return 0;
	spell_notes notes = rgctx_rows(view->game, kind, row, &entries) ? 0 : NOTE_BAD_RANGE;
	for (uint32_t i = 0; i < entries.count; i++) {
		struct rgctx entry = rgctx_at(view->game, member_image(view->metadata, kind, row),
		                              entries.first + i);
		notes |= entry.kind == RGCTX_UNKNOWN ? NOTE_BAD_VALUE : 0;
		if (entry.kind == RGCTX_UNKNOWN || entry.kind == RGCTX_CONTINUATION)
			continue;
		line_begin(out, "rgctx");
		/* A stable view omits the number, because one new entry renumbers all that
		 * follow. */
		if (!view->stable) {
			buffer_uint(out, i);
			buffer_char(out, ' ');
		}
		notes |= write_entry(out, view, entry);
		line_end(out);
	}
	return notes;
}
