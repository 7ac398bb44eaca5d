/*
 * The C# compiler makes methods of its own out of a lambda, a local function, an iterator and an
 * async method, and names them or their types after the method that the programmer wrote. That
 * method is called their author here.
 */
#pragma once

#include "game/game.h"

/* NONE for a method that is not such a part, and where the code does not tell overloads apart. */
uint32_t authors_find(const struct game *game, uint32_t method);
