#include "game/types/type.h"

#include "base/hash.h"
#include "base/limits.h"
#include "game/types/type_cache.h"
#include "game/types/type_inference.h"

static const struct type damaged_type = { .damaged = true };

static bool names_a_definition(enum type_code code)
{
	return (code >= TYPE_VOID && code <= TYPE_STRING) || code == TYPE_VALUE ||
	       code == TYPE_CLASS || code == TYPE_TYPED_REFERENCE || code == TYPE_INTPTR ||
	       code == TYPE_UINTPTR || code == TYPE_OBJECT;
}

/* The row that `data` names: an index on disk, the row's address in a memory dump. */
static uint32_t row_of(const struct game *game, enum section section, uint64_t data)
{
	const struct table *table = &game->metadata->tables[section];
	uint64_t loaded = game->registration.loaded_metadata_va;

	if (loaded && data >= loaded && table->count) {
		uint64_t offset =
			data - loaded - (uint64_t)(table->bytes.data - game->metadata->file.data);
		return offset < table->bytes.size && offset % table->stride == 0
		               ? (uint32_t)(offset / table->stride)
		               : NONE;
	}
	return (uint32_t)data < table->count ? (uint32_t)data : NONE;
}

struct type type_at_va(const struct game *game, uint64_t va)
{
	if (!va || !game->binary)
		return damaged_type;
	unsigned word = game->binary->pointer_size;
	struct span bytes = binary_bytes(game->binary, va);
	uint32_t bits =
		(uint32_t)(bytes.size >= word + 4 ? span_uint(bytes, word, 4)
	                                          : binary_uint(game->binary, va + word, 4));
	struct type type = {
		.data = span_uint(bytes, 0, word),
		.flags = (uint16_t)bits,
		.code = (uint8_t)(bits >> 16),
		.byref = bits >> (game->version >= V(27.2) ? 29 : 30) & 1,
		.has_flags = true,
	};

	if (names_a_definition(type.code) || type_is_parameter(type)) {
		type.data = row_of(
			game, type_is_parameter(type) ? SECTION_GENERIC_PARAMETERS : SECTION_TYPES,
			type.data);
		/* A primitive needs no definition, and old versions give `void` none. */
		bool needs_row = type_is_parameter(type) || type.code == TYPE_VALUE ||
		                 type.code == TYPE_CLASS;
		return type.data == NONE && needs_row ? damaged_type : type;
	}
	bool is_composed = type_has_element(type) || type.code == TYPE_GENERIC;
	return (is_composed && type.data) || type.code == TYPE_FUNCTION_POINTER ? type
	                                                                        : damaged_type;
}

struct type type_at_index(const struct game *game, uint32_t index)
{
	if (index == NONE)
		return (struct type){ 0 };
	if (!game->binary)
		return type_inference_of(game, index);
	return type_at_va(game, array_at(game_array(game, ARRAY_TYPES), index));
}

struct type type_required(const struct game *game, uint32_t index)
{
	return index == NONE ? damaged_type : type_at_index(game, index);
}

struct type type_in_cell(const struct game *game, enum column column, uint32_t row)
{
	return type_at_index(game, metadata_cell(game->metadata, column, row));
}

struct type type_of_definition(const struct game *game, uint32_t definition)
{
	if (definition >= metadata_count(game->metadata, SECTION_TYPES))
		return damaged_type;
	return (struct type){ .data = definition,
		              .code = (uint8_t)type_inference_code(game, definition) };
}

struct type type_instantiate(uint32_t definition, uint32_t inst)
{
	return (struct type){ .data = (uint64_t)inst << 32 | definition,
		              .code = TYPE_GENERIC,
		              .is_made = true };
}

uint32_t type_definition(const struct game *game, struct type type)
{
	if (type.code == TYPE_GENERIC) {
		if (type.is_made)
			return (uint32_t)type.data;
		uint64_t first = binary_word(game->binary, type.data);
		if (game->version < V(27))
			return row_of(game, SECTION_TYPES, first);
		type = type_at_va(game, first);
	}
	return names_a_definition(type.code) ? (uint32_t)type.data : NONE;
}

struct type type_element(const struct game *game, struct type type)
{
	if (type.code == TYPE_MULTI_ARRAY)
		return type_at_va(game, binary_word(game->binary, type.data));
	return type_has_element(type) ? type_at_va(game, type.data) : damaged_type;
}

