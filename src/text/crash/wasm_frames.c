/* The frames that browsers print of WebAssembly. */
#include "binary/wasm/wasm.h"
#include "text/crash/frames.h"
#include "text/crash/words.h"

static void add_function(struct crash_log *log, uint32_t function, uint64_t distance)
{
	frames_add(log,
	           (struct frame){ .kind = FRAME_FUNCTION, .index = function, .value = distance });
}

/*
 * After the function's index, `:0x4567` is an offset in the module, and old Chrome's `:45` one in
 * the function. Safari has neither. A module has no build id, but an offset outside its function
 * shows that the frame is not from this one.
 */
static void read_place(struct crash_log *log, uint64_t function, struct span *text)
{
	const struct binary *binary = log->view->game->binary;
	uint64_t distance = NO_DISTANCE;
	struct wasm_body body;

	if (function >= NONE || wasm_function_is_import(binary, (uint32_t)function))
		return;
	bool fits = wasm_function_body(binary, (uint32_t)function, &body);

	if (fits && words_take(text, ":")) {
		if (words_take_address(text, &distance))
			fits = (distance -= body.offset) < body.bytes.size;
		else if (words_take_number(text, 10, &distance))
			fits = distance < body.bytes.size;
	}
	if (!fits)
		frames_warn(log,
		            "a frame's offset is not in its function, so it is from another "
		            "build or another module%s",
		            log->force ? "" : "; such frames are not named, unless with --force");
	if (fits || log->force)
		add_function(log, (uint32_t)function, fits ? distance : NO_DISTANCE);
}

/* The developer tools show `$func123 @ Build.wasm:0x4567`, or only `Build.wasm:0x4567`. */
static void read_short_frames(struct crash_log *log, struct span line)
{
	const struct binary *binary = log->view->game->binary;
	struct span rest = line;
	struct wasm_body body;
	uint64_t number;
	uint32_t function;

	if (words_take_through(&rest, "$func") && words_take_number(&rest, 10, &number)) {
		rest = span_from(rest, span_find(rest, span_of(":0x")));
		read_place(log, number, &rest);
		return;
	}
	for (struct span word; (word = words_take_word(&line)).size;) {
		word = span_from(word, span_starts_with(word, "("));
		word = span_from(word, span_find_last_byte(word, '/') + 1);
		if (game_module_match(log, word) && words_take_through(&word, ".wasm") &&
		    words_take_through(&word, ":") && words_take_address(&word, &number) &&
		    wasm_function_at(binary, number, &function) &&
		    wasm_function_body(binary, function, &body))
			add_function(log, function, number - body.offset);
	}
}

/* `at NAME (URL:wasm-function[123]:0x4567)` in Chrome, `NAME@URL:wasm-function[123]:0x4567` in
 * Firefox, and `<?>.wasm-function[123]@[wasm code]` in Safari. */
void frames_read_wasm(struct crash_log *log, struct span line)
{
	struct span rest = line;
	uint64_t function, last = UINT64_MAX;

	while (words_take_through(&rest, "wasm-function[")) {
		if (!words_take_number(&rest, 10, &function) || !words_take(&rest, "]"))
			continue;
		/* Old Chrome names the function, and then again with its offset. */
		bool is_repeat = function == last && log->frames.count &&
		                 log->frames.items[log->frames.count - 1].index == function &&
		                 log->frames.items[log->frames.count - 1].value == NO_DISTANCE;

		log->frames.count -= is_repeat;
		read_place(log, function, &rest);
		last = function;
	}
	if (last == UINT64_MAX)
		read_short_frames(log, line);
}
