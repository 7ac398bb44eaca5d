/* The frames that Android, Apple's systems, Windows and crash services print of native code. */
#include "input/path.h"
#include "text/crash/frames.h"
#include "text/crash/words.h"

enum {
	/* How far before a module's name its frame number or address can start. */
	LOOK_BACK = 64
};

static void add_rva(struct crash_log *log, uint64_t rva, bool is_return)
{
	frames_add(log, (struct frame){ .kind = FRAME_RVA, .value = rva, .is_return = is_return });
}

/* Skips remarks such as `(libil2cpp.so not found)`, which Unity puts before the path. */
static void skip_parentheses(struct span *text)
{
	for (words_take_spaces(text); span_starts_with(*text, "("); words_take_spaces(text)) {
		size_t size = 0;

		for (unsigned depth = 0; size < text->size && (depth || !size); size++)
			depth += (text->data[size] == '(') - (text->data[size] == ')');
		*text = span_from(*text, size);
	}
}

/* `arm64` of `.../lib/arm64/libil2cpp.so`, and `arm64_v8a` of `split_config.arm64_v8a.apk!...`. */
static struct span arch_in_path(struct span path)
{
	if (words_take_through(&path, "config."))
		return span_first(path, span_find_byte(path, '.'));
	return path_base(path_parent(path));
}

/* What follows the pc: `PATH (SYMBOL+12) (BuildId: ID)`. A library that is loaded straight from an
 * APK may be known only by its id. */
static void read_android_frame(struct crash_log *log, uint64_t pc, struct span rest)
{
	skip_parentheses(&rest);
	struct span path = words_take_word(&rest);
	struct span id =
		words_take_through(&rest, "BuildId:") ? words_take_word(&rest) : SPAN_EMPTY;

	if (!game_module_is_path(log, path) && !game_module_has_id(log, id))
		return;
	/* Another CPU explains another id, and has a remedy. */
	bool is_other_cpu = game_module_compare_arch(log, arch_in_path(path)) && log->doubt[0];

	if (!is_other_cpu || game_module_has_id(log, id))
		game_module_compare_id(log, id);
	/* The unwinder has already moved each pc back into its call. */
	add_rva(log, pc, false);
}

/* Takes all through the next `pc HEX`. `ret_before` is what came before it. */
static bool take_pc(struct span *text, struct span *ret_before, uint64_t *ret)
{
	struct span start = *text;

	for (struct span word; (word = words_take_word(text)).size;) {
		if (span_is(word, "pc") && words_take_spaces(text) &&
		    words_take_number(text, 16, ret)) {
			*ret_before = span_first(start, (size_t)(word.data - start.data));
			return true;
		}
	}
	*ret_before = start;
	return false;
}

/* `#01 pc 00000000001a2b4c PATH`. A report that was put into one line has several. */
static bool read_android_frames(struct crash_log *log, struct span line)
{
	size_t count = log->frames.count;
	struct span between;
	uint64_t pc, next = 0;

	for (bool more = take_pc(&line, &between, &pc); more; pc = next) {
		more = take_pc(&line, &between, &next);
		read_android_frame(log, pc, between);
	}
	return log->frames.count > count;
}

/* `0x104f9c000 - 0x107cfbfff UnityFramework arm64 <UUID> PATH` */
static bool read_apple_image(struct crash_log *log, struct span line)
{
	uint64_t start, end;

	line = span_from(line, span_find(line, span_of("0x")));
	if (!words_take_address(&line, &start) || !words_take_spaces(&line) ||
	    !words_take(&line, "-") || !words_take_spaces(&line) ||
	    !words_take_address(&line, &end))
		return false;
	struct span name = words_take_word(&line);
	struct span id = words_take_through(&line, "<") ? words_take_word(&line) : SPAN_EMPTY;

	if (game_module_is_path(log, name) || game_module_is_path(log, line) ||
	    game_module_has_id(log, id)) {
		log->load_address = start;
		game_module_compare_id(log, id);
		log->awaited = AWAIT_NOTHING;
	}
	return true;
}

/* The last word of `text`, which must end in a space. */
static struct span word_before(struct span text)
{
	struct span last = SPAN_EMPTY;
	struct span rest = span_from(text, text.size - MINIMUM(text.size, LOOK_BACK));

	for (struct span word; (word = words_take_word(&rest)).size;)
		last = rest.size ? word : SPAN_EMPTY;
	return last;
}

/* `libil2cpp.so+0x1a2b`, `libil2cpp.so!0x1a2b`, `GameAssembly.so(+0x1a2b)`, `GameAssembly.dll+1A2B`
 * and Java's `libil2cpp.0x1a2b(Native Method)`. Apple's `UnityFramework + 6699` is decimal. */
