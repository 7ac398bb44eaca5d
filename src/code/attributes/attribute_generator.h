/* Attribute arguments before version 29, which exist only as the code of a generator function. */
#pragma once

#include "game/attributes/attribute_values.h"

/*
 * Appends to the list, as attribute_values_read() does from version 29. What the code has but does
 * not show for certain is one value of TYPE_UNKNOWN. Does nothing if this build cannot read it.
 */
void attribute_generator_arguments(const struct game *game, const struct attributes *attributes,
                                   struct attribute_values *ret);
