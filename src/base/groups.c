#include "base/groups.h"

#include "base/memory.h"

struct groups *groups_create(uint32_t key_count, size_t row_count)
{
	if (row_count >= UINT32_MAX) { /* a position would not fit its cell */
		memory_note_failure();
		return NULL;
	}
	size_t heading = sizeof(struct groups) / sizeof(uint32_t);
	struct groups *groups =
		memory_zeroed(heading + key_count + 2 + row_count, sizeof(uint32_t));

	if (groups)
		groups->key_count = key_count;
	return groups;
}

/* Turns the counts into start positions. Key k's start is left in cell k + 1, where groups_place()
 * advances it. Once all items are placed, that cell holds the start of key k + 1. */
void groups_arrange(struct groups *groups)
{
	for (size_t key = 0; key < groups->key_count; key++)
		groups->cells[key + 2] += groups->cells[key + 1];
}
