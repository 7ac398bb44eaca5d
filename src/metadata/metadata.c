#include "metadata/metadata.h"

#include "base/limits.h"
#include "base/memory.h"
#include "metadata/header.h"
#include "metadata/members.h"
#include "metadata/overlap.h"

bool metadata_open(struct span file, const char *version, struct metadata **ret, struct error *err)
{
	struct metadata *metadata = memory_new(struct metadata, 1);

	if (!metadata)
		return error_no_memory(err);
	metadata->file = file;
	metadata->largest_claims = memory_new(_Atomic uint32_t, COLUMN_COUNT);
	if (!header_read(metadata, version, err) || !plausibility_check(metadata, err) ||
	    !((metadata->largest_claims && members_init(metadata)) || error_no_memory(err))) {
		metadata_close(metadata);
		return false;
	}
	*ret = metadata;
	return true;
}

void metadata_close(struct metadata *metadata)
{
	if (!metadata)
		return;
	members_deinit(metadata);
	free((void *)metadata->largest_claims);
	free(metadata);
}

static void survey_counts(struct overlap *overlap, const void *context)
{
	(void)context;
	for (uint32_t row = 0; metadata_cell_bytes(overlap->metadata, overlap->column, row).size;
	     row++)
		overlap_add(overlap, metadata_cell(overlap->metadata, overlap->column, row));
}

bool metadata_range(const struct metadata *metadata, enum column start, enum column count,
                    uint32_t row, enum section section, struct range *ret)
{
	struct range range = { metadata_cell(metadata, start, row),
		               metadata_cell(metadata, count, row) };
	bool inside = (uint64_t)range.first + range.count <= metadata_count(metadata, section) &&
	              overlap_allows(metadata, count, section, range.count, survey_counts, NULL);

	*ret = inside ? range : (struct range){ 0 };
	return inside || range.count == 0;
}

uint32_t metadata_search(const struct metadata *metadata, enum column column, struct range rows,
                         uint32_t value)
{
	uint32_t low = rows.first;

	for (uint32_t count = rows.count; count;) {
		uint32_t half = count / 2;
		if (metadata_cell(metadata, column, low + half) < value) {
			low += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	bool found = low - rows.first < rows.count && metadata_cell(metadata, column, low) == value;
	return found ? low : NONE;
}

bool metadata_string(const struct metadata *metadata, enum column column, uint32_t row,
                     struct span *ret)
{
	uint32_t index = metadata_cell(metadata, column, row);

	return span_cstring(metadata_heap_from(metadata, SECTION_STRINGS, index),
	                    LIMIT_NAME_SIZE + 1, ret);
}

struct span metadata_text(const struct metadata *metadata, enum column column, uint32_t row)
{
	struct span text;

	return metadata_string(metadata, column, row, &text) ? text : span_of("?");
}

uint32_t metadata_literal_count(const struct metadata *metadata)
{
	uint32_t rows = metadata_count(metadata, SECTION_LITERALS);

	/* Without lengths, a final row marks where the last literal ends. */
	return metadata_has(metadata, COL_LITERAL_LENGTH) || !rows ? rows : rows - 1;
}

static uint64_t literal_size(const struct metadata *metadata, uint32_t literal)
{
	if (metadata_has(metadata, COL_LITERAL_LENGTH))
		return metadata_cell(metadata, COL_LITERAL_LENGTH, literal);
	return (uint64_t)metadata_cell(metadata, COL_LITERAL_DATA, literal + 1) -
	       metadata_cell(metadata, COL_LITERAL_DATA, literal);
}

static void survey_literals(struct overlap *overlap, const void *context)
{
	(void)context;
	for (uint32_t literal = 0; literal < metadata_literal_count(overlap->metadata); literal++)
		overlap_add(overlap, literal_size(overlap->metadata, literal));
}

bool metadata_literal(const struct metadata *metadata, uint32_t literal, struct span *ret)
{
	uint64_t size = literal_size(metadata, literal);
	uint32_t index = metadata_cell(metadata, COL_LITERAL_DATA, literal);

	return literal < metadata_literal_count(metadata) &&
	       overlap_allows(metadata, COL_LITERAL_DATA, SECTION_LITERAL_DATA, size,
	                      survey_literals, NULL) &&
	       span_sub(metadata_heap_from(metadata, SECTION_LITERAL_DATA, index), 0, size, ret);
}
