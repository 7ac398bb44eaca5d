#include "game/attributes/attribute.h"

#include "base/memory.h"
#include "game/types/definition.h"
#include "metadata/blob.h"
#include "metadata/overlap.h"
#include "metadata/reference.h"

static const struct attributes no_attributes = { .row = NONE };
static const struct attributes damaged_attributes = { .row = NONE, .damaged = true };

struct attributes attributes_in_blob(struct span blob)
{
	struct reader reader = reader_at(blob, 0);
	struct attributes attributes = { .row = NONE, .count = blob_unsigned(&reader) };

	attributes.constructors = reader_bytes(&reader, 4 * (uint64_t)attributes.count);
	attributes.bodies = span_from(blob, reader.pos);
	if (reader.failed || attributes.count > LIMIT_ATTRIBUTES ||
	    blob.size > LIMIT_ATTRIBUTES_SIZE)
		return damaged_attributes;
	return attributes;
}

static struct attributes read_blob(const struct metadata *metadata, uint32_t row)
{
	uint32_t start = metadata_cell(metadata, COL_ATTRIBUTE_RANGE_DATA, row);
	uint32_t end = metadata_cell(metadata, COL_ATTRIBUTE_RANGE_DATA, row + 1);
	struct span blob;

	if (end < start ||
	    !span_sub(metadata->tables[SECTION_ATTRIBUTE_DATA].bytes, start, end - start, &blob))
		return damaged_attributes;
	return attributes_in_blob(blob);
}

static struct attributes read_list(const struct metadata *metadata, uint32_t row)
{
	struct range types;

	if (row >= metadata_count(metadata, SECTION_ATTRIBUTE_LISTS) ||
	    !metadata_range(metadata, COL_ATTRIBUTE_LIST_START, COL_ATTRIBUTE_LIST_COUNT, row,
	                    SECTION_ATTRIBUTE_TYPES, &types) ||
	    types.count > LIMIT_ATTRIBUTES)
		return damaged_attributes;
	return (struct attributes){ .count = types.count, .first_type = types.first };
}

static struct attributes at_row(const struct metadata *metadata, uint32_t image, uint32_t row)
{
	struct attributes attributes = { 0 };

	if (row == NONE)
		return no_attributes;
	if (metadata->tables[SECTION_ATTRIBUTE_RANGES].present)
		attributes = read_blob(metadata, row);
	else if (metadata->tables[SECTION_ATTRIBUTE_LISTS].present)
		attributes = read_list(metadata, row);
	attributes.row = row;
	attributes.image = image;
	return attributes;
}

static bool are_found_by_token(const struct metadata *metadata)
{
	return metadata_has(metadata, COL_IMAGE_ATTRIBUTE_START);
}

static bool find_rows(const struct metadata *metadata, uint32_t image, struct range *ret)
{
	bool has_blobs = metadata->tables[SECTION_ATTRIBUTE_RANGES].present;

	return metadata_range(metadata, COL_IMAGE_ATTRIBUTE_START, COL_IMAGE_ATTRIBUTE_COUNT, image,
	                      has_blobs ? SECTION_ATTRIBUTE_RANGES : SECTION_ATTRIBUTE_LISTS, ret);
}

static struct attributes by_token(const struct metadata *metadata, uint32_t image, uint32_t token)
{
	enum column tokens = metadata->tables[SECTION_ATTRIBUTE_RANGES].present
	                             ? COL_ATTRIBUTE_RANGE_TOKEN
	                             : COL_ATTRIBUTE_LIST_TOKEN;
	struct range rows;

	if (!token || !find_rows(metadata, image, &rows))
		return no_attributes;
	return at_row(metadata, image, metadata_search(metadata, tokens, rows, token));
}

static struct attributes by_index(const struct metadata *metadata, enum column column, uint32_t row)
{
	uint32_t index = metadata_cell(metadata, column, row);

	return index ? at_row(metadata, NONE, index) : no_attributes;
}

