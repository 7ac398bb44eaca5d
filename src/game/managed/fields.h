/* Where the fields of a managed type lie, and which one is at an offset. */
#pragma once

#include "game/managed/type.h"
#include "game/members/field.h"

struct managed_field {
	const struct managed_type *type;
	const struct managed_type *owner; /* the type that declares it */
	uint32_t row;
	uint32_t offset; /* in the object, the unboxed struct or the static block */
	uint32_t size;
};

/* The fields of one storage that a type itself declares. */
struct managed_layout {
	uint32_t size; /* 0 if unknown */
	uint32_t alignment;
	uint32_t end;      /* of the last field; a derived class goes on from here */
	bool is_variable;  /* see managed_is_variable() */
	bool has_overlaps; /* an explicit layout gives some bytes two names */

	/* What calling conventions ask of a struct, counting through the structs in it */
	uint8_t scalar_count;  /* UINT8_MAX for that many or more, and with bytes that none explains
	                        */
	uint8_t real_size;     /* of each, if all are reals of one size; else 0 */
	uint8_t integer_words; /* bit N: bytes 8N to 8N + 7 hold more than reals */

	uint32_t count;
	struct managed_field fields[]; /* by offset; without those whose offset is unknown */
};

/* `storage` is STORAGE_INSTANCE, STORAGE_STATIC or STORAGE_THREAD. */
const struct managed_layout *
managed_layout_of(const struct game *game, const struct managed_type *type, enum storage storage);

/* Of a variable, a field or an array element of this type; 0 if unknown. */
uint32_t managed_size(const struct game *game, const struct managed_type *type);
uint32_t managed_alignment(const struct game *game, const struct managed_type *type);
/*
 * Whether it is, or holds, the T of fully shared generic code. Such code asks the runtime for every
 * size and offset, so any answers that agree will do: here T is a struct of one word.
 */
bool managed_is_variable(const struct game *game, const struct managed_type *type);

/*
 * The field, perhaps inherited, that covers the byte at `offset`, or else the next one after it.
 * Of several that cover it, one that is exactly `size` bytes there comes first.
 */
const struct managed_field *managed_field_from(const struct game *game,
                                               const struct managed_type *type,
                                               enum storage storage, uint64_t offset,
                                               uint32_t size);
/* The same, but NULL unless the field holds all `size` bytes. */
const struct managed_field *managed_field_at(const struct game *game,
                                             const struct managed_type *type, enum storage storage,
                                             uint64_t offset, uint32_t size);
/* The instance field of this name, perhaps inherited. */
const struct managed_field *managed_field_named(const struct game *game,
                                                const struct managed_type *type, const char *name);
