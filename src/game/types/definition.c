#include "game/types/definition.h"

#include "base/memory.h"

enum definition_kind definition_kind(const struct game *game, uint32_t definition)
{
	uint32_t bits = metadata_cell(game->metadata, COL_TYPE_BITS, definition);
	struct type parent;

	if (metadata_cell(game->metadata, COL_TYPE_FLAGS, definition) & TYPE_FLAG_INTERFACE)
		return DEFINITION_INTERFACE;
	if (bits & TYPE_BIT_ENUM)
		return DEFINITION_ENUM;
	if (bits & TYPE_BIT_VALUE_TYPE)
		return DEFINITION_STRUCT;
	if (definition_parent(game, definition, &parent) &&
	    definition_is(game, type_definition(game, parent), "System", "MulticastDelegate"))
		return DEFINITION_DELEGATE;
	return DEFINITION_CLASS;
}

const char *definition_kind_name(enum definition_kind kind)
{
	static const char *const names[] = { "class", "struct", "enum", "interface", "delegate" };

	return names[kind];
}

bool definition_is(const struct game *game, uint32_t definition, const char *namespace,
                   const char *name)
{
	return span_is(metadata_text(game->metadata, COL_TYPE_NAME, definition), name) &&
	       span_is(metadata_text(game->metadata, COL_TYPE_NAMESPACE, definition), namespace);
}

static void *find_system_enum(const void *owner)
{
	const struct game *game = owner;
	uint32_t *found = memory_new(uint32_t, 1);

	while (found && *found < metadata_count(game->metadata, SECTION_TYPES) &&
	       !definition_is(game, *found, "System", "Enum"))
		++*found;
	return found;
}

static struct lazy_kind system_enum_kind = { .create = find_system_enum, .destroy = free };

static bool is_enum(const struct game *game, uint32_t definition)
{
	return metadata_cell(game->metadata, COL_TYPE_BITS, definition) & TYPE_BIT_ENUM;
}

bool definition_parent(const struct game *game, uint32_t definition, struct type *ret)
{
	/* From version 35 an enum keeps its integer type in the parent's place. */
	if (is_enum(game, definition) && !metadata_has(game->metadata, COL_TYPE_ELEMENT)) {
		const uint32_t *system_enum = game_index(game, &system_enum_kind);
		*ret = type_of_definition(game, system_enum ? *system_enum : NONE);
		return !ret->damaged;
	}
	*ret = type_in_cell(game, COL_TYPE_PARENT, definition);
	return metadata_cell(game->metadata, COL_TYPE_PARENT, definition) != NONE;
}

uint32_t definition_outer(const struct game *game, uint32_t definition)
{
	return type_definition(game, type_in_cell(game, COL_TYPE_DECLARING, definition));
}

bool definition_nesting(const struct game *game, uint32_t definition, struct nesting *ret)
{
	unsigned first = LIMIT_TYPE_DEPTH;

	ret->is_too_deep = false;
	for (uint32_t row = definition; first && row != NONE; row = definition_outer(game, row)) {
		ret->chain[--first] = row;
		if (metadata_cell(game->metadata, COL_TYPE_DECLARING, row) == NONE) {
			ret->depth = LIMIT_TYPE_DEPTH - first;
			memmove(ret->chain, ret->chain + first, ret->depth * sizeof(ret->chain[0]));
			return true;
		}
	}
	ret->is_too_deep = !first;
	for (unsigned i = 1; i < LIMIT_TYPE_DEPTH && ret->is_too_deep; i++)
		ret->is_too_deep = ret->chain[i] != ret->chain[0];
	ret->chain[0] = definition;
	ret->depth = 1;
	return false;
}

bool definition_interfaces(const struct game *game, uint32_t definition, struct range *ret)
{
	*ret = (struct range){ 0 };
	return metadata_cell(game->metadata, COL_TYPE_INTERFACE_COUNT, definition) <=
	               LIMIT_INTERFACES &&
	       metadata_range(game->metadata, COL_TYPE_INTERFACE_START, COL_TYPE_INTERFACE_COUNT,
	                      definition, SECTION_INTERFACES, ret);
}

uint32_t definition_find_method(const struct game *game, uint32_t definition, const char *name)
{
	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_METHOD, definition); i++) {
		uint32_t method = member_at(game->metadata, MEMBER_METHOD, definition, i);
		if (span_is(member_name(game->metadata, MEMBER_METHOD, method), name))
			return method;
	}
	return NONE;
}

struct type definition_underlying(const struct game *game, uint32_t definition)
{
	if (!is_enum(game, definition))
		return (struct type){ 0 };
	bool has_element = metadata_has(game->metadata, COL_TYPE_ELEMENT);
	return type_in_cell(game, has_element ? COL_TYPE_ELEMENT : COL_TYPE_PARENT, definition);
}

bool generic_parameters_of(const struct game *game, enum member_kind kind, uint32_t row,
                           struct range *ret)
{
	const struct metadata *metadata = game->metadata;
	uint32_t container = metadata_cell(
		metadata, kind == MEMBER_TYPE ? COL_TYPE_CONTAINER : COL_METHOD_CONTAINER, row);

	*ret = (struct range){ 0 };
	if (container == NONE)
		return true;
	return container < metadata_count(metadata, SECTION_CONTAINERS) &&
	       metadata_cell(metadata, COL_CONTAINER_PARAMETER_COUNT, container) <=
	               LIMIT_PARAMETERS &&
	       metadata_range(metadata, COL_CONTAINER_PARAMETER_START,
	                      COL_CONTAINER_PARAMETER_COUNT, container, SECTION_GENERIC_PARAMETERS,
	                      ret);
}

bool definition_sizes(const struct game *game, uint32_t definition, struct type_sizes *ret)
{
	const struct array *all = game_array(game, ARRAY_TYPE_SIZES);
	struct array row;

	if (definition >= all->count || definition_is_generic(game, definition))
		return false;
	uint64_t va = game->registration.flat_offsets ? all->va + (uint64_t)definition * all->stride
	                                              : array_at(all, definition);
	if (!va || !array_init(game->binary, va, 4, 4, &row))
		return false;
	*ret = (struct type_sizes){ (uint32_t)array_at(&row, 0), (uint32_t)array_at(&row, 1),
		                    (uint32_t)array_at(&row, 2), (uint32_t)array_at(&row, 3) };
	uint32_t header = 2 * game->binary->pointer_size;
	if (definition_is_value(game, definition))
		ret->instance = ret->instance > header ? ret->instance - header : 0;
	return true;
}

void *definitions_create_lazy_array(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_TYPES));
}