static struct attributes stored_for_member(const struct game *game, enum member_kind kind,
                                           uint32_t row)
{
	static const enum column columns[MEMBER_KIND_COUNT] = {
		[MEMBER_FIELD] = COL_FIELD_ATTRIBUTE_INDEX,
		[MEMBER_PROPERTY] = COL_PROPERTY_ATTRIBUTE_INDEX,
		[MEMBER_EVENT] = COL_EVENT_ATTRIBUTE_INDEX,
		[MEMBER_METHOD] = COL_METHOD_ATTRIBUTE_INDEX,
		[MEMBER_TYPE] = COL_TYPE_ATTRIBUTE_INDEX,
	};
	const struct metadata *metadata = game->metadata;

	if (!are_found_by_token(metadata))
		return by_index(metadata, columns[kind], row);
	return by_token(metadata, member_image(metadata, kind, row),
	                member_token(metadata, kind, row));
}

static struct attributes stored_for_parameter(const struct game *game, uint32_t method,
                                              const struct parameters *parameters,
                                              uint32_t position)
{
	const struct metadata *metadata = game->metadata;

	if (!are_found_by_token(metadata))
		return by_index(metadata, COL_PARAMETER_ATTRIBUTE_INDEX,
		                parameters_row(parameters, position));
	return by_token(metadata, member_image(metadata, MEMBER_METHOD, method),
	                parameters_token(metadata, parameters, position));
}

static struct attributes stored_for_result(const struct game *game, uint32_t method)
{
	uint32_t token = parameters_return_token(game->metadata, method);

	if (!token)
		return no_attributes;
	return by_token(game->metadata, member_image(game->metadata, MEMBER_METHOD, method), token);
}

static struct attributes stored_for_assembly(const struct game *game, uint32_t image)
{
	const struct metadata *metadata = game->metadata;
	uint32_t assembly = metadata_cell(metadata, COL_IMAGE_ASSEMBLY, image);
	struct range rows;

	if (!are_found_by_token(metadata))
		return by_index(metadata, COL_ASSEMBLY_ATTRIBUTE_INDEX, assembly);
	/* A damaged range of rows is reported once, for the assembly, and not by every member. */
	if (!find_rows(metadata, image, &rows))
		return damaged_attributes;
	return by_token(metadata, image, metadata_cell(metadata, COL_ASSEMBLY_TOKEN, assembly));
}

static struct attributes stored_for_module(const struct game *game, uint32_t image)
{
	uint32_t assembly = metadata_cell(game->metadata, COL_IMAGE_ASSEMBLY, image);

	return by_token(game->metadata, image,
	                metadata_cell(game->metadata, COL_ASSEMBLY_MODULE_TOKEN, assembly));
}

/* How much the attributes claim for overlap.h: bytes of a blob, or rows of a list. */
static uint64_t claim_of(struct attributes attributes)
{
	return attributes.constructors.size ? attributes.constructors.size + attributes.bodies.size
	                                    : attributes.count;
}

static void each_declaration(const struct game *game, void (*visit)(void *, struct attributes),
                             void *context)
{
	const struct metadata *metadata = game->metadata;

	for (enum member_kind kind = 0; kind < MEMBER_KIND_COUNT; kind++)
		for (uint32_t row = 0; row < metadata_count(metadata, member_section(kind)); row++)
			visit(context, stored_for_member(game, kind, row));
	for (uint32_t method = 0; method < metadata_count(metadata, SECTION_METHODS); method++) {
		struct parameters parameters = parameters_of(metadata, method);
		visit(context, stored_for_result(game, method));
		for (uint32_t i = 0; i < parameters.count; i++)
			visit(context, stored_for_parameter(game, method, &parameters, i));
	}
	for (uint32_t image = 0; image < metadata_count(metadata, SECTION_IMAGES); image++) {
		visit(context, stored_for_assembly(game, image));
		visit(context, stored_for_module(game, image));
	}
}

static void add_claim(void *overlap, struct attributes attributes)
{
	overlap_add(overlap, claim_of(attributes));
}

/* Claims are counted for each declaration and not for each row, because in a damaged file many
 * declarations can share one token. */
static void survey_declarations(struct overlap *overlap, const void *game)
{
	each_declaration(game, add_claim, overlap);
}

static void count_use(void *uses, struct attributes attributes)
{
	if (attributes.count)
		((uint32_t *)uses)[attributes.row]++;
}

static void *count_uses(const void *owner)
{
	const struct game *game = owner;
	uint32_t *uses = memory_new(
		uint32_t, MAXIMUM(metadata_count(game->metadata, SECTION_ATTRIBUTE_LISTS),
	                          metadata_count(game->metadata, SECTION_ATTRIBUTE_RANGES)));

	if (uses)
		each_declaration(game, count_use, uses);
	return uses;
}

