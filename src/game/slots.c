#include "game/slots.h"

#include "base/hash.h"
#include "base/sort.h"
#include "base/vector.h"
#include "game/generics.h"

enum {
	/* Words that may lie between two slots of one run. */
	RUN_GAP_WORDS = 4,
	/* Fewer slots than this, away from the others, are taken for chance. */
	SHORTEST_RUN = 8,
};

struct slot_index {
	VECTOR(uint64_t) entries; /* RVA << 32 | encoded reference */
	uint32_t *of_literal;     /* RVA plus one */
	uint32_t table_sizes[REFERENCE_KIND_COUNT];
};

static void measure_tables(const struct game *game, uint32_t *sizes)
{
	sizes[REFERENCE_CLASS] = sizes[REFERENCE_TYPE] = game_array(game, ARRAY_TYPES)->count;
	sizes[REFERENCE_METHOD] = metadata_count(game->metadata, SECTION_METHODS);
	sizes[REFERENCE_FIELD] = metadata_count(game->metadata, SECTION_FIELD_REFS);
	sizes[REFERENCE_FIELD_DATA] = game->version >= V(29) ? sizes[REFERENCE_FIELD] : 0;
	sizes[REFERENCE_LITERAL] = metadata_literal_count(game->metadata);
	sizes[REFERENCE_SPEC] = spec_count(game);
}

static void add_slot(const struct game *game, struct slot_index *index, uint64_t va, uint32_t word)
{
	struct reference reference = reference_decode(game->metadata, word);
	uint64_t rva = va - game->binary->base;

	if (reference.index < index->table_sizes[reference.kind] && rva < NONE)
		(void)vector_push(&index->entries, rva << 32 | word);
}

/* Before version 27 a table gives each slot's address, and each list that uses it its content. */
static void read_usage_pairs(const struct game *game, struct slot_index *index)
{
	const struct array *usages = game_array(game, ARRAY_USAGES);
	uint8_t *seen = memory_new(uint8_t, usages->count);

	for (uint32_t row = 0; seen && row < metadata_count(game->metadata, SECTION_USAGE_PAIRS);
	     row++) {
		uint32_t slot = metadata_cell(game->metadata, COL_USAGE_PAIR_SLOT, row);
		if (slot >= usages->count || seen[slot] || !array_at(usages, slot))
			continue;
		seen[slot] = true;
		add_slot(game, index, array_at(usages, slot),
		         metadata_cell(game->metadata, COL_USAGE_PAIR_REFERENCE, row));
	}
	free(seen);
	sort_numbers(index->entries.items, index->entries.count, 32);
}

/* From version 27 a slot starts out holding its own reference, with the lowest bit set. */
static void scan_segment(const struct game *game, const struct segment *segment,
                         struct slot_index *index)
{
	unsigned word = game->binary->pointer_size;
	struct span bytes = segment->bytes;

	for (size_t at = -segment->va % word; at < bytes.size; at += word) {
		uint32_t low = (uint32_t)span_uint(bytes, at, 4);
		if ((low & 1) && low >> 29 && (word == 4 || !span_uint(bytes, at + 4, 4)))
			add_slot(game, index, segment->va + at, low);
	}
}

static size_t run_length(const uint64_t *entries, size_t count, unsigned word)
{
	size_t length = 1;

	while (length < count &&
	       (entries[length] >> 32) - (entries[length - 1] >> 32) <= (RUN_GAP_WORDS + 1) * word)
		length++;
	return length;
}

static size_t count_new_values(const uint64_t *run, size_t length, struct map *seen)
{
	size_t fresh = 0;

	for (size_t i = 0; i < length; i++) {
		uint32_t *slot = map_slot(seen, (uint32_t)run[i]);
		if (slot && *slot == MAP_ABSENT) {
			*slot = 0;
			fresh++;
		}
	}
	return fresh;
}

/*
 * Other data can look like a slot. True slots come from one source file, so they lie together,
 * and none repeats a value. Keeps the longest run, and other runs that are long and hold new
 * values.
 */
