#include "game/registration/structure.h"

#include "metadata/version.h"

enum {
	SAMPLE_ROWS = 32,
	BLOCK_SIZE = 128,
};

bool structure_has(const struct member_layout *member, unsigned version)
{
	return version_within(version, member->first_version, member->last_version);
}

uint64_t structure_offset(const struct structure_layout *layout, unsigned version,
                          const struct binary *binary, unsigned array)
{
	uint64_t words = 0;

	for (size_t i = 0; i < layout->count; i++) {
		const struct member_layout *member = &layout->members[i];
		if (!structure_has(member, version))
			continue;
		if (member->array == array)
			break;
		words += member->count == COUNT_ELSEWHERE ? 1 : 2;
	}
	return words * binary->pointer_size;
}

/* Samples the rows. A wrong layout gives many bad pointers, while one damaged pointer must not
 * refuse the game. */
static bool mostly_holds_code(const struct binary *binary, const struct array *array)
{
	uint32_t samples = MINIMUM(array->count, SAMPLE_ROWS);
	uint32_t bad = 0;

	for (uint32_t i = 0; i < samples; i++) {
		uint32_t row = (uint32_t)((uint64_t)i * array->count / samples);
		uint64_t pointer = array_uint(array, row, 0, binary->pointer_size);
		bad += pointer && !binary_is_code_pointer(binary, pointer);
	}
	return bad <= (samples + 2) / 4;
}

void structure_clear(const struct structure_layout *layout, struct array *arrays)
{
	for (size_t i = 0; i < layout->count; i++)
		arrays[layout->members[i].array] = (struct array){ 0 };
}

bool structure_read(const struct structure_layout *layout, unsigned version,
                    const struct binary *binary, uint64_t va, struct array *arrays)
{
	unsigned word = binary->pointer_size;

	if (!binary_is_mapped(binary, va, word))
		return false;
	structure_clear(layout, arrays);
	for (size_t i = 0; i < layout->count; i++) {
		const struct member_layout *member = &layout->members[i];
		if (!structure_has(member, version))
			continue;
		uint64_t count = member->count == COUNT_STORED ? binary_uint(binary, va, 4) : 0;
		va += member->count == COUNT_ELSEWHERE ? 0 : word;
		struct array *array = &arrays[member->array];
		if (!array_init(binary, binary_word(binary, va), count,
		                member->row_words * word + member->row_bytes, array) ||
		    (member->holds_code && !mostly_holds_code(binary, array)))
			return false;
		va += word;
	}
	return true;
}

void structure_recount(const struct binary *binary, struct array *array, uint64_t count)
{
	array_init(binary, array->va, count, array->stride, array);
}

/* Without an early exit, so that the compiler turns it into vector instructions. */
static bool block_holds(struct span block, uint32_t value)
{
	uint32_t hits = 0;

	for (size_t at = 0; at < BLOCK_SIZE; at += 4)
		hits |= -(uint32_t)((uint32_t)span_uint((struct span){ block.data + at, 4 }, 0,
		                                        4) == value);
	return hits;
}

static bool scan_segment(const struct binary *binary, const struct segment *segment, uint32_t value,
                         bool (*found)(void *context, uint64_t va), void *context)
{
	unsigned word = binary->pointer_size;

	for (size_t at = -segment->va % word; at < segment->bytes.size; at += BLOCK_SIZE) {
		struct span block = span_first(span_from(segment->bytes, at), BLOCK_SIZE);
		if (block.size == BLOCK_SIZE && !block_holds(block, value))
			continue;
		for (size_t within = 0; within < block.size; within += word)
			if (span_uint(block, within, 4) == value &&
			    found(context, segment->va + at + within))
				return true;
	}
	return false;
}

/* Relocated pointers need writable memory, so that is where the structures usually are. */
static int search_order(const struct segment *segment)
{
	if (segment->writable)
		return 0;
	return segment->executable ? 2 : 1;
}

bool structure_scan(const struct binary *binary, uint32_t value,
                    bool (*found)(void *context, uint64_t va), void *context)
{
	for (int order = 0; order <= 2; order++)
		for (size_t i = 0; i < binary->segment_count; i++)
			if (search_order(&binary->segments[i]) == order &&
			    scan_segment(binary, &binary->segments[i], value, found, context))
				return true;
	return false;
}
