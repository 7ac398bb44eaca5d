/*
 * The frames of C# stack traces. An exception prints `at Game.Hud+<Fade>d__6.MoveNext ()
 * [0x00000]`, and Debug.Log prints `Game.<Fade>d__6:MoveNext()`, without the outer types. A name is
 * compared word by word, so it does not matter what separates the words.
 */
#include "base/sort.h"
#include "game/types/definition.h"
#include "text/crash/frames.h"
#include "text/crash/words.h"
#include "text/spelling/spell.h"

enum {
	ROW_BITS = 27,
	/* Methods of one name that are compared with a frame. */
	CANDIDATE_LIMIT = 1024,
	NAME_LIMIT = 2 * LIMIT_NAME_SIZE,
};

static const uint64_t row_mask = (1U << ROW_BITS) - 1;

/* Generic arguments, which stand in square brackets, are left out. */
static uint64_t add_words(uint64_t key, struct span name)
{
	unsigned depth = 0;

	for (size_t start = 0, i = 0; i <= name.size; i++) {
		uint8_t c = i < name.size ? name.data[i] : '.';

		if (c != '.' && c != '+' && c != '/' && c != ':' && c != '[' && c != ']')
			continue;
		if (!depth && i > start)
			key = hash_combine(
				key, hash_bytes(span_first(span_from(name, start), i - start)));
		depth += (c == '[') - (c == ']' && depth);
		start = i + 1;
	}
	return key;
}

struct type_keys {
	uint64_t full;
	uint64_t innermost; /* without the outer types */
};

static struct type_keys keys_of_type(const struct game *game, uint32_t type)
{
	struct nesting nesting;

	definition_nesting(game, type, &nesting);
	uint64_t namespace =
		add_words(0, metadata_text(game->metadata, COL_TYPE_NAMESPACE, nesting.chain[0]));
	struct type_keys keys = { namespace, add_words(namespace, member_name(game->metadata,
		                                                              MEMBER_TYPE, type)) };

	for (unsigned i = 0; i < nesting.depth; i++)
		keys.full = add_words(keys.full,
		                      member_name(game->metadata, MEMBER_TYPE, nesting.chain[i]));
	return keys;
}

struct method_names {
	size_t count;
	uint64_t entries[]; /* the high bits of a key above a method's row, sorted */
};

static void *create_names(const void *owner)
{
	const struct game *game = owner;
	const struct metadata *metadata = game->metadata;
	struct method_names *names = memory_zeroed(
		2 * (size_t)metadata_count(metadata, SECTION_METHODS) + 1, sizeof(uint64_t));

	for (uint32_t type = 0; names && type < metadata_count(metadata, SECTION_TYPES); type++) {
		struct type_keys keys = keys_of_type(game, type);

		for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, type); i++) {
			uint32_t method = member_at(metadata, MEMBER_METHOD, type, i);
			struct span name = member_name(metadata, MEMBER_METHOD, method);

			if (method > row_mask)
				continue;
			names->entries[names->count++] =
				(add_words(keys.full, name) & ~row_mask) | method;
			if (keys.innermost != keys.full)
				names->entries[names->count++] =
					(add_words(keys.innermost, name) & ~row_mask) | method;
		}
	}
	if (names)
		sort_numbers(names->entries, names->count, 0); /* a failure is counted */
	return names;
}

/* `text` is such as `System.Int32[]& values`, `Int32` or `List`1[T] list`. */
static bool is_same_type(const struct game *game, struct span text, struct type type)
{
	bool is_byref = span_find_byte(text, '&') != SIZE_MAX ||
	                span_find(text, span_of(" ByRef")) != SIZE_MAX;
	struct span name = words_take_word(&text);

	if (type.code == TYPE_UNKNOWN)
		return true;
	if (is_byref != type.byref)
		return false;
	name = span_first(name, span_find_byte(name, '&'));
	for (; type_has_element(type); type = type_element(game, type)) {
		bool is_pointer = type.code == TYPE_POINTER;
		size_t suffix = span_find_last_byte(name, is_pointer ? '*' : '[');

		if (suffix == SIZE_MAX || !span_ends_with(name, is_pointer ? "*" : "]"))
			return false;
		name = span_first(name, suffix);
	}
	if (type_is_parameter(type))
		return true;
	if (span_ends_with(name, "[]") || span_ends_with(name, "*"))
		return false;
	name = span_first(name, span_find_byte(name, '['));
	for (const char *separator = ".+/"; *separator; separator++)
		name = span_from(name, span_find_last_byte(name, (uint8_t)*separator) + 1);
	const char *keyword = spell_keyword(type.code);

	return (keyword && span_is(name, keyword)) ||
	       span_equal(name,
	                  member_name(game->metadata, MEMBER_TYPE, type_definition(game, type)));
}

static struct span take_parameter(struct span *list)
{
	size_t size = 0;

