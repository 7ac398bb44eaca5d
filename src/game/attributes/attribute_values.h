/* The arguments of custom attributes, as one flat list. */
#pragma once

#include "base/vector.h"
#include "game/attributes/attribute.h"
#include "metadata/blob.h"

enum attribute_role {
	ATTRIBUTE_POSITIONAL,
	ATTRIBUTE_FIELD,
	ATTRIBUTE_PROPERTY,
	ATTRIBUTE_ITEM, /* of an array */
};

/*
 * By `value.code`:
 *   a primitive, a string  the value; `type` is the enum that it belongs to, or else unknown
 *   TYPE_CLASS             null
 *   TYPE_TYPEOF            typeof(`type`)
 *   TYPE_ARRAY             `value.bits` items, which come next; `type` is that of the elements,
 *                          and has only a code (perhaps TYPE_TYPEOF) unless it is an enum
 *   TYPE_UNKNOWN           an argument that is there but not known
 */
struct attribute_value {
	uint32_t attribute; /* the position of the attribute that it belongs to */
	enum attribute_role role;
	uint32_t member; /* the row of the field or property that it sets; NONE if not known */
	bool boxed;      /* passed as an object, so only the value tells its type */
	struct value value;
	struct type type;
};

/* Zeroed is empty. */
struct attribute_values {
	VECTOR(struct attribute_value) list; /* in the order of the attributes, then as written */
	/* Before version 29, by position: the method that a generator was seen to call, or NONE. */
	VECTOR(uint32_t) constructors;
	/* The attributes from this position on could not be decoded, and have no values. */
	uint32_t decoded;
	bool damaged; /* if not, decoding stopped for lack of the binary */
};

/* Appends to `ret`. Before version 29 nothing is stored: the list stays empty, with no damage. */
void attribute_values_read(const struct game *game, const struct attributes *attributes,
                           struct attribute_values *ret);

static inline void attribute_values_deinit(struct attribute_values *values)
{
	vector_deinit(&values->list);
	vector_deinit(&values->constructors);
}
