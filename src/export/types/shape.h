/* A field in the terms of C: its type, its name, and the value of a constant. */
#pragma once

#include "export/dumper/c_names.h"
#include "game/members/field.h"

/* What a field or an element is made of, once its pointers are taken off. */
struct field_shape {
	struct type type; /* of an array, its element */
	const struct type_context *context;
	unsigned stars;
	enum type_code primitive; /* TYPE_UNKNOWN if it is a record, or unknown */
	bool is_array;
	bool has_key;
	uint64_t key; /* of its record */
};

struct field_shape shape_of(const struct game *game, struct type type,
                            const struct type_context *context);

/* An integer constant of an enum. False for `value__` and for one that cannot be read. */
bool shape_constant(const struct game *game, uint32_t field, struct value *ret);

static inline bool shape_fits_int(const struct value *value)
{
	return value_is_signed(value) ? (int64_t)value->bits == (int32_t)value->bits
	                              : value->bits <= INT32_MAX;
}

/* Writes an identifier that `names` has not given before, and that C does not reserve. */
void shape_write_name(struct buffer *out, struct c_names *names, struct span spelled,
                      uint32_t position);
