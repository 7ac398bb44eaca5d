#include "metadata/header.h"

#include "base/utf8.h"

enum {
	SAMPLE_ROWS = 64
};

/* A name that is read from the wrong column rarely lands on the start of a string. */
static bool names_a_string(const struct metadata *metadata, enum column column, uint32_t row)
{
	struct span heap = metadata->tables[SECTION_STRINGS].reach;
	uint32_t offset = metadata_cell(metadata, column, row);

	return offset < heap.size && (offset == 0 || span_uint(heap, offset - 1, 1) == 0) &&
	       (row == 0 || offset != 0);
}

static bool names_readable_text(const struct metadata *metadata, enum column column, uint32_t row)
{
	struct span name;

	if (!metadata_string(metadata, column, row, &name))
		return false;
	while (name.size) {
		uint32_t character = utf8_take(&name);
		if (character == UTF8_INVALID || utf8_is_control(character))
			return false;
	}
	return true;
}

/* A few damaged rows must not refuse the game, so the majority decides. */
static bool holds_for_most_rows(const struct metadata *metadata, enum section section,
                                enum column column,
                                bool (*holds)(const struct metadata *, enum column, uint32_t))
{
	uint32_t count = metadata_count(metadata, section);
	uint32_t samples = MINIMUM(count, SAMPLE_ROWS);
	uint32_t good = 0;

	for (uint32_t i = 0; i < samples; i++)
		good += holds(metadata, column, (uint32_t)((uint64_t)i * count / samples));
	return good * 2 >= samples;
}

/* Whether a download stopped early and left zeros. The table of images comes late in the file, and
 * is never all zeros in a sound one. */
static bool is_unfinished(const struct metadata *metadata)
{
	return span_ends_in_zero_page(metadata->file) &&
	       span_is_zero(metadata->tables[SECTION_IMAGES].bytes);
}

bool plausibility_check(const struct metadata *metadata, struct error *err)
{
	static const struct {
		enum section section;
		enum column name;
	} named[] = {
		{ SECTION_TYPES, COL_TYPE_NAME },
		{ SECTION_METHODS, COL_METHOD_NAME },
		{ SECTION_FIELDS, COL_FIELD_NAME },
	};

	if (!metadata_count(metadata, SECTION_IMAGES) || !metadata_count(metadata, SECTION_TYPES))
		return error_set(err, ERROR_PROTECTED,
		                 "it declares no types: a decoy, or the studio changed the header");
	if (is_unfinished(metadata))
		return error_set(err, ERROR_DAMAGED,
		                 "it ends in zeros, as an unfinished download does; copy it again");
	if (!holds_for_most_rows(metadata, SECTION_IMAGES, COL_IMAGE_NAME, names_readable_text))
		return error_set(
			err, ERROR_PROTECTED,
			"its assemblies' names are not text: the names are encrypted, or the studio "
			"changed the format; try a copy taken from the running game's memory");
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (metadata_count(metadata, named[i].section) >= 8 &&
		    !holds_for_most_rows(metadata, named[i].section, named[i].name, names_a_string))
			return error_set(
				err, ERROR_PROTECTED,
				"%s: most rows lead to no name: they are encrypted, or the studio changed "
				"their layout",
				section_layouts[named[i].section].name);
	return true;
}
