/*
 * An internal call of the engine looks its function up by name once, and keeps the pointer in a
 * static word. Compilers copy that code into the callers within the same image, where only the word
 * still tells which method is meant.
 */
#pragma once

#include "game/game.h"

/* The internal call of this image that keeps its function at `address`, or NONE. */
uint32_t icall_caches_find(const struct game *game, uint32_t image, uint64_t address);
