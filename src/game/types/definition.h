/* What a row of typeDefinitions says, joined with the binary. */
#pragma once

#include "base/limits.h"
#include "game/types/type.h"

enum definition_kind {
	DEFINITION_CLASS,
	DEFINITION_STRUCT,
	DEFINITION_ENUM,
	DEFINITION_INTERFACE,
	DEFINITION_DELEGATE,
};

enum definition_kind definition_kind(const struct game *game, uint32_t definition);
const char *definition_kind_name(enum definition_kind kind); /* "class", ... */

bool definition_is(const struct game *game, uint32_t definition, const char *namespace,
                   const char *name);

static inline bool definition_is_value(const struct game *game, uint32_t definition)
{
	return metadata_cell(game->metadata, COL_TYPE_BITS, definition) & TYPE_BIT_VALUE_TYPE;
}

static inline bool definition_is_generic(const struct game *game, uint32_t definition)
{
	return metadata_cell(game->metadata, COL_TYPE_CONTAINER, definition) != NONE;
}

/* False for an interface, `object` and `<Module>`. An enum's parent is System.Enum. */
bool definition_parent(const struct game *game, uint32_t definition, struct type *ret);
/* The type that it is nested in, or NONE. */
uint32_t definition_outer(const struct game *game, uint32_t definition);

/* A type and those it is nested in, from the outermost. */
struct nesting {
	uint32_t chain[LIMIT_TYPE_DEPTH];
	unsigned depth;
	bool is_too_deep; /* and does not loop */
};

/* False, with the type alone, if an owner is damaged or the chain loops or is too deep. */
bool definition_nesting(const struct game *game, uint32_t definition, struct nesting *ret);

/* The rows of `interfaces` that it declares. False, and empty, if they are damaged. */
bool definition_interfaces(const struct game *game, uint32_t definition, struct range *ret);
/* Its first method of this name, or NONE. */
uint32_t definition_find_method(const struct game *game, uint32_t definition, const char *name);
/* An enum's integer type; unknown for any other. */
struct type definition_underlying(const struct game *game, uint32_t definition);

/*
 * The rows of genericParameters that a type or a method declares; those of a nested type include
 * its owners'. False, and empty, if they are damaged.
 */
bool generic_parameters_of(const struct game *game, enum member_kind kind, uint32_t row,
                           struct range *ret);

struct type_sizes {
	uint32_t instance; /* of the object with its header; of a struct's unboxed value */
	uint32_t native;   /* once marshalled, or NONE */
	uint32_t statics;
	uint32_t thread_statics;
};

/* False without the binary, and for a generic definition, whose sizes mean nothing. */
bool definition_sizes(const struct game *game, uint32_t definition, struct type_sizes *ret);

/* The `create` of a lazy kind that keeps one item for each definition. */
void *definitions_create_lazy_array(const void *game);
