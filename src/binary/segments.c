#include "binary/segments.h"

#include <inttypes.h>

static bool check_extent(const struct binary *binary, const struct segment *segment,
                         struct error *err)
{
	uint64_t last_address = binary->pointer_size == 8 ? UINT64_MAX : UINT32_MAX;

	if (segment->va > last_address || segment->size > last_address - segment->va)
		return error_set(err, ERROR_DAMAGED,
		                 "the segment at 0x%" PRIx64 " runs past the end of memory",
		                 segment->va);
	if (segment->size > LIMIT_INPUT_SIZE)
		return error_set(err, ERROR_LIMIT,
		                 "the segment at 0x%" PRIx64 " is larger than the limit of %" PRIu64
		                 " GiB",
		                 segment->va, LIMIT_INPUT_SIZE >> 30);
	return true;
}

/* Segments may share a page of the file, but must not multiply what a scan has to read. */
static bool repeats_file(const struct binary *binary, const struct segment *added)
{
	uint64_t loaded = added->file_offset == BINARY_NO_OFFSET ? 0 : added->bytes.size;

	for (size_t i = 0; i < binary->segment_count; i++)
		if (binary->segments[i].file_offset != BINARY_NO_OFFSET)
			loaded += binary->segments[i].bytes.size;
	return loaded / 2 > binary->details->file.size;
}

bool segments_add(struct binary *binary, struct segment segment, struct error *err)
{
	struct segment *list = binary->segments;
	size_t count = binary->segment_count;
	size_t place = count;

	if (!segment.size)
		return true;
	if (!check_extent(binary, &segment, err))
		return false;
	if (count == LIMIT_SEGMENT_COUNT)
		return error_set(err, ERROR_LIMIT, "more than the limit of %d segments",
		                 LIMIT_SEGMENT_COUNT);
	segment.bytes = span_first(segment.bytes, segment.size);
	if (repeats_file(binary, &segment))
		return error_set(err, ERROR_DAMAGED, "segments load the same bytes many times");
	while (place && list[place - 1].va > segment.va)
		place--;
	if ((place && segment.va - list[place - 1].va < list[place - 1].size) ||
	    (place < count && list[place].va - segment.va < segment.size))
		return error_set(err, ERROR_DAMAGED,
		                 "the segment at 0x%" PRIx64 " overlaps another", segment.va);
	memmove(&list[place + 1], &list[place], (count - place) * sizeof(*list));
	list[place] = segment;
	binary->segment_count++;
	return true;
}

/* Takes the first `size` bytes off a segment. */
static struct segment take_front(struct segment *segment, uint64_t size)
{
	struct segment front = *segment;

	front.size = size;
	segment->va += size;
	segment->size -= size;
	segment->bytes = span_from(segment->bytes, size);
	segment->file_offset += size;
	return front;
}

static bool holds_section(const struct segment *segment, const struct section_range *section)
{
	uint64_t distance = section->va - segment->va;

	return section->size && distance < segment->size &&
	       section->size <= segment->size - distance;
}

bool segments_add_split(struct binary *binary, struct segment segment,
                        const struct section_range *sections, size_t count, struct error *err)
{
	bool has_code = false;
	bool is_first = true;

	for (size_t i = 0; segment.executable && i < count; i++)
		has_code |= sections[i].is_code && holds_section(&segment, &sections[i]);
	/* Sections are optional, so ones that make no sense are ignored, not refused. */
	for (size_t i = 0; has_code && i < count; i++) {
		if (!holds_section(&segment, &sections[i]))
			continue;
		if (binary->segment_count >= LIMIT_SEGMENT_COUNT / 2) {
			segment.executable = true;
			break;
		}
		if (!is_first && sections[i].is_code != segment.executable &&
		    !segments_add(binary, take_front(&segment, sections[i].va - segment.va), err))
			return false;
		segment.executable = sections[i].is_code;
		is_first = false;
	}
	return segments_add(binary, segment, err);
}

bool segments_locate(const struct binary *binary, struct segment *segment, uint64_t stored_size,
                     uint64_t dump_origin, struct error *err)
{
	struct span file = binary->details->file;

	if (binary->is_dump)
		segment->file_offset = segment->va - dump_origin;
	stored_size = MINIMUM(stored_size, segment->size);
	struct span rest = span_from(file, segment->file_offset);
	if (rest.size < stored_size)
		return error_set(
			err, ERROR_DAMAGED,
			"the file is cut short: it has %zu bytes, but a segment of %" PRIu64
			" starts at %" PRIu64,
			file.size, stored_size, segment->file_offset);
	segment->bytes = span_first(rest, binary->is_dump ? segment->size : stored_size);
	return true;
}

bool patcher_enter(struct patcher *patcher, uint64_t va, uint64_t value)
{
	struct binary *binary = patcher->binary;
	const struct segment *found = binary_segment(binary, va);
	unsigned width = binary->pointer_size;

	if (!found || patcher->out_of_memory ||
	    span_from(found->bytes, va - found->va).size < width)
		return false;
	size_t index = found - binary->segments;
	struct segment *segment = &binary->segments[index];

	if (!patcher->copies[index]) {
		if (span_uint(segment->bytes, va - segment->va, width) == value)
			return false;
		uint8_t *copy = binary_allocate(binary, segment->bytes.size);
		if (!copy) {
			patcher->out_of_memory = true;
			return false;
		}
		pages_copy(copy, segment->bytes);
		segment->bytes.data = patcher->copies[index] = copy;
	}
	patcher->va = segment->va;
	patcher->word_starts = segment->bytes.size - width + 1;
	patcher->bytes = patcher->copies[index];
	return true;
}