unsigned type_rank(const struct game *game, struct type type)
{
	if (type.code != TYPE_MULTI_ARRAY)
		return type.code == TYPE_ARRAY;
	return (unsigned)binary_uint(game->binary, type.data + game->binary->pointer_size, 1);
}

struct arguments arguments_at_va(const struct game *game, uint64_t generic_inst_va)
{
	if (!game->binary || !generic_inst_va)
		return (struct arguments){ .damaged = true };
	uint64_t count = binary_uint(game->binary, generic_inst_va, 4);
	if (!count || count > LIMIT_PARAMETERS)
		return (struct arguments){ .damaged = true };
	return (struct arguments){
		.va = binary_word(game->binary, generic_inst_va + game->binary->pointer_size),
		.count = (uint32_t)count,
	};
}

struct arguments type_arguments(const struct game *game, struct type type)
{
	if (type.code != TYPE_GENERIC)
		return (struct arguments){ 0 };
	if (type.is_made)
		return arguments_at_va(
			game, array_at(game_array(game, ARRAY_GENERIC_INSTS), type.data >> 32));
	return arguments_at_va(game,
	                       binary_word(game->binary, type.data + game->binary->pointer_size));
}

struct type arguments_type(const struct game *game, struct arguments arguments, uint32_t position)
{
	if (position >= arguments.count)
		return damaged_type;
	return type_at_va(
		game, binary_word(game->binary,
	                          arguments.va + (uint64_t)position * game->binary->pointer_size));
}

struct type type_substitute(const struct game *game, struct type type,
                            const struct type_context **context)
{
	while (*context && type_is_parameter(type)) {
		struct arguments arguments = type.code == TYPE_CLASS_PARAMETER
		                                     ? (*context)->class_arguments
		                                     : (*context)->method_arguments;
		uint32_t position = metadata_cell(game->metadata, COL_GENERIC_PARAMETER_POSITION,
		                                  (uint32_t)type.data);
		if (position >= arguments.count)
			break;
		struct type argument = arguments_type(game, arguments, position);
		argument.byref |= type.byref;
		argument.flags = type.flags;
		type = argument;
		*context = (*context)->outer;
	}
	return type;
}

bool type_is_value(const struct game *game, struct type type)
{
	if (type.byref)
		return false;
	if (type.code == TYPE_GENERIC)
		return metadata_cell(game->metadata, COL_TYPE_BITS, type_definition(game, type)) &
		       TYPE_BIT_VALUE_TYPE;
	return names_a_definition(type.code) && type.code != TYPE_STRING &&
	       type.code != TYPE_CLASS && type.code != TYPE_OBJECT;
}

/* `parts` is a budget that counts down, because a type can double in size at each level. */
static uint64_t hash_part(const struct game *game, struct type type,
                          const struct type_context *context, unsigned depth, unsigned *parts)
{
	if (depth == LIMIT_TYPE_DEPTH)
		*parts = 0;
	if (!*parts)
		return 0;
	--*parts;
	type = type_substitute(game, type, &context);
	uint64_t hash = hash_combine(type.code, type.byref | type_rank(game, type) << 1);
	if (type_has_element(type))
		return hash_combine(
			hash, hash_part(game, type_element(game, type), context, depth + 1, parts));
	hash = hash_combine(hash,
	                    type_is_parameter(type) ? type.data : type_definition(game, type));
	struct arguments arguments = type_arguments(game, type);
	for (uint32_t i = 0; i < arguments.count && *parts; i++)
		hash = hash_combine(hash, hash_part(game, arguments_type(game, arguments, i),
		                                    context, depth + 1, parts));
	return hash;
}

bool type_hash(const struct game *game, struct type type, const struct type_context *context,
               uint64_t *ret)
{
	unsigned parts = TYPE_CACHE_CHEAP_PARTS;

	*ret = hash_part(game, type, context, 0, &parts);
	if (parts)
		return true;
	uint64_t key = type_cache_key(TYPE_CACHE_HASH, type, context);
	if (!type_cache_find(game, key, ret)) {
		parts = LIMIT_SPELLING_SIZE / 4;
		*ret = hash_part(game, type, context, 0, &parts);
		*ret = parts ? *ret : 0;
		type_cache_keep(game, key, *ret);
	}
	return *ret != 0;
}
