#include "base/escape.h"
#include "base/sort.h"
#include "code/functions/owners.h"
#include "game/functions/symbol_file.h"
#include "text/crash/frames.h"
#include "text/spelling/function_label.h"

/* A stable view leaves the distance out, so that the crashes of two releases can be compared. */
static void write_ending(struct crash_log *log, uint64_t distance, uint64_t count)
{
	struct buffer *out = &log->output->text;

	if (distance != NO_DISTANCE && !log->view->stable) {
		buffer_char(out, '+');
		buffer_hex(out, distance);
	}
	if (count > 1) {
		buffer_text(out, " (1 of ");
		buffer_uint(out, count);
		buffer_char(out, ')');
	}
}

/* How many methods the function serves. A linker can fold a method with the thunks of others. */
static size_t count_sharers(const struct game *game, const struct found_function *place)
{
	struct function_entries entries = place->entries;
	VECTOR(uint64_t) subjects = { 0 };

	if (function_entry_at(entries, entries.count - 1).role <= ROLE_INSTANCE)
		return owners_find(game, place->function.key).count;
	for (size_t i = 0; i < entries.count; i++) {
		uint32_t method = function_entry_method(game, function_entry_at(entries, i));

		(void)vector_push(&subjects, method == NONE ? (uint64_t)NONE + i : method);
	}
	size_t count = sort_numbers(subjects.items, subjects.count, 0)
	                       ? sort_unique(subjects.items, subjects.count)
	                       : 0;

	vector_deinit(&subjects);
	return count;
}

static void write_function(struct crash_log *log, const struct found_function *place,
                           uint64_t distance)
{
	const struct view *view = log->view;
	struct buffer *out = &log->output->text;
	struct function_entry entry = function_entry_at(place->entries, 0);
	struct subject subject = function_label_subject(view, entry, place->is_behind_thunk);

	if (subject.row == NONE && entry.role <= ROLE_INSTANCE)
		return;
	buffer_text(out, " # ");
	if (subject.purpose && strcmp(subject.purpose, "instance") != 0) {
		buffer_text(out, subject.purpose);
		buffer_text(out, subject.row == NONE ? " " : " of ");
	}
	/* Several instantiations can have one body, and then only their definition is certain. */
	if (place->entries.count > 1)
		subject.context = (struct type_context){ 0 };
	if (subject.row == NONE)
		buffer_uint(out, entry.row);
	else
		function_label_write_name(out, view, &subject);
	write_ending(log, distance, count_sharers(view->game, place));
}

static void write_wasm(struct crash_log *log, struct frame frame)
{
	BUFFER_LOCAL(name, 256);
	struct found_function place;

	if (function_lookup_at(log->view->game, frame.index, &place) && place.entries.count) {
		write_function(log, &place, frame.value);
	} else if (symbol_file_write_name(&name, log->view->game, frame.index)) {
		buffer_text(&log->output->text, " # ");
		escape_name(&log->output->text, buffer_since(&name, 0));
		write_ending(log, frame.value, 1);
	} else if (log->view->game->inputs && !symbol_file_chosen(log->view->game) &&
	           inputs_symbol_files(log->view->game->inputs).count) {
		frames_warn(log, "the symbol file is damaged or of another build, so the engine's "
		                 "frames are not named");
	}
}

static void write_native(struct crash_log *log, uint64_t rva, bool is_return)
{
	const struct game *game = log->view->game;
	struct found_function place;

	if (log->doubt[0])
		frames_warn(log, "%s%s", log->doubt,
		            log->force ? "" : "; its frames are not named, unless with --force");
	if (game->binary->cpu == CPU_ARM)
		rva &= ~(uint64_t)1; /* the Thumb bit */
	if ((!log->doubt[0] || log->force) && rva - is_return < NONE &&
	    function_lookup_around(game, (uint32_t)(rva - is_return), &place) &&
	    place.entries.count)
		write_function(log, &place, rva - place.function.key);
}

void frame_write_name(struct crash_log *log, struct frame frame)
{
	switch (frame.kind) {
	case FRAME_RVA:
		write_native(log, frame.value, frame.is_return);
		break;
	case FRAME_ADDRESS:
		if (log->load_address)
			write_native(log, frame.value - log->load_address, frame.is_return);
		else
			frames_warn(log,
			            "some frames have only an address, and the log does not say "
			            "where the game was loaded; give the whole report");
		break;
	case FRAME_IN_IMAGE:
		if (frame.index == log->ips.game_image)
			write_native(log, frame.value, frame.is_return);
		else if (!log->ips.has_images && log->ips.game_image == NONE)
			frames_warn(log, "the report lacks its usedImages; give the whole report");
		break;
	case FRAME_FUNCTION:
		write_wasm(log, frame);
		break;
	case FRAME_METHOD:
		buffer_text(&log->output->text, " # ");
		spell_member(&log->output->text, log->view, MEMBER_METHOD, frame.index, NULL);
		write_ending(log, NO_DISTANCE, frame.value);
		break;
	}
}
