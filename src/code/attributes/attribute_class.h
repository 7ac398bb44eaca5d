/* Private to generator.c: the members through which an attribute gets its arguments. */
#pragma once

#include "code/functions/owners.h"
#include "game/attributes/attribute_values.h"

enum {
	/* No more of an attribute class is looked at: itself and its bases, and their members. */
	ATTRIBUTE_CLASS_DEPTH = 8,
	ATTRIBUTE_CLASS_MEMBERS = 128,
};

struct attribute_class {
	const struct game *game;
	uint32_t chain[ATTRIBUTE_CLASS_DEPTH];
	unsigned depth;
	uint32_t constructors[ATTRIBUTE_CLASS_MEMBERS];
	unsigned constructor_count;
	bool takes_arguments; /* some constructor has parameters */
};

void attribute_class_init(struct attribute_class *class, const struct game *game,
                          uint32_t definition);

/* The one constructor, or the one property with a setter, that is among a body's owners; or NONE.
 */
uint32_t attribute_class_constructor(const struct attribute_class *class, struct owners owners);
uint32_t attribute_class_setter(const struct attribute_class *class, struct owners owners);

/* Whether a body is that of a base class's constructor without parameters. */
bool attribute_class_is_plain_base(const struct attribute_class *class, struct owners owners);

/* The `create` of a lazy kind that keeps one item for each method. */
void *attribute_class_create_method_array(const void *game);

/* A field, and the named argument that sets it. */
struct attribute_field {
	enum attribute_role role;
	uint32_t member; /* itself, or a property whose setter only stores to it; NONE if neither */
	struct type type;
	uint64_t offset;
	uint64_t end; /* of the field, which may be wider than a property's type */
};

/* The one that covers a byte of the object. */
struct attribute_field attribute_class_field(const struct attribute_class *class, uint64_t offset);
