/* This folder reads custom attributes. This header finds which attributes a declaration has, and
 * attribute_values.h decodes their arguments. Before version 29 the metadata does not hold the
 * arguments: a generator function in the binary passes them. */
#pragma once

#include "game/functions/function.h"
#include "game/members/generics.h"
#include "metadata/parameters.h"

/* The attributes of one declaration. */
struct attributes {
	uint32_t row; /* of attributesInfo or attributeDataRanges; NONE if it has none */
	uint32_t image;
	uint32_t count;           /* 0 before version 21, which stores only the generator */
	uint32_t first_type;      /* a row of attributeTypes, before version 29 */
	struct span constructors; /* from version 29: a word for each attribute... */
	struct span bodies;       /* ...and their arguments */
	bool damaged;             /* `count` is then 0 */
};

struct attributes attributes_of_member(const struct game *game, enum member_kind kind,
                                       uint32_t row);
struct attributes attributes_of_parameter(const struct game *game, uint32_t method,
                                          const struct parameters *parameters, uint32_t position);
/* Stored from version 31. */
struct attributes attributes_of_result(const struct game *game, uint32_t method);
struct attributes attributes_of_assembly(const struct game *game, uint32_t image);
/* Stored from version 38. */
struct attributes attributes_of_module(const struct game *game, uint32_t image);
/* Those that a blob of version 29 or later holds. They have no row. */
struct attributes attributes_in_blob(struct span blob);

/*
 * With the type arguments of a generic attribute. Its method is NONE before version 29, and if it
 * is damaged.
 */
struct spec attributes_constructor(const struct game *game, const struct attributes *attributes,
                                   uint32_t position);
/* Of a generic attribute, the open definition. */
struct type attributes_type(const struct game *game, const struct attributes *attributes,
                            uint32_t position);
/* The position of the first of this class ("System", "FlagsAttribute"), or NONE. */
uint32_t attributes_find(const struct game *game, const struct attributes *attributes,
                         const char *namespace, const char *name);

/* Whether another declaration uses the same row, which happens only in a damaged game. The first
 * call visits every declaration. */
bool attributes_are_shared(const struct game *game, const struct attributes *attributes);

/* The function that constructs them all, before version 29. */
struct function attributes_generator(const struct game *game, const struct attributes *attributes);
