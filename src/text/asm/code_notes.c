#include "text/asm/code_notes.h"

#include "base/escape.h"
#include "binary/strings.h"
#include "code/functions/helpers.h"
#include "code/functions/thunks.h"
#include "code/scan/initializers.h"
#include "text/spelling/function_label.h"
#include "text/xref/reference_text.h"

enum {
	NOTE_COLUMN = 56,
	/* Shorter runs of letters turn up in any data. */
	SHORTEST_STRING = 3,
	LONGEST_STRING = 512,
};

void code_notes_begin(struct code_notes *notes, struct analysis_subject subject)
{
	const struct game *game = notes->view->game;

	references_of_body(&notes->references, game, subject);
	scan_run(&notes->scan, game->binary,
	         body_locate(game, subject.function, thunks_next(game, subject.function.key)));
	notes->next_event = notes->next_reference = 0;
}

void code_notes_deinit(struct code_notes *notes)
{
	references_deinit(&notes->references);
	scan_deinit(&notes->scan);
}

void code_notes_open(struct buffer *out, size_t line)
{
	static const char spaces[NOTE_COLUMN + 1] =
		"                                                        ";

	buffer_bytes(out, spaces, NOTE_COLUMN - MINIMUM(out->size - line, NOTE_COLUMN - 1));
	buffer_text(out, "; ");
}

/* The next event of this site, or NULL. */
static const struct scan_event *peek_event(struct code_notes *notes, uint64_t site)
{
	const struct scan *scan = &notes->scan;

	for (; notes->next_event < scan->events.count; notes->next_event++) {
		const struct scan_event *event = &scan->events.items[notes->next_event];

		if (event->site >= site)
			return event->site == site ? event : NULL;
	}
	return NULL;
}

uint64_t code_notes_data_size(struct code_notes *notes, uint64_t site)
{
	const struct scan_event *event = peek_event(notes, site);

	return event && event->kind == SCAN_DATA ? event->value : 0;
}

static bool write_slot(struct buffer *out, const struct view *view, size_t line, uint64_t va,
                       const char *prefix)
{
	struct reference target;

	if (!usage_slots_find(view->game, va, &target))
		return false;
	code_notes_open(out, line);
	buffer_text(out, prefix);
	buffer_text(out, target.kind == REFERENCE_TYPE ? "typeof(" : "");
	reference_write_target(out, view, target);
	buffer_text(out, target.kind == REFERENCE_TYPE ? ")" : "");
	return true;
}

static void write_string(struct buffer *out, const struct view *view, size_t line, uint64_t va)
{
	struct span text;

	if (!strings_read(view->game->binary, va, &text) || text.size < SHORTEST_STRING ||
	    text.size > LONGEST_STRING)
		return;
	code_notes_open(out, line);
	buffer_char(out, 'c');
	escape_json(out, text);
}

static void write_load(struct buffer *out, const struct view *view, size_t line, uint64_t va)
{
	if (write_slot(out, view, line, va, ""))
		return;
	struct span import = helpers_import_at(view->game, va);

	if (import.size)
		code_notes_open(out, line);
	escape_name(out, import);
}

static void write_address(struct code_notes *notes, struct buffer *out, size_t line, uint64_t va)
{
	const struct view *view = notes->view;
	struct found_function place = { .function = body_of_call(view->game, va) };

	if (write_slot(out, view, line, va, "&"))
		return;
	place.entries = function_index_find(view->game, place.function.key, ROLE_COUNT - 1);
	if (!place.entries.count) {
		write_string(out, view, line, va);
		return;
	}
	code_notes_open(out, line);
	buffer_char(out, '&');
	function_label_write(out, view, &place);
}

static bool write_method_call(struct code_notes *notes, struct buffer *out, size_t line,
                              uint64_t site)
{
	const struct references *references = &notes->references;
	bool is_named = false;

	for (; notes->next_reference < references->found.count; notes->next_reference++) {
		const struct code_reference *call = &references->found.items[notes->next_reference];

		if (call->site > site)
			break;
		if (call->site < site || call->how != REFERS_BY_CALL)
			continue;
		if (is_named)
			buffer_text(out, " or ");
		else
			code_notes_open(out, line);
		reference_write_target(out, notes->view, call->target);
		if (call->target.index == NONE)
			reference_write_sharing(out, notes->view, call);
		is_named = true;
	}
	return is_named;
}

static void write_runtime_call(struct code_notes *notes, struct buffer *out, size_t line)
{
	const struct game *game = notes->view->game;
	const struct scan *scan = &notes->scan;
	uint64_t pointer = scan->events.items[notes->next_event].value;
	struct helper helper = helpers_find(game, pointer, scan->pic_base);
	struct found_function place = { .entries = function_index_find(
						game, body_of_call(game, pointer).key,
						ROLE_COUNT - 1) };
	struct owners owners;

	owners_of_call(game, pointer, scan->pic_base, &owners);
	if (owners.may_be_runtime) {
		code_notes_open(out, line);
		buffer_text(out, "does nothing");
	} else if (place.entries.count) {
		code_notes_open(out, line);
		function_label_write(out, notes->view, &place);
	} else if (helper.name.size) {
		code_notes_open(out, line);
		buffer_text(out, helper.is_exception ? "creates " : "");
		escape_name(out, helper.name);
	}
	/* Only here does a WebAssembly constant show that it is an address. */
	struct range arguments = scan_arguments(scan, notes->next_event);
	const struct scan_event *first = &scan->events.items[arguments.first];

	if (game_is_wasm(game) && arguments.count == 1 && !first->loaded &&
	    !(helper.fills_slot && write_slot(out, notes->view, line, first->value, "&")) &&
	    !binary_uint(game->binary, first->value - 1, 1))
		write_string(out, notes->view, line, first->value);
}

void code_notes_write(struct code_notes *notes, struct buffer *out, size_t line, uint64_t site)
{
	const struct game *game = notes->view->game;
	bool is_native = !game_is_wasm(game);

	for (const struct scan_event *event; (event = peek_event(notes, site));
	     notes->next_event++) {
		if (event->kind == SCAN_LOAD && event->width == game->binary->pointer_size)
			write_load(out, notes->view, line, event->value);
		/* Code that is not position-independent has its addresses as constants. */
		else if (is_native && (event->kind == SCAN_ADDRESS ||
		                       (event->kind == SCAN_CONSTANT && game->binary->base &&
		                        !game->binary->is_dump)))
			write_address(notes, out, line, event->value);
		else if (scan_is_call(event) && !write_method_call(notes, out, line, site))
			write_runtime_call(notes, out, line);
	}
}
