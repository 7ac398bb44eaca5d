/*
 * The runtime's functions that fill usage slots. No symbol names them, so they are found by how a
 * sample of the game's methods call them, at first use.
 */
#pragma once

#include "game/game.h"

/* `called` is the key of the function that code calls, and `key` the same after stubs. NULL if it
 * is none of them. */
const char *initializers_name(const struct game *game, uint32_t called, uint32_t key);
