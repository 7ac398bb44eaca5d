#include "game/members/field.h"

#include "base/hash.h"
#include "base/memory.h"
#include "game/types/definition.h"
#include "metadata/overlap.h"
#include "metadata/parameters.h"

#define THREAD_STATIC_BIT 0x80000000U

static bool is_first_and_static(const struct game *game, uint32_t row)
{
	const struct metadata *metadata = game->metadata;

	if ((type_in_cell(game, COL_FIELD_TYPE, row).flags & (FIELD_STATIC | FIELD_CONST)) !=
	    FIELD_STATIC)
		return false;
	for (uint32_t before = member_position(metadata, MEMBER_FIELD, row); before; before--)
		if (!(type_in_cell(game, COL_FIELD_TYPE, --row).flags & FIELD_CONST))
			return false;
	return true;
}

bool field_stored_offset(const struct game *game, uint32_t row, uint32_t *ret)
{
	const struct array *offsets = game_array(game, ARRAY_FIELD_OFFSETS);

	if (game->registration.flat_offsets) {
		*ret = (uint32_t)array_at(offsets, row);
		return row < offsets->count;
	}
	uint64_t table = array_at(offsets, member_owner(game->metadata, MEMBER_FIELD, row));
	uint64_t va = table + 4 * (uint64_t)member_position(game->metadata, MEMBER_FIELD, row);
	if (!table || !binary_is_mapped(game->binary, va, 4))
		return false;
	/* A table in zero-filled memory is either all zeros, or is filled at start-up by an
	 * unoptimised build. Only the first static field has offset 0 in both cases. */
	if (game->binary->format != BINARY_WASM && !binary_bytes(game->binary, table).size &&
	    !is_first_and_static(game, row))
		return false;
	*ret = (uint32_t)binary_uint(game->binary, va, 4);
	return true;
}

static void place_field(const struct game *game, uint32_t row, uint32_t owner, struct field *field)
{
	uint32_t header = 2 * game->binary->pointer_size;
	uint32_t offset;

	if (field->type.flags & FIELD_CONST) {
		field->storage = STORAGE_CONST;
		return;
	}
	field->storage = field->type.flags & FIELD_STATIC ? STORAGE_STATIC : STORAGE_INSTANCE;
	if (!field_stored_offset(game, row, &offset))
		return;
	if (field->storage == STORAGE_STATIC && (offset & THREAD_STATIC_BIT)) {
		field->storage = STORAGE_THREAD;
		/* Before Unity 2018.1 the offset is just -1. */
		offset = offset == NONE ? NONE : offset & ~THREAD_STATIC_BIT;
	} else if (field->storage == STORAGE_INSTANCE) {
		if (offset < header || (offset & THREAD_STATIC_BIT))
			return;
		offset -= definition_is_value(game, owner) ? header : 0;
	}
	/* The layout of a generic type is computed at run time. */
	field->offset = definition_is_generic(game, owner) ? NONE : offset;
}

static uint64_t property_key(uint32_t owner, struct span name)
{
	return hash_combine(hash_bytes(name), owner);
}

static void *index_properties(const void *owner)
{
	const struct metadata *metadata = ((const struct game *)owner)->metadata;
	struct map *properties = memory_new(struct map, 1);

	for (uint32_t row = 0; properties && row < metadata_count(metadata, SECTION_PROPERTIES);
	     row++) {
		uint32_t *slot = map_slot(
			properties, property_key(member_owner(metadata, MEMBER_PROPERTY, row),
		                                 member_name(metadata, MEMBER_PROPERTY, row)));
		if (!slot)
			break;
		*slot = row;
	}
	return properties;
}

static struct lazy_kind properties_kind = { .create = index_properties, .destroy = map_destroy };

/* `<Name>k__BackingField` has the type that the getter of Name returns. */
static struct type type_of_backing_field(const struct game *game, uint32_t owner, struct span name)
{
	static const char suffix[] = ">k__BackingField";

	if (!span_starts_with(name, "<") || !span_ends_with(name, suffix))
		return (struct type){ 0 };
	const struct map *properties = game_index(game, &properties_kind);
	name = span_first(span_from(name, 1), name.size - sizeof(suffix));
	uint32_t property = properties ? map_get(properties, property_key(owner, name)) : NONE;
	uint32_t getter =
		member_accessor(game->metadata, MEMBER_PROPERTY, property, COL_PROPERTY_GET);
	return type_at_index(game, parameters_of(game->metadata, getter).return_type);
}

/* Without the binary, the types of an enum's fields and of backing fields can still be deduced. */
static void name_by_role(const struct game *game, uint32_t row, uint32_t owner, struct field *field)
{
	struct type underlying = definition_underlying(game, owner);
	struct span name = member_name(game->metadata, MEMBER_FIELD, row);
	struct type type;

	if (underlying.code == TYPE_UNKNOWN)
		type = type_of_backing_field(game, owner, name);
	else if (span_is(name, "value__"))
		type = underlying;
	else /* a constant of an enum in a generic type has an instance of it */
		type = type_of_definition(game, owner);
	if (type.code != TYPE_UNKNOWN && !type.inferred)
		field->type = type;
}

struct field field_at(const struct game *game, uint32_t row)
{
	uint32_t owner = member_owner(game->metadata, MEMBER_FIELD, row);
	struct field field = { .type = type_in_cell(game, COL_FIELD_TYPE, row), .offset = NONE };

