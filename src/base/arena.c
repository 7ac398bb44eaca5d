#include "base/arena.h"

#include "base/memory.h"

enum {
	FIRST_BLOCK_SIZE = 1024,
	LARGEST_BLOCK_SIZE = 256 * 1024,
};

struct arena_block {
	struct arena_block *older;
	size_t used;
	size_t size;
	_Alignas(8) uint8_t bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->newest;

	if (size > SIZE_MAX / 2) {
		memory_note_failure();
		return NULL;
	}
	size = (size + 7) & ~(size_t)7;
	if (!block || size > block->size - block->used) {
		size_t room =
			block ? MINIMUM(block->size, LARGEST_BLOCK_SIZE / 2) * 2 : FIRST_BLOCK_SIZE;
		room = MAXIMUM(room, size);
		block = memory_zeroed(1, sizeof(*block) + room);
		if (!block)
			return NULL;
		block->older = arena->newest;
		block->size = room;
		arena->newest = block;
	}
	block->used += size;
	return block->bytes + block->used - size;
}

char *arena_copy(struct arena *arena, struct span text)
{
	char *copy = arena_alloc(arena, text.size + 1);

	if (copy && text.size)
		memcpy(copy, text.data, text.size);
	return copy;
}

void arena_deinit(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;
		arena->newest = block->older;
		free(block);
	}
}
