#include "code/functions/owners.h"
#include "text/index/burst_text.h"
#include "text/members/hierarchy_lines.h"
#include "text/members/interop.h"
#include "text/members/member_lines.h"
#include "text/members/rgctx_lines.h"
#include "text/xref/reference_text.h"

enum {
	LISTED_INSTANCES = 32
};

static void write_place(struct buffer *out, const struct view *view, struct function function)
{
	const struct game *game = view->game;
	struct body body;

	if (!function.va || view->stable)
		return;
	line_hex(out, "va", function.va);
	if (!game_is_wasm(game))
		line_hex(out, "rva", function.va - game->binary->base);
	else if (function.key != NONE)
		line_uint(out, "function", function.key);
	if (function_body(game, function.key, &body)) {
		if (body.offset != BINARY_NO_OFFSET)
			line_hex(out, "offset", body.offset);
		if (body.has_size)
			line_uint(out, "size", body.bytes.size);
	}
	if (function.thumb)
		line_text(out, "thumb", "true");
	uint32_t sharing = owners_find(game, function.key).count;
	if (sharing > 1)
		line_uint(out, "shared", sharing);
}

static void write_adapters(struct buffer *out, const struct view *view, uint32_t method)
{
	const struct game *game = view->game;

	line_address(out, view, "invoker",
	             function_of_invoker(game, method_invoker_index(game, method)).va);
	line_address(out, view, "thunk", function_of_method_thunk(game, method).va);
}

static spell_notes write_instances(struct buffer *out, const struct view *view, uint32_t method)
{
	const struct game *game = view->game;
	struct row_list instances = instances_of_method(game, method);
	spell_notes notes = 0;

	/* A stable view omits instances. They depend on the method's callers, so they change even
	 * when its own library does not. */
	if (!instances.count || view->stable)
		return 0;
	line_uint(out, "instances", instances.count);
	for (uint32_t i = 0; i < MINIMUM(instances.count, LISTED_INSTANCES); i++) {
		struct spec spec = spec_at(game, instance_at(game, instances.rows[i]).spec);
		uint64_t va = function_of_instance(game, instances.rows[i]).va;
		line_begin(out, "instance");
		if (va) {
			buffer_hex(out, va);
			buffer_char(out, ' ');
		} else {
			notes |= NOTE_BAD_POINTER;
		}
		notes |= spell_member(out, view, MEMBER_METHOD, method, &spec.context) &
		         (NOTE_BAD_TYPE | NOTE_PAST_LIMIT);
		line_end(out);
	}
	return notes;
}

void method_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	spell_notes notes = member_lines_write(out, view, MEMBER_METHOD, row);
	uint32_t slot = metadata_cell(view->metadata, COL_METHOD_SLOT, row);

	write_place(out, view, function_of_method(view->game, row));
	reference_write_body_line(out, view, row);
	notes |= method_pointer_is_damaged(view->game, row) ? NOTE_BAD_POINTER : 0;
	if (slot != NONE)
		line_uint(out, "slot", slot);
	notes |= hierarchy_lines_of_method(out, view, row);
	write_adapters(out, view, row);
	notes |= interop_write_lines(out, view, row);
	burst_text_write_lines(out, view, row);
	notes |= write_instances(out, view, row);
	notes |= rgctx_lines_write(out, view, MEMBER_METHOD, row);
	reference_write_lines(out, view, row);
	lines_finish(out, view, start, notes);
}