	if (field.type.has_flags)
		place_field(game, row, owner, &field);
	else if (!game->binary)
		name_by_role(game, row, owner, &field);
	else
		field.type.damaged = true;
	return field;
}

const char *storage_name(enum storage storage)
{
	static const char *const names[] = { NULL, "instance", "static", "thread", "const" };

	return names[storage];
}

uint32_t field_of_reference(const struct game *game, uint32_t field_ref, struct type *ret_owner)
{
	*ret_owner = type_in_cell(game, COL_FIELD_REF_TYPE, field_ref);
	return member_at(game->metadata, MEMBER_FIELD, type_definition(game, *ret_owner),
	                 metadata_cell(game->metadata, COL_FIELD_REF_FIELD, field_ref));
}

uint32_t field_default_row(const struct game *game, uint32_t row)
{
	return metadata_search(game->metadata, COL_FIELD_DEFAULT_FIELD,
	                       metadata_rows(game->metadata, SECTION_FIELD_DEFAULTS), row);
}

bool field_has_data(const struct game *game, uint32_t row)
{
	if (game->binary)
		return type_in_cell(game, COL_FIELD_TYPE, row).flags & FIELD_HAS_DATA;
	/* The flags are in the binary. Without it, go by how compilers declare such fields: in
	 * <PrivateImplementationDetails>, or with a struct as their type. */
	uint32_t owner = member_owner(game->metadata, MEMBER_FIELD, row);
	uint32_t default_row = field_default_row(game, row);
	return default_row != NONE &&
	       (span_starts_with(member_name(game->metadata, MEMBER_TYPE, owner),
	                         "<PrivateImplementationDetails>") ||
	        type_in_cell(game, COL_FIELD_DEFAULT_TYPE, default_row).code == TYPE_VALUE);
}

static uint32_t string_length(const struct metadata *metadata, enum column data_column,
                              uint32_t row)
{
	uint32_t index = metadata_cell(metadata, data_column, row);
	struct reader reader =
		reader_at(metadata_heap_from(metadata, SECTION_DEFAULT_DATA, index), 0);
	uint32_t length = blob_string_length(metadata, &reader);

	return length == NONE ? 0 : length;
}

static void survey_strings(struct overlap *overlap, const void *game)
{
	enum column types = overlap->column == COL_FIELD_DEFAULT_DATA ? COL_FIELD_DEFAULT_TYPE
	                                                              : COL_PARAMETER_DEFAULT_TYPE;

	for (uint32_t row = 0; metadata_cell_bytes(overlap->metadata, types, row).size; row++)
		if (type_in_cell(game, types, row).code == TYPE_STRING)
			overlap_add(overlap,
			            string_length(overlap->metadata, overlap->column, row));
}

static enum constant_status read_constant(const struct game *game, enum column type_column,
                                          enum column data_column, uint32_t row, struct value *ret)
{
	if (row == NONE)
		return CONSTANT_ABSENT;
	struct type type = type_in_cell(game, type_column, row);
	uint32_t offset = metadata_cell(game->metadata, data_column, row);
	if (offset == NONE) {
		*ret = (struct value){ .code = TYPE_CLASS };
		return CONSTANT_FOUND;
	}
	/* A nullable or an enum parameter may keep its own type in the row. */
	if (type.code == TYPE_GENERIC &&
	    definition_is(game, type_definition(game, type), "System", "Nullable`1"))
		type = arguments_type(game, type_arguments(game, type), 0);
	if (type.code == TYPE_VALUE || type.code == TYPE_GENERIC) {
		struct type underlying = definition_underlying(game, type_definition(game, type));
		type = underlying.code == TYPE_UNKNOWN ? type : underlying;
	}
	if (!game->binary && (type.code == TYPE_UNKNOWN || type.inferred))
		return CONSTANT_ABSENT;
	if (type.code == TYPE_STRING &&
	    !overlap_allows(game->metadata, data_column, SECTION_DEFAULT_DATA,
	                    string_length(game->metadata, data_column, row), survey_strings, game))
		return CONSTANT_DAMAGED;
	struct reader reader =
		reader_at(metadata_heap_from(game->metadata, SECTION_DEFAULT_DATA, offset), 0);
	return blob_value(game->metadata, &reader, type.code, ret) ? CONSTANT_FOUND
	                                                           : CONSTANT_DAMAGED;
}

enum constant_status field_constant(const struct game *game, uint32_t row, struct value *ret)
{
	/* The flags spare most fields the search of the table. */
	if (game->binary &&
	    !(type_in_cell(game, COL_FIELD_TYPE, row).flags & (FIELD_CONST | FIELD_HAS_DEFAULT)))
		return CONSTANT_ABSENT;
	if (field_has_data(game, row))
		return CONSTANT_ABSENT;
	return read_constant(game, COL_FIELD_DEFAULT_TYPE, COL_FIELD_DEFAULT_DATA,
	                     field_default_row(game, row), ret);
}

enum constant_status parameter_default(const struct game *game, uint32_t row, struct value *ret)
{
	if (row == NONE)
		return CONSTANT_ABSENT;
	uint32_t default_row =
		metadata_search(game->metadata, COL_PARAMETER_DEFAULT_PARAMETER,
	                        metadata_rows(game->metadata, SECTION_PARAMETER_DEFAULTS), row);
	return read_constant(game, COL_PARAMETER_DEFAULT_TYPE, COL_PARAMETER_DEFAULT_DATA,
	                     default_row, ret);
}
