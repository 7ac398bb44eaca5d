/* C# modifiers from flags. Each is followed by a space. */
#pragma once

#include "game/attributes/attribute.h"
#include "game/types/definition.h"
#include "text/csharp/declaration.h"

/* Of a field or a method; "" for one that only the compiler can name. */
const char *modifiers_access(uint32_t flags);
/* Of a method: "virtual ", "sealed override " and so on, or "". */
const char *modifiers_inheritance(uint32_t flags);

void modifiers_write_type(struct buffer *out, const struct game *game, uint32_t definition,
                          enum definition_kind kind);
void modifiers_write_field(struct buffer *out, uint32_t flags);
/* Also those of a property or an event, from one accessor. Nothing for NONE. */
void modifiers_write_method(struct buffer *out, const struct game *game, uint32_t method,
                            enum declaration_style style);
/* `readonly` and `async`, which tell how a method's body works. */
void modifiers_write_body(struct buffer *out, const struct game *game, uint32_t method);
/* The type of a field, a property or a result, with `ref` or `ref readonly`, and no space. */
spell_notes modifiers_write_held_type(struct buffer *out, const struct view *view, struct type type,
                                      struct attributes attributes);

/* Modifiers that compilers store as attributes. */
enum marker {
	MARKER_PARAMS,
	MARKER_THIS,
	MARKER_READONLY,
	MARKER_REF_STRUCT,
	MARKER_ASYNC,
};

bool modifiers_marked(const struct game *game, struct attributes attributes, enum marker marker);
/* Whether C# writes an attribute of this type as a modifier, so that it need not be shown too. */
bool modifiers_replace(const struct game *game, struct type attribute);
