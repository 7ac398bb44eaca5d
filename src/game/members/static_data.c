#include "game/members/static_data.h"

#include "base/sort.h"
#include "base/vector.h"
#include "game/members/field.h"
#include "game/types/definition.h"
#include "game/types/type_size.h"

/* Real arrays do not overlap. Damaged ones may, so all together may be only this many times the
 * heap. */
enum {
	MOST_COPIES_OF_HEAP = 4
};

/* The number in "__StaticArrayInitTypeSize=24", "...=24_Align=8" and "$ArrayType$24"; or NONE. */
static uint32_t size_in_name(struct span name)
{
	static const char *const prefixes[] = { "__StaticArrayInitTypeSize=", "$ArrayType$",
		                                "$ArrayType=" };
	uint64_t size;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		struct span rest = span_from(name, strlen(prefixes[i]));
		if (span_starts_with(name, prefixes[i]) &&
		    span_to_uint(span_first(rest, span_find_byte(rest, '_')), 10, &size))
			return (uint32_t)MINIMUM(size, NONE - 1);
	}
	return NONE;
}

static uint32_t size_of_type(const struct game *game, struct type type)
{
	const struct metadata *metadata = game->metadata;
	uint32_t definition = type.inferred ? NONE : type_definition(game, type);
	struct type_sizes sizes;

	if (blob_primitive_size(type.code))
		return blob_primitive_size(type.code);
	if (definition == NONE)
		return NONE;
	uint32_t named = size_in_name(member_name(metadata, MEMBER_TYPE, definition));
	if (named != NONE)
		return named;
	if (definition_sizes(game, definition, &sizes) && sizes.instance)
		return sizes.instance;
	uint32_t declared = definition_declared_size(game, definition);
	return declared ? declared : NONE;
}

struct value_starts {
	size_t count;
	uint64_t offsets[];
};

static void *list_value_starts(const void *owner)
{
	const struct metadata *metadata = ((const struct game *)owner)->metadata;
	uint32_t fields = metadata_count(metadata, SECTION_FIELD_DEFAULTS);
	size_t count = (size_t)fields + metadata_count(metadata, SECTION_PARAMETER_DEFAULTS);
	struct value_starts *starts = memory_zeroed(1, sizeof(*starts) + count * sizeof(uint64_t));

	if (!starts)
		return NULL;
	for (uint32_t i = 0; i < count; i++)
		starts->offsets[i] =
			i < fields
				? metadata_cell(metadata, COL_FIELD_DEFAULT_DATA, i)
				: metadata_cell(metadata, COL_PARAMETER_DEFAULT_DATA, i - fields);
	starts->count = sort_numbers(starts->offsets, count, 0) ? count : 0;
	return starts;
}

static uint64_t distance_to_next_value(const struct game *game, uint32_t offset)
{
	static struct lazy_kind kind = { .create = list_value_starts, .destroy = free };
	const struct value_starts *starts = game_index(game, &kind);

	if (!starts)
		return 0;
	size_t next = sort_lower_bound(starts->offsets, starts->count, (uint64_t)offset + 1);
	return (next < starts->count ? starts->offsets[next] : UINT64_MAX) - offset;
}

static enum static_data_status read_row(const struct game *game, uint32_t row, struct span *ret)
{
	struct span heap = game->metadata->tables[SECTION_DEFAULT_DATA].bytes;
	uint32_t offset = metadata_cell(game->metadata, COL_FIELD_DEFAULT_DATA, row);
	struct span stored = metadata_heap_from(game->metadata, SECTION_DEFAULT_DATA, offset);
	uint32_t size = size_of_type(game, type_in_cell(game, COL_FIELD_DEFAULT_TYPE, row));

	if (size != NONE)
		return span_sub(stored, 0, size, ret) ? STATIC_DATA_EXACT : STATIC_DATA_DAMAGED;
	*ret = span_first(span_from(heap, offset), distance_to_next_value(game, offset));
	return ret->size ? STATIC_DATA_INFERRED : STATIC_DATA_DAMAGED;
}

static void *count_sound_rows(const void *owner)
{
	const struct game *game = owner;
	const struct metadata *metadata = game->metadata;
	uint64_t budget =
		MOST_COPIES_OF_HEAP * (uint64_t)metadata->tables[SECTION_DEFAULT_DATA].bytes.size;
	uint32_t *rows = memory_new(uint32_t, 1);

	for (; rows && *rows < metadata_count(metadata, SECTION_FIELD_DEFAULTS); ++*rows) {
		struct span bytes = SPAN_EMPTY;
		if (field_has_data(game, metadata_cell(metadata, COL_FIELD_DEFAULT_FIELD, *rows)))
			read_row(game, *rows, &bytes);
		if (bytes.size > budget)
			break;
		budget -= bytes.size;
	}
	return rows;
}

enum static_data_status static_data_of(const struct game *game, uint32_t field, struct span *ret)
{
	static struct lazy_kind kind = { .create = count_sound_rows, .destroy = free };

	*ret = SPAN_EMPTY;
	if (!field_has_data(game, field))
		return STATIC_DATA_ABSENT;
	uint32_t row = field_default_row(game, field);
	if (row == NONE)
		return STATIC_DATA_ABSENT;
	const uint32_t *sound_rows = game_index(game, &kind);
	return sound_rows && row < *sound_rows ? read_row(game, row, ret) : STATIC_DATA_DAMAGED;
}