static void drop_accidents(const struct game *game, struct slot_index *index)
{
	uint64_t *entries = index->entries.items;
	size_t count = index->entries.count;
	unsigned word = game->binary->pointer_size;
	size_t longest_at = 0;
	size_t longest = 0;
	size_t kept = 0;
	struct map seen = { 0 };

	for (size_t at = 0, length; at < count; at += length) {
		length = run_length(entries + at, count - at, word);
		if (length > longest) {
			longest = length;
			longest_at = at;
		}
	}
	for (size_t at = 0, length; at < count; at += length) {
		length = run_length(entries + at, count - at, word);
		if (at != longest_at) {
			if (length < SHORTEST_RUN)
				continue;
			/* The longest run lies at the end of the kept ones once it was passed. */
			if (!seen.count)
				count_new_values(at < longest_at ? entries + longest_at : entries,
				                 longest, &seen);
			if (count_new_values(entries + at, length, &seen) < length - length / 8)
				continue;
		}
		memmove(entries + kept, entries + at, length * sizeof(*entries));
		kept += length;
	}
	index->entries.count = kept;
	map_deinit(&seen);
}

static void destroy_index(void *pointer)
{
	struct slot_index *index = pointer;

	vector_deinit(&index->entries);
	free(index->of_literal);
	free(index);
}

static void *create_index(const void *owner)
{
	const struct game *game = owner;
	struct slot_index *index = memory_new(struct slot_index, 1);

	if (!index || !game->binary)
		return index;
	measure_tables(game, index->table_sizes);
	if (game->version < V(27)) {
		read_usage_pairs(game, index);
	} else {
		for (size_t i = 0; i < game->binary->segment_count; i++)
			if (game->binary->segments[i].writable)
				scan_segment(game, &game->binary->segments[i], index);
		drop_accidents(game, index);
	}
	index->of_literal = memory_new(uint32_t, index->table_sizes[REFERENCE_LITERAL]);
	for (size_t i = index->entries.count; index->of_literal && i--;) {
		struct reference reference =
			reference_decode(game->metadata, (uint32_t)index->entries.items[i]);
		if (reference.kind == REFERENCE_LITERAL)
			index->of_literal[reference.index] =
				(uint32_t)(index->entries.items[i] >> 32) + 1;
	}
	return index;
}

static struct lazy_kind index_kind = { .create = create_index, .destroy = destroy_index };

size_t slots_count(const struct game *game)
{
	const struct slot_index *index = game_index(game, &index_kind);

	return index ? index->entries.count : 0;
}

struct slot slots_at(const struct game *game, size_t position)
{
	const struct slot_index *index = game_index(game, &index_kind);

	if (!index || position >= index->entries.count)
		return (struct slot){ 0 };
	uint64_t entry = index->entries.items[position];
	return (struct slot){ game->binary->base + (entry >> 32),
		              reference_decode(game->metadata, (uint32_t)entry) };
}

bool slots_find(const struct game *game, uint64_t va, struct reference *ret)
{
	const struct slot_index *index = game_index(game, &index_kind);

	if (!index || !index->entries.count)
		return false;
	const uint64_t *entries = index->entries.items;
	uint64_t rva = va - game->binary->base;
	if (rva < entries[0] >> 32 || rva > entries[index->entries.count - 1] >> 32)
		return false;
	/* Where the slots have no gaps, the address gives the position. */
	size_t at = (rva - (entries[0] >> 32)) >> (game->binary->pointer_size == 8 ? 3 : 2);
	if (at >= index->entries.count || entries[at] >> 32 != rva)
		at = sort_lower_bound(entries, index->entries.count, rva << 32);
	if (entries[at] >> 32 != rva)
		return false;
	*ret = reference_decode(game->metadata, (uint32_t)entries[at]);
	return true;
}

uint64_t slots_of_literal(const struct game *game, uint32_t literal)
{
	const struct slot_index *index = game_index(game, &index_kind);

	if (!index || literal >= index->table_sizes[REFERENCE_LITERAL] ||
	    !index->of_literal[literal])
		return 0;
	return game->binary->base + index->of_literal[literal] - 1;
}
