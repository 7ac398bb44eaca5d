/* data/: the bytes of static array initialisers, and what a field's own file says of them. */
#pragma once

#include "text/spelling/spell.h"

#define DATA_FILES_SUFFIX ".bin"

bool data_files_has(const struct view *view, uint32_t field);
struct span data_files_bytes(const struct view *view, uint32_t field);

/* `data` or `data-hash`, `data-size` and `usage-slot` */
spell_notes data_files_write_lines(struct buffer *out, const struct view *view, uint32_t field);
