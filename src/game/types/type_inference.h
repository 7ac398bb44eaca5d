/* Names type indices without the binary, from the index that each definition gives for itself. */
#pragma once

#include "game/types/type.h"

struct type type_inference_of(const struct game *game, uint32_t index);

/* "Int32", without its namespace; NULL for what is no primitive. */
const char *type_inference_primitive_name(enum type_code code);
/* A primitive's own code, else TYPE_VALUE or TYPE_CLASS. */
enum type_code type_inference_code(const struct game *game, uint32_t definition);
