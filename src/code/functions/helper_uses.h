/* The functions of the runtime that are named by how a sample of the methods call them. */
#pragma once

#include "game/game.h"

/* As the generated C++ calls it; empty for any other function. */
struct span helper_uses_name(const struct game *game, uint32_t key);
