#include "base/escape.h"
#include "game/project/scripts.h"
#include "game/types/definition.h"
#include "text/members/hierarchy_lines.h"
#include "text/members/marshalling_lines.h"
#include "text/members/member_lines.h"
#include "text/members/rgctx_lines.h"

static void write_sizes(struct buffer *out, const struct view *view, uint32_t row)
{
	struct type_sizes sizes;

	if (!definition_sizes(view->game, row, &sizes))
		return;
	if (sizes.instance)
		line_uint(out, "size", sizes.instance);
	if (sizes.statics)
		line_uint(out, "static-size", sizes.statics);
	if (sizes.thread_statics)
		line_uint(out, "thread-static-size", sizes.thread_statics);
}

/* Unity stores a path with the separators of the machine that built the game, and one in front. */
static void write_scripts(struct buffer *out, const struct view *view, uint32_t row)
{
	struct script_list scripts = scripts_of_type(view->game, row);

	for (size_t i = 0; i < scripts.count; i++) {
		BUFFER_LOCAL(path, 256);
		struct span stored = scripts.entries[i].path;

		for (size_t at = 0; at < stored.size; at++)
			buffer_bytes(&path,
			             stored.data[at] == '\\' ? (const uint8_t *)"/"
			                                     : &stored.data[at],
			             1);
		line_begin(out, "file");
		escape_name(out,
		            buffer_since(&path, span_starts_with(buffer_since(&path, 0), "/")));
		line_end(out);
	}
}

void type_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	spell_notes notes = member_lines_write(out, view, MEMBER_TYPE, row);

	write_scripts(out, view, row);
	notes |= hierarchy_lines_of_type(out, view, row);
	write_sizes(out, view, row);
	notes |= marshalling_lines_write_type(out, view, row);
	notes |= rgctx_lines_write(out, view, MEMBER_TYPE, row);
	for (enum member_kind kind = 0; kind < MEMBER_TYPE; kind++)
		notes |= members_are_cut(view->metadata, kind, row) ? NOTE_BAD_RANGE : 0;
	lines_finish(out, view, start, notes);
}
