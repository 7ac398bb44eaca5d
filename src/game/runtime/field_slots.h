/* The usage slots through which code holds a field: its handle, or the address of its data. */
#pragma once

#include "game/runtime/usage_slots.h"

/* In the order of their addresses. The low half of each is a position for usage_slots_at. */
struct field_slots {
	const uint64_t *packed;
	size_t count;
};

/* The slots are looked for only if fieldRefs names the field. */
struct field_slots field_slots_of(const struct game *game, uint32_t field);
