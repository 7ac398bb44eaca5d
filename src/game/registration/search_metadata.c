/* Finds MetadataRegistration by its two counts of type definitions. */
#include "game/registration/search.h"

#include "game/registration/structure.h"
#include "game/types/type.h"

enum {
	FLAT_SIZES_ROW = 16,
	SAMPLE_ROWS = 8,
};

static uint64_t offset_of(const struct game *game, enum array_name array)
{
	return structure_offset(&metadata_registration_layout, game->version, game->binary, array);
}

static uint64_t stored_count(const struct game *game, uint64_t va, enum array_name array)
{
	return binary_uint(game->binary, va + offset_of(game, array), 4);
}

/* Whether the table of sizes holds pointers or the sizes themselves. Sizes are often 0, and the
 * pointers are never NULL. */
static bool sizes_are_pointers(const struct game *game, uint64_t va)
{
	const struct binary *binary = game->binary;
	uint64_t sizes =
		binary_word(binary, va + offset_of(game, ARRAY_TYPE_SIZES) + binary->pointer_size);
	uint32_t count = MINIMUM(metadata_count(game->metadata, SECTION_TYPES), SAMPLE_ROWS);

	for (uint64_t i = 0; i < count; i++) {
		uint64_t pointer = binary_word(binary, sizes + i * binary->pointer_size);
		if (!pointer || !binary_is_mapped(binary, pointer, FLAT_SIZES_ROW))
			return false;
	}
	return true;
}

/* Whether offsets are stored by field and not by type. Version 21 has both forms. The count tells
 * them apart, unless there are as many fields as types. */
static bool has_flat_offsets(const struct game *game, uint64_t va)
{
	uint64_t count = stored_count(game, va, ARRAY_FIELD_OFFSETS);

	return game->version <= V(21) && count == metadata_count(game->metadata, SECTION_FIELDS) &&
	       (game->version < V(21) || count != metadata_count(game->metadata, SECTION_TYPES) ||
	        !sizes_are_pointers(game, va));
}

static bool counts_agree(const struct game *game, uint64_t va)
{
	uint32_t definitions = metadata_count(game->metadata, SECTION_TYPES);

	return stored_count(game, va, ARRAY_TYPE_SIZES) == definitions &&
	       (stored_count(game, va, ARRAY_FIELD_OFFSETS) == definitions ||
	        has_flat_offsets(game, va));
}

bool search_read_metadata_registration(struct game *game)
{
	struct registration *registration = &game->registration;
	struct member_layout members[ARRAY_NAME_COUNT];
	struct structure_layout layout = { members, metadata_registration_layout.count };

	registration->flat_offsets = has_flat_offsets(game, registration->metadata_va);
	for (size_t i = 0; i < layout.count; i++) {
		struct member_layout *member = &members[i];
		*member = metadata_registration_layout.members[i];
		if (registration->flat_offsets &&
		    (member->array == ARRAY_FIELD_OFFSETS || member->array == ARRAY_TYPE_SIZES)) {
			member->row_words = 0;
			member->row_bytes = member->array == ARRAY_TYPE_SIZES ? FLAT_SIZES_ROW : 4;
		}
	}
	return structure_read(&layout, game->version, game->binary, registration->metadata_va,
	                      registration->arrays);
}

static uint64_t byval_va(const struct game *game, uint32_t definition)
{
	return array_at(game_array(game, ARRAY_TYPES),
	                metadata_cell(game->metadata, COL_TYPE_BYVAL, definition));
}

/* Finds where the metadata was loaded in a memory dump. The first definition's type holds the index
 * 0 on disk, and the address of its row in a running game. */
static void find_loaded_metadata(struct game *game)
{
	const struct metadata *metadata = game->metadata;
	uint64_t first_row = binary_word(game->binary, byval_va(game, 0));
	uint64_t offset =
		(uint64_t)(metadata->tables[SECTION_TYPES].bytes.data - metadata->file.data);

	game->registration.loaded_metadata_va =
		game->version >= V(27) && first_row > offset ? first_row - offset : 0;
}

/* A few damaged rows are allowed; the files of two builds disagree almost everywhere. */
static bool types_lead_to_definitions(const struct game *game)
{
	uint32_t count = metadata_count(game->metadata, SECTION_TYPES);
	uint32_t allowed = MINIMUM(2 + count / 256, count / 2);

	for (uint32_t definition = 0; definition < count; definition++) {
		struct type type = type_at_va(game, byval_va(game, definition));
		if ((type.code == TYPE_UNKNOWN || type.data != definition) && !allowed--)
			return false;
	}
	return true;
}

static bool try_address(struct game *game, uint64_t va)
{
	game->registration.metadata_va = va;
	if (!counts_agree(game, va) || !search_read_metadata_registration(game))
		return false;
	find_loaded_metadata(game);
	return types_lead_to_definitions(game);
}

struct candidates {
	struct game *game;
	unsigned attempts;
	bool found;
};

static bool try_count(void *context, uint64_t count_va)
{
	struct candidates *candidates = context;
	struct game *game = candidates->game;
	uint64_t va = count_va - offset_of(game, ARRAY_TYPE_SIZES);

	if (!counts_agree(game, va) ||
	    stored_count(game, va, ARRAY_TYPES) < stored_count(game, va, ARRAY_TYPE_SIZES))
		return false;
	game->registration.metadata_va = va;
	if (!search_read_metadata_registration(game))
		return false;
	candidates->found = try_address(game, va);
	return candidates->found || ++candidates->attempts == SEARCH_ATTEMPT_LIMIT;
}

bool search_metadata_registration(struct game *game, uint64_t va)
{
	struct candidates candidates = { .game = game };

	if (va)
		return try_address(game, va);
	structure_scan(game->binary, metadata_count(game->metadata, SECTION_TYPES), try_count,
	               &candidates);
	return candidates.found;
}
