#include "text/asm/code_file.h"

#include "base/limits.h"
#include "code/disassembler.h"
#include "code/functions/function_lookup.h"
#include "code/xref/referrers.h"
#include "text/asm/listing.h"
#include "text/lines.h"

struct code_writer {
	struct buffer *out;
	struct code_notes notes;
	uint32_t method;
	struct map seen; /* the keys of the functions met */
	unsigned functions_left;
	size_t bytes_left;
	uint32_t omitted;
};

const char *code_file_unsupported_reason(const struct view *view)
{
	return view->game->binary ? disassembler_unsupported_reason(view->game->binary) : NULL;
}

bool code_file_exists(const struct view *view, uint32_t method)
{
	return view->game->binary && (method_pointer(view->game, method) ||
	                              instances_of_method(view->game, method).count);
}

static void write_callers(struct buffer *out, const struct view *view, uint32_t method)
{
	struct row_list callers = referrers_find(view->game, TARGET_METHOD, method, RELATION_CALLS);

	for (uint32_t i = 0; i < callers.count && !out->failed; i++) {
		struct referrer caller = referrers_at(callers, i);

		line_begin(out, "caller");
		spell_member(out, view, MEMBER_METHOD, caller.row, NULL);
		buffer_text(out, caller.is_uncertain ? " (shared)\n" : "\n");
	}
}

static void write_function(struct code_writer *writer, const char *key,
                           struct analysis_subject subject, const struct type_context *context)
{
	struct function function = subject.function;
	const struct view *view = writer->notes.view;
	struct buffer *out = writer->out;
	uint32_t *seen = function.key == NONE ? NULL : map_slot(&writer->seen, function.key);

	if (!seen || *seen != MAP_ABSENT)
		return;
	*seen = 0;
	if (!writer->functions_left || !writer->bytes_left) {
		writer->omitted++;
		return;
	}
	struct lift_body body = function_lookup_body(view->game, function);
	size_t size = body.bytes.size;

	body.bytes = span_first(body.bytes, writer->bytes_left);
	writer->bytes_left -= body.bytes.size;
	writer->functions_left--;
	line_end(out);
	line_member(out, view, key, MEMBER_METHOD, writer->method, context);
	code_notes_begin(&writer->notes, subject);
	if (game_is_wasm(view->game)) {
		line_uint(out, "function", function.key);
		listing_write_wasm(out, &writer->notes, body, function.key);
	} else {
		listing_write_native(out, &writer->notes, body);
	}
	if (size > body.bytes.size)
		line_uint(out, "omitted-bytes", size - body.bytes.size);
}

static void write_thunk(struct code_writer *writer, struct function thunk,
                        const struct managed_method *method, const struct type_context *context)
{
	write_function(writer, "thunk",
	               (struct analysis_subject){ thunk, method, .has_boxed_this = true }, context);
}

/* What a stored pointer leads to: the body first, then an old struct method's thunk. */
static void write_pointer(struct code_writer *writer, struct function pointer,
                          struct analysis_subject subject, const struct type_context *context)
{
	write_function(writer, "code", subject, context);
	if (subject.function.key != pointer.key)
		write_thunk(writer, pointer, subject.method, context);
}

void code_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	const struct game *game = view->game;
	struct analysis_subject own = analysis_subject_of_method(game, row);
	struct row_list instances = instances_of_method(game, row);
	struct code_writer writer = { .out = out,
		                      .notes.view = view,
		                      .method = row,
		                      .functions_left = LIMIT_LISTED_FUNCTIONS,
		                      .bytes_left = LIMIT_LISTED_CODE_SIZE };

	line_member(out, view, "name", MEMBER_METHOD, row, NULL);
	lines_notes(out, method_pointer_is_damaged(game, row) ? NOTE_BAD_POINTER : 0);
	line_text(out, "unread", method_absence(game, row));
	write_callers(out, view, row);
	write_pointer(&writer, function_of_method(game, row), own, NULL);
	write_thunk(&writer, function_of_method_thunk(game, row), own.method, NULL);
	for (uint32_t i = 0; i < instances.count; i++) {
		struct spec spec = spec_at(game, instance_at(game, instances.rows[i]).spec);

		write_pointer(&writer, function_of_instance(game, instances.rows[i]),
		              analysis_subject_of_instance(game, instances.rows[i]), &spec.context);
	}
	if (writer.omitted)
		line_uint(out, "omitted-functions", writer.omitted);
	code_notes_deinit(&writer.notes);
	map_deinit(&writer.seen);
}
