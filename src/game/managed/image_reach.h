/* Which images the code of an image can name: those that it refers to, directly or not. */
#pragma once

#include "game/game.h"

/* True where the metadata does not tell. */
bool image_reaches(const struct game *game, uint32_t from, uint32_t to);
