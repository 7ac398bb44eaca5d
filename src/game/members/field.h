/*
 * This folder describes the members of a type. This header gives a field's type, storage and
 * offset, and the values of constants and parameter defaults. property.h covers properties,
 * generics.h the instances of generic methods, enum_names.h the names of enum values, and
 * static_data.h the bytes that initialise arrays.
 */
#pragma once

#include "game/types/type.h"
#include "metadata/blob.h"

enum storage {
	STORAGE_UNKNOWN, /* a field's flags are in the binary */
	STORAGE_INSTANCE,
	STORAGE_STATIC,
	STORAGE_THREAD,
	STORAGE_CONST,
};

struct field {
	struct type type; /* its flags are the field's */
	enum storage storage;
	/* In the object, the unboxed struct or the static block; NONE if not stored. */
	uint32_t offset;
};

struct field field_at(const struct game *game, uint32_t row);
/* The offset as the binary has it. False if the type has no table of offsets. */
bool field_stored_offset(const struct game *game, uint32_t row, uint32_t *ret);
const char *storage_name(enum storage storage); /* NULL for STORAGE_UNKNOWN */

/* The row of fields that a row of fieldRefs names, or NONE. Its type may be a generic instance. */
uint32_t field_of_reference(const struct game *game, uint32_t field_ref, struct type *ret_owner);

/* Whether the field's default row holds raw bytes for an array, not a constant. */
bool field_has_data(const struct game *game, uint32_t row);
/* The field's row of fieldDefaultValues, or NONE. */
uint32_t field_default_row(const struct game *game, uint32_t row);

enum constant_status {
	CONSTANT_ABSENT, /* also when its type cannot be named without the binary */
	CONSTANT_FOUND,
	CONSTANT_DAMAGED,
};

enum constant_status field_constant(const struct game *game, uint32_t row, struct value *ret);
enum constant_status parameter_default(const struct game *game, uint32_t row, struct value *ret);
