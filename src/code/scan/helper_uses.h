/* The runtime's helpers, recognised by how a sample of the methods call them, at first use. */
#pragma once

#include "code/functions/helpers.h"

/* `key` is that of the function after stubs. */
struct helper helper_uses_find(const struct game *game, uint32_t key);
