/* Tells whether a log speaks of the game's binary, and of this very build of it. */
#include "input/arch.h"
#include "text/crash/frames.h"
#include "text/crash/words.h"

#include <stdio.h>

enum {
	/* Some reports shorten an id. Fewer hex digits than this say nothing. */
	SHORTEST_ID = 8,
	LONGEST_ID = 128,
	/* Windows rounds a module's size up to this. */
	PAGE_SIZE = 4096,
};

static size_t match_name(struct span text, struct span name)
{
	struct span stem = span_first(name, span_find_byte(name, '.'));

	if (!stem.size || !span_equal_ignoring_case(span_first(text, stem.size), stem))
		return 0;
	size_t size =
		span_equal_ignoring_case(span_first(text, name.size), name) ? name.size : stem.size;

	return words_is_name_byte((uint8_t)span_uint(text, size, 1)) ? 0 : size;
}

size_t game_module_match(const struct crash_log *log, struct span text)
{
	/* The user's copy may have been renamed. */
	static const struct {
		enum binary_format format;
		const char *name;
	} usual[] = {
		{ BINARY_ELF, "libil2cpp.so" },         { BINARY_ELF, "GameAssembly.so" },
		{ BINARY_PE, "GameAssembly.dll" },      { BINARY_MACHO, "UnityFramework" },
		{ BINARY_MACHO, "GameAssembly.dylib" },
	};
	const struct game *game = log->view->game;

	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (usual[i].format == game->binary->format &&
		    match_name(text, span_of(usual[i].name)))
			return match_name(text, span_of(usual[i].name));
	return match_name(text, log->binary_name);
}

bool game_module_is_path(const struct crash_log *log, struct span path)
{
	size_t start = path.size;

	while (start && !strchr("/\\!+", path.data[start - 1]))
		start--;
	return start < path.size &&
	       game_module_match(log, span_from(path, start)) == path.size - start;
}

struct hex_id {
	char digits[LONGEST_ID + 1];
	size_t size;
};

static struct hex_id read_id(struct span text)
{
	struct hex_id id = { 0 };

	for (size_t i = 0; i < text.size && id.size < LONGEST_ID; i++) {
		if (words_is_hex_digit(text.data[i]))
			id.digits[id.size++] = (char)ascii_lower(text.data[i]);
		else if (text.data[i] != '-')
			break;
	}
	return id;
}

static struct hex_id own_id(const struct crash_log *log)
{
	struct span bytes = span_first(log->view->game->binary->build_id, LONGEST_ID / 2);
	struct hex_id id = { 0 };

	for (; id.size < 2 * bytes.size; id.size += 2)
		snprintf(id.digits + id.size, 3, "%02x", bytes.data[id.size / 2]);
	return id;
}

bool game_module_has_id(const struct crash_log *log, struct span id)
{
	struct hex_id logged = read_id(id), own = own_id(log);
	size_t size = MINIMUM(logged.size, own.size);

	return size >= SHORTEST_ID && memcmp(logged.digits, own.digits, size) == 0;
}

void game_module_compare_id(struct crash_log *log, struct span id)
{
	struct hex_id logged = read_id(id), own = own_id(log);
	size_t size = MINIMUM(logged.size, own.size);
	bool is_same = memcmp(logged.digits, own.digits, size) == 0;

	if (!size || (is_same && size < SHORTEST_ID))
		return;
	log->doubt[0] = '\0';
	if (!is_same)
		snprintf(log->doubt, sizeof(log->doubt),
		         "the log's build id is %.64s, but the game's is %.64s", logged.digits,
		         own.digits);
}

bool game_module_compare_arch(struct crash_log *log, struct span name)
{
	const char *own = binary_cpu_name(log->view->game->binary);
	enum input_arch logged = arch_parse(name);

	if (logged == INPUT_ARCH_UNKNOWN)
		return false;
	log->doubt[0] = '\0';
	if (logged != arch_parse(span_of(own)))
		snprintf(log->doubt, sizeof(log->doubt),
		         "the log is from %s, but the game's binary is for %s (try -o arch=%s)",
		         arch_label(logged), own, arch_label(logged));
	return true;
}

uint64_t game_module_size(const struct crash_log *log)
{
	const struct binary *binary = log->view->game->binary;

	if (!binary->segment_count)
		return 0;
	const struct segment *last = &binary->segments[binary->segment_count - 1];

	return last->va + last->size - binary->base;
}

void game_module_compare_size(struct crash_log *log, uint64_t size)
{
	uint64_t own = game_module_size(log);

	log->doubt[0] = '\0';
	if (size < own || size - own >= PAGE_SIZE)
		snprintf(log->doubt, sizeof(log->doubt),
		         "the log's module has %llu bytes, but the game's has %llu",
		         (unsigned long long)size, (unsigned long long)own);
}
