#include "code/analysis/builder.h"

void routine_deinit(struct routine *routine)
{
	vector_deinit(&routine->nodes);
	vector_deinit(&routine->blocks);
	vector_deinit(&routine->edges);
	vector_deinit(&routine->entries);
	vector_deinit(&routine->effects);
	vector_deinit(&routine->lists);
	vector_deinit(&routine->places);
	vector_deinit(&routine->calls);

	vector_deinit(&routine->uses);
	vector_deinit(&routine->addresses);
	vector_deinit(&routine->marks);
	vector_deinit(&routine->member_reads);
}

uint32_t list_new(struct analysis *an, const uint32_t *items, uint32_t count)
{
	struct routine *routine = &an->routine;
	size_t list = routine->lists.count;

	if (!count)
		return 0;
	if (!spend(an, count) || !vector_reserve(&routine->lists, list + 1 + count)) {
		an->steps_left = -1;
		return 0;
	}
	routine->lists.items[list] = count;
	for (uint32_t i = 0; i < count; i++)
		routine->lists.items[list + 1 + i] = items ? items[i] : IR_NONE;
	routine->lists.count += 1 + count;
	return (uint32_t)list;
}

void effect_add(struct analysis *an, ir_ref node)
{
	if (node != UNDEFINED && push_or_stop(an, &an->routine.effects, node))
		an->routine.blocks.items[an->block].effects.count++;
}
