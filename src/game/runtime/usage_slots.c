#include "game/runtime/usage_slots.h"

#include "base/sort.h"
#include "base/vector.h"
#include "game/members/generics.h"

enum {
	/* How many words may separate two slots of one run. A dump needs more, because a slot that
	 * the game has used no longer looks like one. */
	RUN_GAP_WORDS = 4,
	DUMP_GAP_WORDS = 256,
	/* A shorter run, away from the longest, is taken for other data that looks like slots. */
	SHORTEST_RUN = 8,
	BLOCK_SIZE = 64,
};

struct slot_index {
	VECTOR(uint64_t) entries; /* RVA << 32 | encoded reference */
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

static bool is_in_table(const struct slot_index *index, struct reference reference)
{
	return reference.index < index->table_sizes[reference.kind];
}

static void add_slot(const struct game *game, struct slot_index *index, uint64_t va, uint32_t word)
{
	uint64_t rva = va - game->binary->base;

	if (is_in_table(index, reference_decode(game->metadata, word)) && rva < NONE)
		(void)vector_push(&index->entries, rva << 32 | word);
}

/* Before version 27, a table in the binary gives each slot's address, and the metadata's usage
 * pairs say what it holds. */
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
static bool is_encoded(uint64_t word)
{
	return word & 1 && word >> 29 && !(word >> 32);
}

/* The bits of an encoded reference that no index of this game reaches. */
static uint32_t unused_bits(const struct slot_index *index)
{
	uint32_t bits = 0x1ffffffe;

	for (size_t kind = 0; kind < REFERENCE_KIND_COUNT; kind++)
		while (bits && (bits & -bits) / 2 < index->table_sizes[kind])
			bits &= bits - 1;
	return bits;
}

/* It has no branch, so that the compiler makes it a few vector instructions. */
static bool block_may_hold_slot(struct span block, uint32_t unused)
{
	uint32_t found = 0;

	if (block.size != BLOCK_SIZE)
		return true;
	for (size_t at = 0; at < BLOCK_SIZE; at += 4) {
		uint32_t word = (uint32_t)span_uint((struct span){ block.data + at, 4 }, 0, 4);

		found |= ((word & (unused | 1)) == 1) & (word >> 29 != 0);
	}
	return found;
}

static void scan_segment(const struct game *game, const struct segment *segment,
                         struct slot_index *index)
{
	unsigned width = game->binary->pointer_size;
	uint32_t unused = unused_bits(index);

	for (size_t start = -segment->va % width; start < segment->bytes.size;
	     start += BLOCK_SIZE) {
		struct span block = span_first(span_from(segment->bytes, start), BLOCK_SIZE);

		if (!block_may_hold_slot(block, unused))
			continue;
		for (size_t at = 0; at < block.size; at += width) {
			uint64_t word =
				span_uint(block, at, (unsigned)MINIMUM(width, block.size - at));

			if (is_encoded(word))
				add_slot(game, index, segment->va + start + at, (uint32_t)word);
		}
	}
}

static size_t run_length(const struct binary *binary, const uint64_t *entries, size_t count)
{
	uint64_t step = (uint64_t)binary->pointer_size *
	                (1 + (binary->is_dump ? DUMP_GAP_WORDS : RUN_GAP_WORDS));
	size_t length = 1;

	while (length < count && (entries[length] >> 32) - (entries[length - 1] >> 32) <= step)
		length++;
	return length;
}

/* Rejects tables of other numbers that look like slots. Those match only in every second word, or
 * repeat a few values. */
static bool run_is_plausible(const struct binary *binary, const uint64_t *run, size_t length)
{
	size_t adjacent = 0;
	uint64_t values[SHORTEST_RUN];

	if (length < SHORTEST_RUN)
		return false;
	for (size_t i = 1; i < length; i++)
		adjacent += (run[i] >> 32) - (run[i - 1] >> 32) == binary->pointer_size;
	for (size_t i = 0; i < SHORTEST_RUN; i++)
		values[i] = (uint32_t)run[i];
	sort_numbers(values, SHORTEST_RUN, 0);
	return adjacent > length / 2 && sort_unique(values, SHORTEST_RUN) == SHORTEST_RUN;
}

/*
 * Other data can look like a slot. True slots come from one source file, so they lie together.
 * Keeps the longest run, and the others that are plausible.
 */
static void drop_accidents(const struct binary *binary, struct slot_index *index)
{
	uint64_t *entries = index->entries.items;
	size_t count = index->entries.count;
	size_t longest_at = 0;
	size_t longest = 0;
	size_t kept = 0;

	for (size_t at = 0, length; at < count; at += length) {
		length = run_length(binary, entries + at, count - at);
		if (length > longest) {
			longest = length;
			longest_at = at;
		}
	}
	for (size_t at = 0, length; at < count; at += length) {
		length = at == longest_at ? longest : run_length(binary, entries + at, count - at);
		if (at != longest_at && !run_is_plausible(binary, entries + at, length))
			continue;
		memmove(entries + kept, entries + at, length * sizeof(*entries));
		kept += length;
	}
	index->entries.count = kept;
}

static void destroy_index(void *pointer)
{
	struct slot_index *index = pointer;

	vector_deinit(&index->entries);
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
		return index;
	}
	for (size_t i = 0; i < game->binary->segment_count; i++)
		if (game->binary->segments[i].writable)
			scan_segment(game, &game->binary->segments[i], index);
	drop_accidents(game->binary, index);
	return index;
}

static struct lazy_kind index_kind = { .create = create_index, .destroy = destroy_index };

size_t usage_slots_count(const struct game *game)
{
	const struct slot_index *index = game_index(game, &index_kind);

	return index ? index->entries.count : 0;
}

struct usage_slot usage_slots_at(const struct game *game, size_t position)
{
	const struct slot_index *index = game_index(game, &index_kind);

	if (!index || position >= index->entries.count)
		return (struct usage_slot){ 0 };
	uint64_t entry = index->entries.items[position];
	return (struct usage_slot){ game->binary->base + (entry >> 32),
		                    reference_decode(game->metadata, (uint32_t)entry) };
}

bool usage_slots_find(const struct game *game, uint64_t va, struct reference *ret)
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

bool usage_slots_decode(const struct game *game, uint64_t va, struct reference *ret)
{
	const struct slot_index *index = game_index(game, &index_kind);
	uint64_t word = binary_word(game->binary, va);

	*ret = reference_decode(game->metadata, (uint32_t)word);
	return index && game->version >= V(27) && is_encoded(word) && is_in_table(index, *ret);
}

/* By literal: its slot's position plus one. */
static void *index_literals(const void *owner)
{
	const struct game *game = owner;
	uint32_t *positions = memory_new(uint32_t, metadata_literal_count(game->metadata));

	for (size_t i = usage_slots_count(game); positions && i--;) {
		struct reference reference = usage_slots_at(game, i).reference;

		if (reference.kind == REFERENCE_LITERAL)
			positions[reference.index] = (uint32_t)i + 1;
	}
	return positions;
}

uint64_t usage_slots_of_literal(const struct game *game, uint32_t literal)
{
	static struct lazy_kind kind = { .create = index_literals, .destroy = free };
	const uint32_t *positions =
		literal < metadata_literal_count(game->metadata) ? game_index(game, &kind) : NULL;

	return positions && positions[literal] ? usage_slots_at(game, positions[literal] - 1).va
	                                       : 0;
}

uint64_t usage_slots_of_pair(const struct game *game, uint32_t pair)
{
	return array_at(game_array(game, ARRAY_USAGES),
	                metadata_cell(game->metadata, COL_USAGE_PAIR_SLOT, pair));
}
