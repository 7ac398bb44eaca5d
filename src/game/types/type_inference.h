/* Names type indices without the binary, from the index that each definition gives for itself. */
#pragma once

#include "game/type.h"

struct type byval_type(const struct game *game, uint32_t index);

/* "Int32", without its namespace; NULL for what is no primitive. */
const char *byval_primitive_name(enum type_code code);
/* A primitive's own code, else TYPE_VALUE or TYPE_CLASS. */
enum type_code byval_code(const struct game *game, uint32_t definition);
