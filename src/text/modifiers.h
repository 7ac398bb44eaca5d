/* C# modifiers from flags. Each is followed by a space. */
#pragma once

#include "game/attribute.h"
#include "game/definition.h"

/* Of a field or a method; "" for one that only the compiler can name. */
const char *modifiers_access(uint32_t flags);

void modifiers_write_type(struct buffer *out, uint32_t flags, enum definition_kind kind);
void modifiers_write_field(struct buffer *out, uint32_t flags);
/* Also those of a property or an event, from one accessor. Nothing for NONE. */
void modifiers_write_method(struct buffer *out, const struct metadata *metadata, uint32_t method);

/* Modifiers that compilers store as attributes. */
enum marker {
	MARKER_PARAMS,
	MARKER_THIS,
	MARKER_READONLY,
	MARKER_REF_STRUCT,
	MARKER_ASYNC,
};

bool modifiers_marked(const struct game *game, struct attributes attributes, enum marker marker);
/* Whether a modifier says all that an attribute of this type does. */
bool modifiers_replace(const struct game *game, struct type attribute);
