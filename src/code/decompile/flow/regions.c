#include "code/decompile/flow/decisions.h"

/* A block's `mark` is 1 while it is in the region, and is not its head. */
bool region_holds(const struct region *region, const struct graph_block *block)
{
	return block->mark && block != region->blocks[0];
}

static bool may_join(const struct region *region, const struct graph_block *from, uint32_t position)
{
	const struct graph_block *block = from->successors[position];
	bool is_default = from->exit == GRAPH_SWITCH && position + 1 == from->successor_count;

	return region->entries[block->order] == block->entry_count && !block->is_loop_head &&
	       region->count < REGION_LIMIT &&
	       !(region->is_strict && (block->entry_count > 1 || is_default));
}

void region_gather(struct region *region, struct graph_block *head,
                   bool (*belongs)(struct region *region, const struct graph_block *block))
{
	for (uint32_t i = 0; i < region->count; i++)
		region->blocks[i]->mark = 0;
	region->blocks[0] = head;
	region->count = 1;
	for (uint32_t i = 0; i < region->count; i++) {
		const struct graph_block *from = region->blocks[i];

		workshop_spend(region->graph->shop, from->successor_count);
		for (uint32_t n = 0; n < from->successor_count; n++) {
			struct graph_block *block = from->successors[n];

			region->entries[block->order]++;
			if (may_join(region, from, n) && belongs(region, block)) {
				block->mark = 1;
				region->blocks[region->count++] = block;
			}
		}
	}
	for (uint32_t i = 0; i < region->count; i++)
		for (uint32_t n = 0; n < region->blocks[i]->successor_count; n++)
			region->entries[region->blocks[i]->successors[n]->order] = 0;
}

/* A table's cases are consecutive. */
static uint32_t case_of(struct workshop *shop, const struct graph_block *block,
                        struct course *course)
{
	const struct managed_type *type = block->value->type;
	uint32_t count = block->successor_count - 1;

	if (!count)
		return 0;
	uint64_t first = (uint64_t)syntax_integer(shop, block->cases[0]);
	uint64_t position = integer_extended(shop, type, course->value - first);

	if (course->rises)
		course->run =
			position < count ? 0 : MINIMUM(course->run, first - course->value - 1);
	return position < count ? (uint32_t)position : count;
}

struct graph_block *region_follow(const struct region *region, uint64_t *ret_run)
{
	struct graph_block *block = region->blocks[0];

	*ret_run = UINT64_MAX;
	do {
		struct course course = { .value = true, .run = UINT64_MAX };

		if (block->value && !syntax_evaluate(&region->probe, block->value, &course))
			return NULL;
		block = block->successors[block->exit == GRAPH_SWITCH && block->value
		                                  ? case_of(region->graph->shop, block, &course)
		                                  : !course.value];
		*ret_run = MINIMUM(*ret_run, course.run);
	} while (region_holds(region, block));
	return block;
}

void region_drop_rest(struct region *region)
{
	for (uint32_t i = 1; i < region->count; i++) {
		region->blocks[i]->exit = GRAPH_END;
		region->blocks[i]->value = NULL;
		region->blocks[i]->successor_count = 0;
	}
}
