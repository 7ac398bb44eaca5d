/* Where every field of a type lies: as stored, or for a generic type as the runtime places it. */
#pragma once

#include "game/members/field.h"
#include "game/types/ancestry.h"
#include "game/types/type_size.h"

struct placed_field {
	uint32_t row;
	unsigned level;     /* of its owner in the ancestry, whose context its type is read in */
	struct field field; /* a struct's offsets are those of the unboxed value */
	struct type_size extent;
	bool computed; /* the offset is not stored */
};

/* Its contexts point into it: do not copy it. */
struct layout {
	/*
	 * Instance fields, those of the furthest base first; then the type's own statics. Each
	 * type's are in the order of their rows. No constants, and none without the binary.
	 */
	VECTOR(struct placed_field) fields;
	uint32_t size; /* of the object with its header, or of the unboxed value; 0 if unknown */
	bool damaged;  /* fields are missing */
	struct ancestry ancestry;
};

/* `type` is a definition or a generic instance. Borrows `context`, which may be NULL. */
void layout_init(struct layout *layout, const struct game *game, struct type type,
                 const struct type_context *context);
void layout_deinit(struct layout *layout);
