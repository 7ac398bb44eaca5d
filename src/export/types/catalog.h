/*
 * The types that types.h declares: every definition that is not generic, every generic instance
 * that the binary lists or has code for, and the instances and arrays that their fields lead to.
 */
#pragma once

#include "export/types/shape.h"
#include "game/types/layout.h"

enum record_kind {
	RECORD_CLASS,
	RECORD_STRUCT,
	RECORD_ENUM,
	RECORD_ARRAY,
	RECORD_OPAQUE, /* only declared: an interface, or a type that cannot be laid out */
};

struct record {
	struct type type; /* of an array, its element */
	const struct type_context *context;
	const char *name;
	/* By storage for static blocks, or by field for an enum's constants. Each may be NULL. */
	const char **more_names;
	uint32_t position; /* in `order`, or NONE */
	uint8_t kind;      /* an enum record_kind */
	uint8_t distance;  /* in pointers, from a type that the game lists */
	bool is_visited;
};

struct type_catalog {
	VECTOR(struct record) records;
	VECTOR(uint32_t) order; /* enums first, and a struct before whatever holds one by value */
	struct map by_key;
	struct map macros; /* hashes of the constants that no C enum can hold */
	struct arena arena;
	bool is_cut; /* at LIMIT_HEADER_FIELDS */
};

/* NULL when memory ran out. */
const struct type_catalog *type_catalog_of(const struct view *view);
/* The record that a shape names, or NULL. */
const struct record *type_catalog_find(const struct type_catalog *catalog,
                                       const struct field_shape *shape);
