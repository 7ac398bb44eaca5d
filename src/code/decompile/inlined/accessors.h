/* The methods that do nothing but get or set a field, as their own code shows. */
#pragma once

#include "code/decompile/syntax/builder.h"

/* Each is NULL unless there is one that the body may call. */
const struct managed_method *getter_of(const struct workshop *shop,
                                       const struct managed_field *field);
const struct managed_method *setter_of(const struct workshop *shop,
                                       const struct managed_field *field);
