/* What the files of types and fields say about marshalling. */
#pragma once

#include "text/spelling/spell.h"

spell_notes marshalling_lines_write_type(struct buffer *out, const struct view *view,
                                         uint32_t definition);
void marshalling_lines_write_field(struct buffer *out, const struct view *view, uint32_t field);

/* The GUID at this address, as Guid.ToString() writes it. False if it is not mapped. */
bool marshalling_lines_spell_guid(struct buffer *out, const struct binary *binary, uint64_t va);
/* "marshal-to-native", ... for an enum marshalling_part; NULL for one that is no function. */
const char *marshalling_lines_key(unsigned part);
