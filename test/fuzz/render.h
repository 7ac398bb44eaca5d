#pragma once

#include "input/inputs.h"

/*
 * Opens a game and renders every file of every view. Each name must be legal and lead back to its
 * file, and each text must be whole lines of valid UTF-8. `binary` may be NULL.
 */
void render_game(const struct input_file *metadata, const struct input_file *binary, bool stable);
