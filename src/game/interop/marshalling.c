#include "game/interop/marshalling.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/memory.h"
#include "game/types/definition.h"

enum {
	/* A real delegate has four methods. Larger types are not searched for Invoke, because any
	 * number of rows may name one type. */
	DELEGATE_METHOD_LIMIT = 16
};

/* Rows by the definition or the field that they are about. */
struct marshalling_index {
	struct map interop;
	struct map winrt_names;
	struct map field_sizes;
};

static void add_row(struct map *map, uint32_t key, uint32_t row)
{
	uint32_t *slot = key == NONE ? NULL : map_slot(map, key);

	if (slot && *slot == MAP_ABSENT)
		*slot = row;
}

/* The type's definition, but NONE for a generic instance: its row does not describe the
 * definition. */
static uint32_t plain_definition(const struct game *game, struct type type)
{
	return type.code == TYPE_GENERIC || type.inferred ? NONE : type_definition(game, type);
}

static void *create_index(const void *owner)
{
	const struct game *game = owner;
	const struct metadata *metadata = game->metadata;
	struct marshalling_index *index = memory_new(struct marshalling_index, 1);

	if (!index)
		return NULL;
	for (uint32_t row = 0; row < game_array(game, ARRAY_INTEROP)->count; row++) {
		uint64_t type_va =
			game_array_word(game, ARRAY_INTEROP, row, MARSHALLING_PART_COUNT);
		add_row(&index->interop, plain_definition(game, type_at_va(game, type_va)), row);
	}
	for (uint32_t row = 0; row < metadata_count(metadata, SECTION_WINRT_NAMES); row++)
		add_row(&index->winrt_names,
		        plain_definition(game, type_in_cell(game, COL_WINRT_TYPE, row)), row);
	for (uint32_t row = 0; row < metadata_count(metadata, SECTION_MARSHALED_SIZES); row++)
		add_row(&index->field_sizes, metadata_cell(metadata, COL_MARSHALED_FIELD, row),
		        row);
	return index;
}

static void destroy_index(void *item)
{
	struct marshalling_index *index = item;

	map_deinit(&index->interop);
	map_deinit(&index->winrt_names);
	map_deinit(&index->field_sizes);
	free(index);
}

static const struct marshalling_index *index_of(const struct game *game)
{
	static struct lazy_kind kind = { .create = create_index, .destroy = destroy_index };
	static const struct marshalling_index none;
	const struct marshalling_index *index = game_index(game, &kind);

	return index ? index : &none;
}

/* Up to version 22 a type's row has an index into each of several arrays. */
static struct marshalling read_indexed(const struct game *game, uint32_t definition)
{
	static const struct {
		enum column column;
		enum array_name array;
		unsigned word;
	} places[MARSHALLING_PART_COUNT] = {
		{ COL_TYPE_DELEGATE_WRAPPER, ARRAY_DELEGATE_WRAPPERS, 0 },
		{ COL_TYPE_MARSHALING, ARRAY_MARSHALING_FUNCTIONS, 0 },
		{ COL_TYPE_MARSHALING, ARRAY_MARSHALING_FUNCTIONS, 1 },
		{ COL_TYPE_MARSHALING, ARRAY_MARSHALING_FUNCTIONS, 2 },
		{ COL_TYPE_CCW, ARRAY_CCW_FUNCTIONS, 0 },
		{ COL_TYPE_GUID, ARRAY_GUIDS, 0 },
	};
	struct marshalling found;

	for (unsigned part = 0; part < MARSHALLING_PART_COUNT; part++) {
		uint32_t row = metadata_cell(game->metadata, places[part].column, definition);
		found.pointers[part] =
			game_array_word(game, places[part].array, row, places[part].word);
		found.has[part] = game->binary ? found.pointers[part] != 0 : row != NONE;
	}
	return found;
}

struct marshalling marshalling_of(const struct game *game, uint32_t definition)
{
	struct marshalling found = { 0 };

	if (metadata_has(game->metadata, COL_TYPE_MARSHALING))
		return read_indexed(game, definition);
	uint32_t row = map_get(&index_of(game)->interop, definition);
	for (unsigned part = 0; row != NONE && part < MARSHALLING_PART_COUNT; part++) {
		found.pointers[part] = game_array_word(game, ARRAY_INTEROP, row, part);
		found.has[part] = found.pointers[part] != 0;
	}
	return found;
}

uint32_t marshalling_word_definition(const struct game *game, uint32_t word)
{
	uint64_t type = game_array_word(game, ARRAY_INTEROP, word / INTEROP_ROW_WORDS,
	                                MARSHALLING_PART_COUNT);

	return type_definition(game, type_at_va(game, type));
}

struct function marshalling_word_function(const struct game *game, uint32_t word)
{
	static const char *const signatures[MARSHALLING_GUID] = {
		[MARSHALLING_TO_NATIVE] = "vii",
		[MARSHALLING_FROM_NATIVE] = "vii",
		[MARSHALLING_CLEANUP] = "vi",
		[MARSHALLING_COM_WRAPPER] = "ii",
	};
	unsigned part = word % INTEROP_ROW_WORDS;

	if (part >= MARSHALLING_GUID)
		return (struct function){ .key = NONE };
	uint64_t pointer = game_array_word(game, ARRAY_INTEROP, word / INTEROP_ROW_WORDS, part);

	if (signatures[part] || !function_needs_signature(game, pointer))
		return function_of_pointer(game, pointer, signatures[part]);
	uint32_t delegate = marshalling_word_definition(game, word);
	bool is_small =
		member_count(game->metadata, MEMBER_METHOD, delegate) <= DELEGATE_METHOD_LIMIT;

	return function_like_method(
		game, pointer, is_small ? definition_find_method(game, delegate, "Invoke") : NONE);
}

/* The table lists every bool and object field, so only instance fields of types with a fixed layout
 * count. No others can be marshalled. */
uint32_t marshalling_field_size(const struct game *game, uint32_t field)
{
	const struct metadata *metadata = game->metadata;
	uint32_t row = map_get(&index_of(game)->field_sizes, field);
	uint32_t size = metadata_cell(metadata, COL_MARSHALED_SIZE, row);

	if (!size || size == NONE || type_in_cell(game, COL_FIELD_TYPE, field).flags & FIELD_STATIC)
		return NONE;
	uint32_t owner_flags = metadata_cell(metadata, COL_TYPE_FLAGS,
	                                     member_owner(metadata, MEMBER_FIELD, field));
	return owner_flags & (TYPE_FLAG_SEQUENTIAL | TYPE_FLAG_EXPLICIT) ? size : NONE;
}

uint32_t marshalling_winrt_row(const struct game *game, uint32_t definition)
{
	return map_get(&index_of(game)->winrt_names, definition);
}

bool marshalling_winrt_name(const struct metadata *metadata, uint32_t row, struct span *ret)
{
	bool has_own_heap = metadata->tables[SECTION_WINRT_STRINGS].present;
	struct span heap =
		metadata->tables[has_own_heap ? SECTION_WINRT_STRINGS : SECTION_STRINGS].bytes;

	return span_cstring(span_from(heap, metadata_cell(metadata, COL_WINRT_NAME, row)),
	                    LIMIT_NAME_SIZE + 1, ret);
}
