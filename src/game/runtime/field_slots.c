#include "game/runtime/field_slots.h"

#include "base/sort.h"
#include "base/vector.h"
#include "game/members/field.h"

/* Sorted pairs of a field and a number. */
struct field_pairs {
	VECTOR(uint64_t) list;
};

static void add_pair(struct field_pairs *pairs, const struct game *game, uint32_t field_ref,
                     uint32_t number)
{
	struct type owner;
	uint64_t field = field_of_reference(game, field_ref, &owner);

	if (field != NONE)
		(void)vector_push(&pairs->list, field << 32 | number);
}

static struct field_pairs *sort_pairs(struct field_pairs *pairs)
{
	if (pairs)
		sort_numbers(pairs->list.items, pairs->list.count, 32);
	return pairs;
}

static void *pair_references(const void *owner)
{
	const struct game *game = owner;
	struct field_pairs *pairs = memory_new(struct field_pairs, 1);

	for (uint32_t row = 0; pairs && row < metadata_count(game->metadata, SECTION_FIELD_REFS);
	     row++)
		add_pair(pairs, game, row, row);
	return sort_pairs(pairs);
}

static void *pair_slots(const void *game)
{
	struct field_pairs *pairs = memory_new(struct field_pairs, 1);
	size_t count = usage_slots_count(game);

	for (uint32_t position = 0; pairs && position < count; position++) {
		struct reference reference = usage_slots_at(game, position).reference;
		if (reference.kind == REFERENCE_FIELD || reference.kind == REFERENCE_FIELD_DATA)
			add_pair(pairs, game, reference.index, position);
	}
	return sort_pairs(pairs);
}

static void destroy_pairs(void *pairs)
{
	vector_deinit(&((struct field_pairs *)pairs)->list);
	free(pairs);
}

static struct field_slots find_run(const struct game *game, struct lazy_kind *kind, uint64_t field)
{
	const struct field_pairs *pairs = game_index(game, kind);

	if (!pairs || !pairs->list.count)
		return (struct field_slots){ 0 };
	size_t first = sort_lower_bound(pairs->list.items, pairs->list.count, field << 32);
	size_t end = first;
	while (end < pairs->list.count && pairs->list.items[end] >> 32 == field)
		end++;
	return (struct field_slots){ pairs->list.items + first, end - first };
}

struct field_slots field_slots_of(const struct game *game, uint32_t field)
{
	static struct lazy_kind references = { .create = pair_references,
		                               .destroy = destroy_pairs };
	static struct lazy_kind slots = { .create = pair_slots, .destroy = destroy_pairs };

	if (!game->binary || !find_run(game, &references, field).count)
		return (struct field_slots){ 0 };
	return find_run(game, &slots, field);
}
