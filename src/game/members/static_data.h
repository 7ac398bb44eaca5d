/* The raw bytes with which static arrays are filled. No length is stored: the field's type
 * has it. */
#pragma once

#include "game/game.h"

enum static_data_status {
	STATIC_DATA_ABSENT,
	STATIC_DATA_EXACT,
	/* Only the binary has the size of its type, so the bytes run up to the next
	 * stored value. */
	STATIC_DATA_INFERRED,
	STATIC_DATA_DAMAGED,
};

/* `ret` is empty unless the bytes are found. */
enum static_data_status static_data_of(const struct game *game, uint32_t field, struct span *ret);
