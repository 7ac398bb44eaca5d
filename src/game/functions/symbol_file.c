#include "game/functions/symbol_file.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/quoted.h"
#include "binary/wasm/wasm.h"
#include "game/functions/function_index.h"

enum {
	/* The table of the old JavaScript form starts within this many bytes. */
	HEADING_LIMIT = 256,
	METHODS_COMPARED = 512,
	/* One method in this many may have another's symbol, as linkers fold equal functions. */
	DISAGREEMENT_SHARE = 10,
};

struct symbol_names {
	const struct input_file *file; /* NULL if none fits */
	struct span *names;
};

static struct span skip_any(struct span text, const char *bytes)
{
	while (text.size && text.data[0] && strchr(bytes, text.data[0]))
		text = span_from(text, 1);
	return text;
}

/* Unity 2020 and later write JSON, `{"12": "name"}`. Earlier ones write a script that starts with
 * `debugSymbols = {12:'name'}`. */
bool symbol_file_parse(struct span file, struct span *names, uint32_t count)
{
	size_t variable = span_find(span_first(file, HEADING_LIMIT), span_of("debugSymbols"));
	struct span rest = span_from(file, variable == SIZE_MAX ? 0 : variable);
	size_t brace = span_find_byte(span_first(rest, HEADING_LIMIT), '{');
	uint64_t function;

	if (brace == SIZE_MAX)
		return false;
	for (rest = span_from(rest, brace + 1);;) {
		rest = skip_any(rest, " \t\r\n,\"");
		if (span_starts_with(rest, "}"))
			return true;
		size_t digits = rest.size - skip_any(rest, "0123456789").size;

		if (!span_to_uint(span_first(rest, digits), 10, &function) || function >= count)
			return false;
		rest = span_from(rest, digits);
		rest = skip_any(span_from(rest, span_starts_with(rest, "\"")), " \t\r\n:");
		if (!quoted_take(&rest, &names[function]))
			return false;
	}
}

/* The longest run of letters and digits, which IL2CPP keeps as it is in the method's symbol. */
static struct span plain_part(struct span name)
{
	struct span longest = SPAN_EMPTY;

	for (size_t start = 0, i = 0; i <= name.size; i++) {
		uint8_t c = ascii_lower((uint8_t)span_uint(name, i, 1));

		if (ascii_is_digit(c) || (c >= 'a' && c <= 'z'))
			continue;
		if (i - start > longest.size)
			longest = span_first(span_from(name, start), i - start);
		start = i + 1;
	}
	return longest;
}

/* The file has no build id. That of another build lists another number of functions, or gives the
 * methods' functions other names. */
static bool fits_game(const struct game *game, const struct span *names, uint32_t count)
{
	struct function_entries all = function_index_all(game);
	uint32_t named = 0, compared = 0, disagreeing = 0;

	for (uint32_t i = 0; i < count; i++)
		named += names[i].size != 0;
	if (!named || (named > count / 2 && !names[count - 1].size))
		return false;
	for (size_t i = 0; i < all.count; i += all.count / METHODS_COMPARED + 1) {
		struct function_entry entry = function_entry_at(all, i);
		struct span name = plain_part(member_name(game->metadata, MEMBER_METHOD,
		                                          function_entry_method(game, entry)));

		if (entry.key >= count || !names[entry.key].size || !name.size ||
		    function_index_find(game, entry.key, ROLE_COUNT - 1).count != 1)
			continue;
		compared++;
		disagreeing += span_find(names[entry.key], name) == SIZE_MAX;
	}
	return disagreeing <= compared / DISAGREEMENT_SHARE;
}

static void *create_names(const void *owner)
{
	const struct game *game = owner;
	struct symbol_names *symbols = memory_new(struct symbol_names, 1);

	if (!symbols || !game_is_wasm(game) || !game->inputs)
		return symbols;
	struct input_list files = inputs_symbol_files(game->inputs);
	uint32_t count = wasm_function_count(game->binary);

	for (size_t i = 0; i < files.count && !symbols->file; i++) {
		struct span *names = memory_new(struct span, count);

		if (names && symbol_file_parse(files.files[i].bytes, names, count) &&
		    fits_game(game, names, count))
			*symbols = (struct symbol_names){ &files.files[i], names };
		else
			free(names);
	}
	return symbols;
}

static void destroy_names(void *symbols)
{
	free(((struct symbol_names *)symbols)->names);
	free(symbols);
}

static struct lazy_kind names_kind = { .create = create_names, .destroy = destroy_names };

const struct input_file *symbol_file_chosen(const struct game *game)
{
	const struct symbol_names *symbols = game_index(game, &names_kind);

	return symbols ? symbols->file : NULL;
}

bool symbol_file_write_name(struct buffer *out, const struct game *game, uint32_t function)
{
	const struct symbol_names *symbols = game_index(game, &names_kind);

	if (!symbols || !game_is_wasm(game) || function >= wasm_function_count(game->binary))
		return false;
	struct span name = symbols->file ? symbols->names[function] : SPAN_EMPTY;
	size_t bar = span_find_byte(name, '|');

	if (!name.size) {
		name = wasm_function_debug_name(game->binary, function);
		buffer_span(out, span_first(name, LIMIT_NAME_SIZE));
		return name.size;
	}
	/* Unity 2020 writes a C++ function as `MANGLED|DEMANGLED`. */
	if (span_starts_with(name, "__Z") && bar < name.size - 1)
		name = span_from(name, bar + 1);
	quoted_unescape(out, span_first(name, LIMIT_NAME_SIZE));
	return true;
}
