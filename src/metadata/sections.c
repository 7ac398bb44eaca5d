/* The header's table of sections, and the bytes of the file that it leaves unclaimed. */
#include "metadata/header.h"

#include "base/reader.h"

enum {
	FIRST_DESCRIPTOR = 8,
	/* A gap between sections that is shorter than this is only alignment. */
	SMALLEST_ROOM = 8,
	LARGEST_USUAL_GAP = 4096,
};

static bool section_exists(enum section section, unsigned version)
{
	return version_within(version, section_layouts[section].first_version,
	                      section_layouts[section].last_version);
}

static uint32_t header_size(unsigned version)
{
	unsigned descriptor_size = version >= V(38) ? 12 : 8;
	uint32_t size = FIRST_DESCRIPTOR;

	for (enum section section = 0; section < SECTION_COUNT; section++)
		size += section_exists(section, version) ? descriptor_size : 0;
	return size;
}

bool sections_follow_header(struct span file, unsigned version)
{
	return span_uint(file, FIRST_DESCRIPTOR, 4) == header_size(version);
}

/* Translation tools move these to the end of the file, and often leave a wrong size. */
static bool holds_text(enum section section)
{
	return section == SECTION_LITERAL_DATA || section == SECTION_STRINGS ||
	       section == SECTION_DEFAULT_DATA;
}

/* From `position` to the next section or the end of the file. Empty inside a section. */
static struct span unclaimed_at(const struct metadata *metadata, uint64_t position)
{
	uint64_t start = header_size(metadata->version);
	uint64_t end = metadata->file.size;

	for (enum section section = 0; section < SECTION_COUNT; section++) {
		const struct table *table = &metadata->tables[section];

		if (!table->bytes.size)
			continue;
		if (table->offset <= position)
			start = MAXIMUM(start, table->offset + table->bytes.size);
		else
			end = MINIMUM(end, table->offset);
	}
	if (position < start || (end < metadata->file.size && end - start < SMALLEST_ROOM))
		return SPAN_EMPTY;
	return span_from(span_first(metadata->file, end), position);
}

struct span metadata_unclaimed_from(const struct metadata *metadata, enum section heap,
                                    uint32_t index)
{
	/* The game's index is signed, so the sum may wrap. */
	uint32_t position = metadata->tables[heap].offset + index;

	return index == NONE ? SPAN_EMPTY : unclaimed_at(metadata, position);
}

static void measure_reaches(struct metadata *metadata)
{
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		struct table *table = &metadata->tables[section];

		table->reach = table->bytes;
		if (holds_text(section) && table->bytes.size)
			table->reach.size +=
				unclaimed_at(metadata, table->offset + table->bytes.size).size;
	}
}

/* Tells a file that was cut short from one with a scrambled header. A cut file still lists its
 * sections in order, except for those that a translation tool moved to its end. */
struct section_survey {
	uint64_t end;       /* of the sections that stay in place */
	uint64_t moved_end; /* of the others */
	bool may_skip;
	bool is_disordered;
};

static void survey_add(struct section_survey *survey, enum section section, uint64_t offset,
                       uint64_t size)
{
	if (section == SECTION_LITERALS || holds_text(section)) {
		survey->moved_end = MAXIMUM(survey->moved_end, offset + size);
		survey->may_skip = true;
		return;
	}
	survey->is_disordered |= offset < survey->end ||
	                         (offset - survey->end >= LARGEST_USUAL_GAP && !survey->may_skip);
	survey->end = offset + size;
	survey->may_skip = false;
}

static bool refuse_sections(const struct metadata *metadata, const struct section_survey *survey,
                            enum section outside, struct error *err)
{
	uint64_t end = MAXIMUM(survey->end, survey->moved_end);

	if (!survey->is_disordered && end > metadata->file.size && end / 4 <= survey->end)
		return error_set(err, ERROR_DAMAGED,
		                 "cut short: %zu bytes, but its tables end at %llu; copy it again",
		                 metadata->file.size, (unsigned long long)end);
	return error_set(err, ERROR_PROTECTED,
	                 "the section table is out of order and has no valid place for %s: it is "
	                 "encrypted or was changed by the studio",
	                 section_layouts[outside].name);
}

bool sections_read(struct metadata *metadata, struct error *err)
{
	struct reader header = reader_at(metadata->file, FIRST_DESCRIPTOR);
	uint64_t lowest = header_size(metadata->version);
	struct section_survey survey = { .end = lowest };
	enum section outside = SECTION_COUNT;

	for (enum section section = 0; section < SECTION_COUNT; section++) {
		struct table *table = &metadata->tables[section];

		*table = (struct table){ .present = section_exists(section, metadata->version) };
		if (!table->present)
			continue;
		table->offset = reader_u32(&header);
		uint64_t size = reader_u32(&header);

		table->count = metadata->version >= V(38) ? reader_u32(&header) : 0;
		if (!size)
			continue;
		survey_add(&survey, section, table->offset, size);
		if (holds_text(section) && table->offset < metadata->file.size)
			size = MINIMUM(size, metadata->file.size - table->offset);
		if (table->offset < lowest ||
		    !span_sub(metadata->file, table->offset, size, &table->bytes))
			outside = MINIMUM(outside, section);
	}
	if (header.failed)
		return error_set(err, ERROR_DAMAGED, "cut short inside the header; copy it again");
	if (outside != SECTION_COUNT)
		return refuse_sections(metadata, &survey, outside, err);
	measure_reaches(metadata);
	return true;
}
