/* The binary's own symbols by address, for native code. The index is built at first use. */
#pragma once

#include "game/functions/function.h"

/* The first that the binary lists at this key; empty if there is none. */
struct span symbols_name(const struct game *game, uint32_t key);
/* The lowest key above `key` that has a symbol, or NONE. */
uint32_t symbols_next(const struct game *game, uint32_t key);
