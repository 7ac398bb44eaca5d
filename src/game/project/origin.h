/* Where an image came from. The build does not store it, so it is judged from the evidence. */
#pragma once

#include "game/game.h"

enum origin {
	ORIGIN_GAME,    /* the project's own scripts */
	ORIGIN_PACKAGE, /* a Unity package, or another library */
	ORIGIN_ENGINE,
	ORIGIN_RUNTIME, /* the class libraries of .NET */
};

enum origin origin_of_image(const struct game *game, uint32_t image);
const char *origin_name(enum origin origin); /* "game", ... */
