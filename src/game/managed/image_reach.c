#include "game/managed/image_reach.h"

#include "base/memory.h"

struct reach {
	bool is_known;
	bool assemblies[];
};

static void *reaches_create(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_ASSEMBLIES));
}

static struct reach *follow_references(const struct metadata *metadata, uint32_t first)
{
	uint32_t count = metadata_count(metadata, SECTION_ASSEMBLIES);
	struct reach *reach =
		memory_zeroed(1, sizeof(*reach) + count * sizeof(reach->assemblies[0]));
	uint32_t *queue = reach ? memory_new(uint32_t, count) : NULL;
	uint32_t queued = 0;
	struct range rows;

	if (!queue) {
		free(reach);
		return NULL;
	}
	reach->is_known = metadata_count(metadata, SECTION_REFERENCED_ASSEMBLIES);
	reach->assemblies[queue[queued++] = first] = true;
	for (uint32_t next = 0; next < queued; next++) {
		reach->is_known &= metadata_range(metadata, COL_ASSEMBLY_REFERENCE_START,
		                                  COL_ASSEMBLY_REFERENCE_COUNT, queue[next],
		                                  SECTION_REFERENCED_ASSEMBLIES, &rows);
		for (uint32_t i = 0; i < rows.count; i++) {
			uint32_t assembly =
				metadata_cell(metadata, COL_REFERENCED_ASSEMBLY, rows.first + i);

			if (assembly < count && !reach->assemblies[assembly])
				reach->assemblies[queue[queued++] = assembly] = true;
		}
	}
	free(queue);
	return reach;
}

bool image_reaches(const struct game *game, uint32_t from, uint32_t to)
{
	static struct lazy_kind kind = { .create = reaches_create, .destroy = lazy_array_destroy };
	struct lazy_array *all = game_index(game, &kind);
	uint32_t start = metadata_cell(game->metadata, COL_IMAGE_ASSEMBLY, from);
	uint32_t goal = metadata_cell(game->metadata, COL_IMAGE_ASSEMBLY, to);

	if (!all || start >= all->count || goal >= all->count)
		return true;
	struct reach *reach = lazy_array_peek(all, start);

	if (!reach && (reach = follow_references(game->metadata, start)))
		reach = lazy_array_store(all, start, reach);
	return !reach || !reach->is_known || reach->assemblies[goal];
}
