/* A property has no type or parameters of its own: its accessors tell them. */
#pragma once

#include "game/types/type.h"
#include "metadata/parameters.h"

struct property {
	uint32_t getter; /* method rows, or NONE */
	uint32_t setter;
	struct type type;
	struct parameters indices; /* of an indexer */
};

struct property property_at(const struct game *game, uint32_t row);
