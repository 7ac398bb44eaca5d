/* Which members the C# of a method may name. */
#pragma once

#include "code/decompile/syntax/builder.h"

bool access_to_field(const struct workshop *shop, const struct managed_field *field);
bool access_to_method(const struct workshop *shop, const struct managed_method *method);
/* The type that declares the field or method which this node names, though it may not; or NULL. */
const struct managed_type *access_denied_by(const struct workshop *shop, const struct syntax *node);