bool attributes_are_shared(const struct game *game, const struct attributes *attributes)
{
	static struct lazy_kind kind = { .create = count_uses, .destroy = free };
	const uint32_t *uses = attributes->count ? game_index(game, &kind) : NULL;

	return uses && uses[attributes->row] > 1;
}

static struct attributes unless_overlapping(const struct game *game, struct attributes attributes)
{
	enum section section =
		attributes.constructors.size ? SECTION_ATTRIBUTE_DATA : SECTION_ATTRIBUTE_TYPES;

	if (!attributes.count || overlap_allows(game->metadata, COL_ATTRIBUTE_RANGE_DATA, section,
	                                        claim_of(attributes), survey_declarations, game))
		return attributes;
	return (struct attributes){ attributes.row, attributes.image, .damaged = true };
}

struct attributes attributes_of_member(const struct game *game, enum member_kind kind, uint32_t row)
{
	return unless_overlapping(game, stored_for_member(game, kind, row));
}

struct attributes attributes_of_parameter(const struct game *game, uint32_t method,
                                          const struct parameters *parameters, uint32_t position)
{
	return unless_overlapping(game, stored_for_parameter(game, method, parameters, position));
}

struct attributes attributes_of_result(const struct game *game, uint32_t method)
{
	return unless_overlapping(game, stored_for_result(game, method));
}

struct attributes attributes_of_assembly(const struct game *game, uint32_t image)
{
	return unless_overlapping(game, stored_for_assembly(game, image));
}

struct attributes attributes_of_module(const struct game *game, uint32_t image)
{
	return unless_overlapping(game, stored_for_module(game, image));
}

static struct reference constructor_reference(const struct game *game,
                                              const struct attributes *attributes,
                                              uint32_t position)
{
	if (position >= attributes->constructors.size / 4)
		return (struct reference){ .kind = REFERENCE_NONE };
	uint32_t word = (uint32_t)span_uint(attributes->constructors, 4 * (uint64_t)position, 4);

	return game->metadata->version >= V(104) ? reference_decode(game->metadata, word)
	                                         : (struct reference){ REFERENCE_METHOD, word };
}

struct spec attributes_constructor(const struct game *game, const struct attributes *attributes,
                                   uint32_t position)
{
	return spec_of_reference(game, constructor_reference(game, attributes, position));
}

/* Up to version 107 only the binary knows the constructor of a generic attribute. */
static bool needs_binary(const struct game *game, const struct attributes *attributes,
                         uint32_t position)
{
	return !game->binary && version_within(game->metadata->version, V(104), V(107)) &&
	       constructor_reference(game, attributes, position).kind == REFERENCE_SPEC;
}

struct type attributes_type(const struct game *game, const struct attributes *attributes,
                            uint32_t position)
{
	if (!attributes->constructors.size)
		return type_required(game, metadata_cell(game->metadata, COL_ATTRIBUTE_TYPE,
		                                         attributes->first_type + position));
	if (needs_binary(game, attributes, position))
		return (struct type){ 0 };
	uint32_t constructor =
		method_of_reference(game, constructor_reference(game, attributes, position));
	uint32_t definition = member_owner(game->metadata, MEMBER_METHOD, constructor);
	if (definition == NONE)
		return (struct type){ .damaged = true };
	return (struct type){ .code = TYPE_CLASS, .data = definition };
}

uint32_t attributes_find(const struct game *game, const struct attributes *attributes,
                         const char *namespace, const char *name)
{
	for (uint32_t i = 0; i < attributes->count; i++)
		if (definition_is(game, type_definition(game, attributes_type(game, attributes, i)),
		                  namespace, name))
			return i;
	return NONE;
}

struct function attributes_generator(const struct game *game, const struct attributes *attributes)
{
	const struct array *generators = game_array(game, ARRAY_ATTRIBUTE_GENERATORS);
	uint32_t index = attributes->row;

	if (index == NONE || game->version >= V(29))
		return (struct function){ .key = NONE };
	if (game->version >= V(27)) {
		generators =
			game_module_array(game, attributes->image, MODULE_ATTRIBUTE_GENERATORS);
		index -=
			metadata_cell(game->metadata, COL_IMAGE_ATTRIBUTE_START, attributes->image);
	}
	return function_of_pointer(game, array_at(generators, index), "vi");
}
