#include "metadata/header.h"

/* Kinds of index whose width follows from the row count of the table that they index. */
static const struct {
	enum cell_kind kind;
	enum section section;
	unsigned first_version;
} counted_widths[] = {
	{ CELL_DEFINITION, SECTION_TYPES, V(38) },
	{ CELL_CONTAINER, SECTION_CONTAINERS, V(38) },
	{ CELL_PARAMETER, SECTION_PARAMETERS, V(39) },
	{ CELL_EVENT, SECTION_EVENTS, V(104) },
	{ CELL_PROPERTY, SECTION_PROPERTIES, V(104) },
	{ CELL_NESTED, SECTION_NESTED_TYPES, V(104) },
	{ CELL_INTERFACE, SECTION_INTERFACE_OFFSETS, V(104) },
	{ CELL_METHOD, SECTION_METHODS, V(105) },
	{ CELL_FIELD, SECTION_FIELDS, V(106) },
	{ CELL_GENERIC_PARAMETER, SECTION_GENERIC_PARAMETERS, V(106) },
	{ CELL_VALUE, SECTION_DEFAULT_DATA, V(106) },
	{ CELL_THUNK, SECTION_ADJUSTED_INSTANCES, V(108) },
};

/*
 * An index kind whose width follows from the row size of a table that holds it, mostly because it
 * indexes the binary. The first table that has rows and a fitting width decides.
 */
static const struct {
	enum cell_kind kind;
	enum section section;
	unsigned first_version;
} measured_widths[] = {
	{ CELL_TYPE, SECTION_TYPES, V(38) },
	{ CELL_PARAMETER, SECTION_METHODS, V(111) },
	{ CELL_INST, SECTION_TYPE_SPECS, V(108) },
	{ CELL_INST, SECTION_METHOD_SPECS, V(108) },
	{ CELL_INST, SECTION_FULL_SPECS, V(108) },
	{ CELL_INVOKER, SECTION_INVOKER_INDICES, V(108) },
	{ CELL_GENERIC_POINTER, SECTION_INSTANCES, V(108) },
	{ CELL_GENERIC_POINTER, SECTION_ADJUSTED_INSTANCES, V(108) },
	{ CELL_THUNK, SECTION_ADJUSTED_INSTANCES, V(108) },
	{ CELL_EAGER, SECTION_EAGER_TYPES, V(108) },
};

struct widths {
	unsigned char of[CELL_KIND_COUNT];
};

static unsigned char width_for(uint64_t count)
{
	if (count <= UINT8_MAX)
		return 1;
	return count <= UINT16_MAX ? 2 : 4;
}

static bool column_exists(const struct column_layout *column, unsigned version)
{
	return version_within(version, column->first_version, column->last_version);
}

static uint32_t row_size(enum section section, unsigned version, const struct widths *widths)
{
	const struct section_layout *layout = &section_layouts[section];
	uint32_t size = 0;

	for (size_t i = 0; i < layout->column_count; i++)
		if (column_exists(&layout->columns[i], version))
			size += widths->of[layout->columns[i].kind];
	return size;
}

static void measure_width(const struct metadata *metadata, enum cell_kind kind,
                          enum section section, struct widths *widths)
{
	const struct table *table = &metadata->tables[section];
	struct widths trial = *widths;

	for (unsigned char width = 1; table->count && width <= 4; width *= 2) {
		trial.of[kind] = width;
		if ((uint64_t)table->count * row_size(section, metadata->version, &trial) ==
		    table->bytes.size)
			*widths = trial;
	}
}

static struct widths find_widths(const struct metadata *metadata)
{
	struct widths widths;

	memset(widths.of, 4, sizeof(widths.of));
	widths.of[CELL_NUMBER8] = 1;
	widths.of[CELL_NUMBER16] = widths.of[CELL_HEX16] = widths.of[CELL_INDEX16] = 2;
	widths.of[CELL_BYTES8] = 8;
	for (size_t i = 0; i < ARRAY_SIZE(counted_widths); i++)
		if (metadata->version >= counted_widths[i].first_version)
			widths.of[counted_widths[i].kind] =
				width_for(metadata_count(metadata, counted_widths[i].section));
	widths.of[CELL_SPEC] = width_for((uint64_t)metadata_count(metadata, SECTION_TYPE_SPECS) +
	                                 metadata_count(metadata, SECTION_METHOD_SPECS) +
	                                 metadata_count(metadata, SECTION_FULL_SPECS));
	for (size_t i = 0; i < ARRAY_SIZE(measured_widths); i++)
		if (metadata->version >= measured_widths[i].first_version)
			measure_width(metadata, measured_widths[i].kind, measured_widths[i].section,
			              &widths);
	return widths;
}

static void place_columns(struct metadata *metadata, enum section section,
                          const struct widths *widths)
{
	const struct section_layout *layout = &section_layouts[section];
	const struct table *table = &metadata->tables[section];
	uint32_t offset = 0;

	for (size_t i = 0; i < layout->column_count; i++)
		metadata->columns[layout->columns[i].column] =
			(struct column_place){ .is_index = layout->columns[i].kind >= CELL_INDEX };
	for (size_t i = 0; table->present && i < layout->column_count; i++) {
		const struct column_layout *column = &layout->columns[i];
		struct column_place *place = &metadata->columns[column->column];
		if (!column_exists(column, metadata->version))
			continue;
		place->bytes = span_from(table->bytes, offset);
		place->stride = table->stride;
		place->width = widths->of[column->kind];
		offset += place->width;
	}
}

static bool count_rows(struct metadata *metadata, enum section section, const struct widths *widths,
                       struct error *err)
{
	struct table *table = &metadata->tables[section];

	table->stride =
		section_layouts[section].columns ? row_size(section, metadata->version, widths) : 1;
	if (table->stride && (metadata->version < V(38) || !section_layouts[section].columns))
		table->count = (uint32_t)(table->bytes.size / table->stride);
	/* A table of narrow rows may be padded to four bytes. */
	uint64_t size = (uint64_t)table->count * table->stride;
	if (size != table->bytes.size &&
	    (metadata->version < V(38) || (size + 3) / 4 * 4 != table->bytes.size))
		return error_set(
			err, ERROR_PROTECTED,
			"%s: the rows do not have the size of version %u: the studio changed the format",
			section_layouts[section].name, version_whole_number(metadata->version));
	table->bytes = span_first(table->bytes, size);
	return true;
}

bool columns_resolve(struct metadata *metadata, struct error *err)
{
	struct widths widths = find_widths(metadata);

	for (enum section section = 0; section < SECTION_COUNT; section++) {
		if (metadata->tables[section].present &&
		    !count_rows(metadata, section, &widths, err))
			return false;
		place_columns(metadata, section, &widths);
	}
	return true;
}
