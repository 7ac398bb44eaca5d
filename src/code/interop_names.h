/* The names that only the code of a P/Invoke or an internal call holds. */
#pragma once

#include "base/buffer.h"
#include "game/game.h"

/*
 * Appends both as UTF-8, unescaped. A stub that calls its entry directly has the library
 * "__Internal", and perhaps no entry. False, with nothing appended, if the code does not say for
 * certain.
 */
bool interop_names_read_import(const struct game *game, uint32_t method, struct buffer *library,
                               struct buffer *entry);
/* The string that the stub hands to the resolver. False if it is linked directly. */
bool interop_names_read_icall(const struct game *game, uint32_t method, struct span *ret);