static bool take_offset(struct span *after, uint64_t *ret)
{
	struct span text = *after;
	bool found;

	if (words_take(&text, "."))
		found = words_take_number(&text, 16, ret) &&
		        (span_starts_with(text, "(") || span_starts_with(text, " ("));
	else if (words_take(&text, "!"))
		found = words_take_address(&text, ret);
	else if (words_take(&text, "+") || words_take(&text, "(+"))
		found = words_take_number(&text, 16, ret);
	else
		found = words_take_spaces(&text) && words_take(&text, "+") &&
		        words_take_spaces(&text) &&
		        (words_take_address(&text, ret) || words_take_number(&text, 10, ret));
	if (found)
		*after = text;
	return found;
}

/* What follows the address in `0x104f9d000 0x104f9c000 + 4096` and `... UnityFramework + 4096`. */
static bool take_apple_offset(const struct crash_log *log, struct span *after, uint64_t *ret)
{
	uint64_t base;

	words_take_spaces(after);
	if (!words_take_address(after, &base)) {
		size_t size = game_module_match(log, *after);

		if (!size)
			return false;
		*after = span_from(*after, size);
	}
	return take_offset(after, ret);
}

/* `3  UnityFramework  0xADDRESS ...`. Crashlytics writes an RVA there, without padding. */
static bool read_numbered_frame(struct crash_log *log, struct span before, struct span *after)
{
	struct frame frame = { .kind = FRAME_RVA };
	struct span text = *after;
	uint64_t number, address;

	if (!span_to_uint(word_before(before), 10, &number) || !words_take_spaces(&text))
		return false;
	bool is_padded = span_starts_with(text, "0x0");

	if (!words_take_address(&text, &address))
		return false;
	if (!take_apple_offset(log, &text, &frame.value)) {
		frame.value = address;
		if (is_padded || address >= game_module_size(log))
			frame.kind = FRAME_ADDRESS;
	}
	if (log->view->game->binary->format == BINARY_MACHO) {
		frame.is_return = number > 0;
		log->awaited = MAXIMUM(log->awaited, AWAIT_BINARY_IMAGES);
	}
	frames_add(log, frame);
	*after = SPAN_EMPTY;
	return true;
}

/* The module list's `GameAssembly.dll (00007FFC34620000), size: 544768`, and the frames after it,
 * `0x00007FFC34621A2B (GameAssembly) ...`. */
static void read_windows_line(struct crash_log *log, struct span before, struct span after)
{
	struct span word = word_before(span_first(before, before.size - 1));
	uint64_t address, size;

	if (span_ends_with(before, "(") && span_starts_with(after, ")") &&
	    words_take_address(&word, &address)) {
		frames_add(log, (struct frame){ .kind = FRAME_ADDRESS, .value = address });
	} else if (words_take_spaces(&after) && words_take(&after, "(") &&
	           words_take_number(&after, 16, &address) && words_take(&after, "),") &&
	           span_is(words_take_word(&after), "size:") && words_take_spaces(&after) &&
	           words_take_number(&after, 10, &size)) {
		log->load_address = address;
		game_module_compare_size(log, size);
	}
}

/* The forms that are known by what stands around the module's name. */
static void read_mentions(struct crash_log *log, struct span line)
{
	for (size_t at = 0; at < line.size; at++) {
		size_t size = at && words_is_name_byte(line.data[at - 1])
		                      ? 0
		                      : game_module_match(log, span_from(line, at));
		struct span before = span_first(line, at), after = span_from(line, at + size);
		uint64_t rva;

		if (!size)
			continue;
		if (take_offset(&after, &rva))
			add_rva(log, rva, false);
		else if (!read_numbered_frame(log, before, &after) &&
		         log->view->game->binary->format == BINARY_PE)
			read_windows_line(log, before, after);
		at = line.size - after.size - 1;
	}
}

static void read_heading(struct crash_log *log, struct span line)
{
	if (span_find(line, span_of("*** *** ***")) != SIZE_MAX ||
	    span_find(line, span_of("Incident Identifier:")) != SIZE_MAX)
		frames_begin_report(log);
	if (words_take_through(&line, "ABI: '"))
		game_module_compare_arch(log, span_first(line, span_find_byte(line, '\'')));
}

void frames_read_native(struct crash_log *log, struct span line)
{
	enum binary_format format = log->view->game->binary->format;

	read_heading(log, line);
	if (!(format == BINARY_ELF && read_android_frames(log, line)) &&
	    !(format == BINARY_MACHO && read_apple_image(log, line)))
		read_mentions(log, line);
}
