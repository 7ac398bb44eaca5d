/*
 * src/metadata/ decodes global-metadata.dat. schema.h describes the sections and columns of every
 * version as data. Opening the file (header.h) picks the version and works out where each column
 * lies. After that, this header reads any cell on demand by column and row. members.h,
 * parameters.h, blob.h and reference.h interpret the cells, and overlap.h guards against damaged
 * ranges.
 */
#pragma once

#include "metadata/schema.h"

/* No row: a stored -1, a column that this version lacks, or a row past its table. */
#define NONE UINT32_MAX

struct range {
	uint32_t first;
	uint32_t count;
};

struct table {
	struct span bytes;
	struct span reach; /* of a heap: its bytes, and those after them that no section claims */
	uint32_t offset;
	uint32_t count; /* rows; bytes in a heap */
	uint32_t stride;
	bool present;
};

/* Where a column lies in this file. */
struct column_place {
	struct span bytes; /* from the first cell to the end of the table */
	uint32_t stride;
	uint32_t width; /* 0 if this version lacks the column */
	bool is_index;
};

struct metadata {
	struct span file;
	uint32_t stored_version;
	/* Sub-versions that differ only in the binary cannot be told apart here. */
	struct version_range versions;
	unsigned version; /* the first of them */
	struct table tables[SECTION_COUNT];
	struct column_place columns[COLUMN_COUNT];
	struct ownership *ownership;
	_Atomic uint32_t *largest_claims; /* by column, for overlap.c; 0 until it is known */
};

/* Borrows `file`. `version` is the text of -o version=, or NULL. The error does not name
 * the file. */
bool metadata_open(struct span file, const char *version, struct metadata **ret, struct error *err);
void metadata_close(struct metadata *metadata);

static inline uint32_t metadata_count(const struct metadata *metadata, enum section section)
{
	return metadata->tables[section].count;
}

static inline bool metadata_has(const struct metadata *metadata, enum column column)
{
	return metadata->columns[column].width != 0;
}

/* Empty if there is no such cell. */
static inline struct span metadata_cell_bytes(const struct metadata *metadata, enum column column,
                                              uint32_t row)
{
	const struct column_place *place = &metadata->columns[column];
	struct span cell = SPAN_EMPTY;

	span_sub(place->bytes, (uint64_t)row * place->stride, place->width, &cell);
	return cell;
}

/* Where there is no such cell, an index is NONE and a count, a token or flags are 0. */
static inline uint32_t metadata_cell(const struct metadata *metadata, enum column column,
                                     uint32_t row)
{
	struct span cell = metadata_cell_bytes(metadata, column, row);
	bool is_index = metadata->columns[column].is_index;

	if (cell.size == 4)
		return (uint32_t)span_uint(cell, 0, 4);
	if (cell.size != 1 && cell.size != 2)
		return is_index ? NONE : 0;
	uint32_t value = (uint32_t)(cell.size == 2 ? span_uint(cell, 0, 2) : span_uint(cell, 0, 1));
	return is_index && value == (1U << 8 * cell.size) - 1 ? NONE : value;
}

/*
 * The rows of `section` that two cells give. False, and empty, if they reach outside it or are not
 * believed (see overlap.h).
 */
bool metadata_range(const struct metadata *metadata, enum column start, enum column count,
                    uint32_t row, enum section section, struct range *ret);

/* The first row within `rows` whose cell is `value`, in a column sorted by it; or NONE. */
uint32_t metadata_search(const struct metadata *metadata, enum column column, struct range rows,
                         uint32_t value);

static inline struct range metadata_rows(const struct metadata *metadata, enum section section)
{
	return (struct range){ 0, metadata_count(metadata, section) };
}

/* The same as metadata_heap_from(), for an index past the heap's reach. */
struct span metadata_unclaimed_from(const struct metadata *metadata, enum section heap,
                                    uint32_t index);

/*
 * What a row's index into a heap leads to, up to the next section. The game never reads a heap's
 * size, so translation tools put text wherever the file has room. Empty within another section.
 */
static inline struct span metadata_heap_from(const struct metadata *metadata, enum section heap,
                                             uint32_t index)
{
	struct span reach = metadata->tables[heap].reach;

	return index < reach.size ? span_from(reach, index)
	                          : metadata_unclaimed_from(metadata, heap, index);
}

/* The string that a cell names. False if it lies outside the heap or is past LIMIT_NAME_SIZE. */
bool metadata_string(const struct metadata *metadata, enum column column, uint32_t row,
                     struct span *ret);
/* The same, or "?" */
struct span metadata_text(const struct metadata *metadata, enum column column, uint32_t row);

uint32_t metadata_literal_count(const struct metadata *metadata);
/* UTF-8, which may hold NUL. */
bool metadata_literal(const struct metadata *metadata, uint32_t literal, struct span *ret);
