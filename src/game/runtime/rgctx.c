#include "game/runtime/rgctx.h"

#include "game/types/definition.h"

enum {
	STORED_CONSTRAINED_METHOD = 6,
	STORED_FIELD_TYPE = 7,
	STORED_FIELD = 8,
};

static bool rows_in_metadata(const struct game *game, uint32_t image, uint32_t token,
                             struct range *ret)
{
	const struct metadata *metadata = game->metadata;
	struct range ranges;

	if (!metadata_range(metadata, COL_IMAGE_RGCTX_RANGE_START, COL_IMAGE_RGCTX_RANGE_COUNT,
	                    image, SECTION_RGCTX_RANGES, &ranges))
		return false;
	uint32_t range = metadata_search(metadata, COL_RGCTX_RANGE_TOKEN, ranges, token);
	return range == NONE ||
	       metadata_range(metadata, COL_RGCTX_RANGE_START, COL_RGCTX_RANGE_COUNT, range,
	                      SECTION_RGCTX_VALUES, ret);
}

static bool rows_in_module(const struct game *game, uint32_t image, uint32_t token,
                           struct range *ret)
{
	const struct array *ranges = game_module_array(game, image, MODULE_RGCTX_RANGES);
	uint32_t range = array_search(ranges, token);
	uint64_t first = array_uint(ranges, range, 4, 4);
	uint64_t count = array_uint(ranges, range, 8, 4);

	if (first + count > game_module_array(game, image, MODULE_RGCTXS)->count)
		return false;
	*ret = (struct range){ (uint32_t)first, (uint32_t)count };
	return true;
}

static bool find_rows(const struct game *game, enum member_kind kind, uint32_t row,
                      struct range *ret)
{
	const struct metadata *metadata = game->metadata;
	bool is_type = kind == MEMBER_TYPE;

	if (metadata_has(metadata, COL_RGCTX_ENTRY_KIND))
		return metadata_range(metadata,
		                      is_type ? COL_TYPE_RGCTX_START : COL_METHOD_RGCTX_START,
		                      is_type ? COL_TYPE_RGCTX_COUNT : COL_METHOD_RGCTX_COUNT, row,
		                      SECTION_RGCTX_ENTRIES, ret);
	uint32_t image = member_image(metadata, kind, row);
	uint32_t token = member_token(metadata, kind, row);
	return metadata_has(metadata, COL_RGCTX_VALUE_KIND)
	               ? rows_in_metadata(game, image, token, ret)
	               : rows_in_module(game, image, token, ret);
}

bool rgctx_rows(const struct game *game, enum member_kind kind, uint32_t row, struct range *ret)
{
	*ret = (struct range){ 0 };
	if (metadata_cell(game->metadata,
	                  kind == MEMBER_TYPE ? COL_TYPE_CONTAINER : COL_METHOD_CONTAINER,
	                  row) == NONE)
		return true;
	if (find_rows(game, kind, row, ret) && ret->count <= LIMIT_RGCTX_ENTRIES)
		return true;
	*ret = (struct range){ 0 };
	return false;
}

/* `second` is the word that a constrained call or a field offset has besides its type. */
static struct rgctx decode(const struct game *game, uint32_t kind, uint32_t index, uint32_t second)
{
	struct rgctx entry = { .type = NONE, .field = NONE };

	if (kind == RGCTX_METHOD) {
		entry.kind = kind;
		entry.method = (struct reference){ REFERENCE_SPEC, index };
	} else if (kind >= RGCTX_TYPE && kind <= RGCTX_CONSTRAINED) {
		entry.kind = kind;
		entry.type = index;
		if (kind == RGCTX_CONSTRAINED)
			entry.method = reference_decode(game->metadata, second);
	} else if (kind == STORED_FIELD_TYPE && game->version >= V(108)) {
		entry = (struct rgctx){ RGCTX_FIELD_OFFSET, .type = index, .field = second };
	} else if (game->version >= V(108) &&
	           (kind == STORED_CONSTRAINED_METHOD || kind == STORED_FIELD)) {
		entry.kind = RGCTX_CONTINUATION;
	}
	return entry;
}

struct rgctx rgctx_at(const struct game *game, uint32_t image, uint32_t entry)
{
	const struct metadata *metadata = game->metadata;

	if (metadata_has(metadata, COL_RGCTX_ENTRY_KIND))
		return decode(game, metadata_cell(metadata, COL_RGCTX_ENTRY_KIND, entry),
		              metadata_cell(metadata, COL_RGCTX_ENTRY_INDEX, entry), 0);
	if (metadata_has(metadata, COL_RGCTX_VALUE_KIND))
		return decode(game, metadata_cell(metadata, COL_RGCTX_VALUE_KIND, entry),
		              metadata_cell(metadata, COL_RGCTX_VALUE_INDEX, entry),
		              metadata_cell(metadata, COL_RGCTX_VALUE_INDEX, entry + 1));
	const struct array *entries = game_module_array(game, image, MODULE_RGCTXS);
	uint32_t kind = (uint32_t)array_uint(entries, entry, 0, 4);
	if (game->version < V(27.2))
		return decode(game, kind, (uint32_t)array_uint(entries, entry, 4, 4), 0);
	unsigned word = entries->stride / 2;
	uint64_t va = array_uint(entries, entry, word, word);
	if (!va || !binary_is_mapped(game->binary, va, 4))
		kind = RGCTX_UNKNOWN;
	return decode(game, kind, (uint32_t)binary_uint(game->binary, va, 4),
	              (uint32_t)binary_uint(game->binary, va + 4, 4));
}
