#pragma once

#include "base/span.h"

/* Whether C# needs an `@` to take it as a name. */
bool is_csharp_keyword(struct span name);
