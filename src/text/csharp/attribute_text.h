/* Custom attributes as C# writes them: [Range(0f, 1f)]. */
#pragma once

#include "game/attributes/attribute.h"
#include "text/spelling/spell.h"

/* What surrounds each attribute of a list. */
struct attribute_format {
	const char *before;
	const char *target; /* "return: ", or "" */
	const char *after;
	bool as_source; /* leaves out those that C# writes as a keyword, such as `params` */
};

spell_notes attribute_text_write_all(struct buffer *out, const struct view *view,
                                     const struct attributes *attributes,
                                     const struct attribute_format *format);
/* One of them. It decodes the whole list. */
spell_notes attribute_text_write(struct buffer *out, const struct view *view,
                                 const struct attributes *attributes, uint32_t position);

/* "Serializable" or "NonSerialized", which are stored as flags; or NULL. */
const char *attribute_text_of_flags(const struct game *game, enum member_kind kind, uint32_t row);