	for (unsigned depth = 0; size < list->size && (depth || list->data[size] != ','); size++)
		depth += (list->data[size] == '[') - (list->data[size] == ']' && depth);
	struct span parameter = span_first(*list, size);

	*list = span_from(*list, size + 1);
	return parameter;
}

static bool has_parameters(const struct game *game, uint32_t method, struct span list)
{
	struct parameters parameters = parameters_of(game->metadata, method);

	words_take_spaces(&list);
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));

		if (!list.size || !is_same_type(game, take_parameter(&list), type))
			return false;
	}
	return !list.size;
}

struct managed_frame {
	struct span name;
	struct span parameters;
	bool has_parameters;
	/* Crash services put a file's name in the parentheses, but the runtime never does. */
	bool is_from_runtime;
};

static bool is_named(const struct game *game, uint32_t method, struct span name, uint64_t key)
{
	struct type_keys keys =
		keys_of_type(game, member_owner(game->metadata, MEMBER_METHOD, method));
	struct span own = member_name(game->metadata, MEMBER_METHOD, method);

	return add_words(keys.full, own) == key ||
	       (span_find_byte(name, ':') != SIZE_MAX && add_words(keys.innermost, own) == key);
}

static void count_method(struct frame *frame, uint32_t method)
{
	if (!frame->value++)
		frame->index = method;
}

static void look_up(struct crash_log *log, struct managed_frame frame)
{
	static struct lazy_kind kind = { .create = create_names, .destroy = free };
	const struct game *game = log->view->game;
	struct frame named = { .kind = FRAME_METHOD }, fitting = named;

	if (frame.name.size > NAME_LIMIT || frame.parameters.size > NAME_LIMIT ||
	    (span_find_byte(frame.name, '.') == SIZE_MAX &&
	     span_find_byte(frame.name, ':') == SIZE_MAX))
		return;
	const struct method_names *names = game_index(game, &kind);
	uint64_t key = add_words(0, frame.name);
	size_t first = names ? sort_lower_bound(names->entries, names->count, key & ~row_mask) : 0;

	for (size_t at = first; names && at < MINIMUM(names->count, first + CANDIDATE_LIMIT) &&
	                        (names->entries[at] ^ key) <= row_mask;
	     at++) {
		uint32_t method = (uint32_t)(names->entries[at] & row_mask);

		if (!is_named(game, method, frame.name, key))
			continue;
		count_method(&named, method);
		if (frame.has_parameters && has_parameters(game, method, frame.parameters))
			count_method(&fitting, method);
	}
	if (fitting.value)
		frames_add(log, fitting);
	else if (named.value && !frame.is_from_runtime)
		frames_add(log, named);
}

/* The name that ends `text`. Only its generic arguments can hold spaces. */
static struct span name_at_end(struct span text)
{
	size_t end = text.size, start;
	unsigned depth = 0;

	while (end && (text.data[end - 1] == ' ' || text.data[end - 1] == '\t'))
		end--;
	if (span_ends_with(span_first(text, end), "\xc2\xa0"))
		end -= 2;
	for (start = end; start; start--) {
		uint8_t c = text.data[start - 1];

		if (!depth && (c <= ' ' || c == '"' || c == '[' ||
		               span_ends_with(span_first(text, start), "\xc2\xa0") ||
		               span_ends_with(span_first(text, start), "\xef\xbb\xbf")))
			break;
		depth += (c == ']') - (c == '[');
	}
	return span_first(span_from(text, start), end - start);
}

/* Whether what follows the parentheses is the end of a frame, and not more of a sentence. */
static bool ends_frame(struct span rest)
{
	words_take_spaces(&rest);
	return !rest.size || span_starts_with(rest, "[0x") || span_starts_with(rest, "<0x") ||
	       span_starts_with(rest, "(at ") || span_starts_with(rest, "in ");
}

/* Without parentheses a name must stand alone, follow `at`, or be of a type that a compiler made.
 */
static void read_bare_name(struct crash_log *log, struct span line)
{
	struct span name = name_at_end(line);

	if (!name.size)
		return;
	struct span before = name_at_end(span_first(line, (size_t)(name.data - line.data)));

	if (!before.size || span_is(before, "at") || span_find(name, span_of("+<")) != SIZE_MAX)
		look_up(log, (struct managed_frame){ .name = name });
}

void frames_read_managed(struct crash_log *log, struct span line)
{
	for (size_t open; (open = span_find_byte(line, '(')) != SIZE_MAX;) {
		struct managed_frame frame = { name_at_end(span_first(line, open)),
			                       .has_parameters = true };
		struct span inside = span_from(line, open + 1);
		size_t close = span_find_byte(inside, ')');

		if (close == SIZE_MAX)
			return;
		frame.parameters = span_first(inside, close);
		line = span_from(inside, close + 1);
		words_take_spaces(&line);
		frame.is_from_runtime = span_starts_with(line, "[0x");
		if (ends_frame(line))
			look_up(log, frame);
	}
	read_bare_name(log, line);
}
