#include "metadata/metadata.h"

#include "base/limits.h"
#include "base/memory.h"
#include "metadata/header.h"
#include "metadata/members.h"

bool metadata_open(struct span file, const char *version, struct metadata **ret, struct error *err)
{
	struct metadata *metadata = memory_new(struct metadata, 1);

	if (!metadata)
		return error_no_memory(err);
	metadata->file = file;
	if (!header_read(metadata, version, err) || !plausibility_check(metadata, err) ||
	    !(members_init(metadata) || error_no_memory(err))) {
		metadata_close(metadata);
		return false;
	}
	*ret = metadata;
	return true;
}

void metadata_close(struct metadata *metadata)
{
	if (metadata)
		members_deinit(metadata);
	free(metadata);
}

bool metadata_range(const struct metadata *metadata, enum column start, enum column count,
                    uint32_t row, enum section section, struct range *ret)
{
	struct range range = { metadata_cell(metadata, start, row),
		               metadata_cell(metadata, count, row) };
	bool inside = (uint64_t)range.first + range.count <= metadata_count(metadata, section);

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
	struct span heap = metadata->tables[SECTION_STRINGS].bytes;

	return span_cstring(span_from(heap, metadata_cell(metadata, column, row)),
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

bool metadata_literal(const struct metadata *metadata, uint32_t literal, struct span *ret)
{
	if (literal >= metadata_literal_count(metadata))
		return false;
	uint64_t offset = metadata_cell(metadata, COL_LITERAL_DATA, literal);
	uint64_t size = metadata_has(metadata, COL_LITERAL_LENGTH)
	                        ? metadata_cell(metadata, COL_LITERAL_LENGTH, literal)
	                        : metadata_cell(metadata, COL_LITERAL_DATA, literal + 1) - offset;
	return span_sub(metadata->tables[SECTION_LITERAL_DATA].bytes, offset, size, ret);
}
