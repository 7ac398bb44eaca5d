#include "export/dll/ecma/tables.h"

#include "base/sort.h"
#include "export/dll/ecma/heaps.h"

enum {
	ROW_MASK = 0xffffff,
	NARROW_LIMIT = 1 << 16, /* an index takes two bytes while all its values lie below this */
	HEADER_SIZE = 24,
	HAS_WIDE_STRINGS = 1,
	HAS_WIDE_BLOBS = 4,
};

/* The tables that the standard wants sorted, a bit for each. */
#define SORTED_TABLES UINT64_C(0x16003301fa00)

enum cell {
	END,
	U16, /* an index into the heap of GUIDs too, which has one entry */
	U32,
	STRING,
	BLOB,
	/* From here on, an index into one of the tables in `targets`. */
	TYPE_DEF,
	FIELD,
	METHOD_DEF,
	PARAM,
	EVENT,
	PROPERTY,
	MODULE_REF,
	GENERIC_PARAM,
	TYPE_DEF_OR_REF,
	HAS_CONSTANT,
	HAS_ATTRIBUTE,
	MEMBER_REF_PARENT,
	HAS_SEMANTICS,
	METHOD_DEF_OR_REF,
	MEMBER_FORWARDED,
	IMPLEMENTATION,
	ATTRIBUTE_TYPE,
	RESOLUTION_SCOPE,
	TYPE_OR_METHOD_DEF,
	CELL_COUNT
};

#define TAG(number) ((number) + 1)

/* The low bits of a coded index tell its table (II.24.2.6). Tables without rows are left out. */
static const struct {
	uint8_t bits;
	uint8_t tags[TABLE_COUNT]; /* 0 for a table that it cannot name */
} targets[CELL_COUNT] = {
	[TYPE_DEF] = { 0, { [TABLE_TYPE_DEF] = TAG(0) } },
	[FIELD] = { 0, { [TABLE_FIELD] = TAG(0) } },
	[METHOD_DEF] = { 0, { [TABLE_METHOD_DEF] = TAG(0) } },
	[PARAM] = { 0, { [TABLE_PARAM] = TAG(0) } },
	[EVENT] = { 0, { [TABLE_EVENT] = TAG(0) } },
	[PROPERTY] = { 0, { [TABLE_PROPERTY] = TAG(0) } },
	[MODULE_REF] = { 0, { [TABLE_MODULE_REF] = TAG(0) } },
	[GENERIC_PARAM] = { 0, { [TABLE_GENERIC_PARAM] = TAG(0) } },
	[TYPE_DEF_OR_REF] = { 2,
	                      { [TABLE_TYPE_DEF] = TAG(0),
	                        [TABLE_TYPE_REF] = TAG(1),
	                        [TABLE_TYPE_SPEC] = TAG(2) } },
	[HAS_CONSTANT] = { 2,
	                   { [TABLE_FIELD] = TAG(0),
	                     [TABLE_PARAM] = TAG(1),
	                     [TABLE_PROPERTY] = TAG(2) } },
	[HAS_ATTRIBUTE] = { 5,
	                    { [TABLE_METHOD_DEF] = TAG(0),
	                      [TABLE_FIELD] = TAG(1),
	                      [TABLE_TYPE_REF] = TAG(2),
	                      [TABLE_TYPE_DEF] = TAG(3),
	                      [TABLE_PARAM] = TAG(4),
	                      [TABLE_INTERFACE_IMPL] = TAG(5),
	                      [TABLE_MEMBER_REF] = TAG(6),
	                      [TABLE_MODULE] = TAG(7),
	                      [TABLE_PROPERTY] = TAG(9),
	                      [TABLE_EVENT] = TAG(10),
	                      [TABLE_MODULE_REF] = TAG(12),
	                      [TABLE_TYPE_SPEC] = TAG(13),
	                      [TABLE_ASSEMBLY] = TAG(14),
	                      [TABLE_ASSEMBLY_REF] = TAG(15),
	                      [TABLE_EXPORTED_TYPE] = TAG(17),
	                      [TABLE_MANIFEST_RESOURCE] = TAG(18),
	                      [TABLE_GENERIC_PARAM] = TAG(19),
	                      [TABLE_GENERIC_PARAM_CONSTRAINT] = TAG(20) } },
	[MEMBER_REF_PARENT] = { 3,
	                        { [TABLE_TYPE_DEF] = TAG(0),
	                          [TABLE_TYPE_REF] = TAG(1),
	                          [TABLE_MODULE_REF] = TAG(2),
	                          [TABLE_METHOD_DEF] = TAG(3),
	                          [TABLE_TYPE_SPEC] = TAG(4) } },
	[HAS_SEMANTICS] = { 1, { [TABLE_EVENT] = TAG(0), [TABLE_PROPERTY] = TAG(1) } },
	[METHOD_DEF_OR_REF] = { 1, { [TABLE_METHOD_DEF] = TAG(0), [TABLE_MEMBER_REF] = TAG(1) } },
	[MEMBER_FORWARDED] = { 1, { [TABLE_FIELD] = TAG(0), [TABLE_METHOD_DEF] = TAG(1) } },
	[IMPLEMENTATION] = { 2, { [TABLE_ASSEMBLY_REF] = TAG(1), [TABLE_EXPORTED_TYPE] = TAG(2) } },
	[ATTRIBUTE_TYPE] = { 3, { [TABLE_METHOD_DEF] = TAG(2), [TABLE_MEMBER_REF] = TAG(3) } },
	[RESOLUTION_SCOPE] = { 2,
	                       { [TABLE_MODULE] = TAG(0),
	                         [TABLE_MODULE_REF] = TAG(1),
	                         [TABLE_ASSEMBLY_REF] = TAG(2),
	                         [TABLE_TYPE_REF] = TAG(3) } },
	[TYPE_OR_METHOD_DEF] = { 1, { [TABLE_TYPE_DEF] = TAG(0), [TABLE_METHOD_DEF] = TAG(1) } },
};

static const struct {
	uint8_t columns[TABLES_MOST_COLUMNS + 1]; /* each an enum cell */
	uint8_t key;                              /* the column that a sorted table is sorted by */
} schemas[TABLE_COUNT] = {
	[TABLE_MODULE] = { .columns = { U16, STRING, U16, U16, U16 } },
	[TABLE_TYPE_REF] = { .columns = { RESOLUTION_SCOPE, STRING, STRING } },
	[TABLE_TYPE_DEF] = { .columns = { U32, STRING, STRING, TYPE_DEF_OR_REF, FIELD,
	                                  METHOD_DEF } },
	[TABLE_FIELD] = { .columns = { U16, STRING, BLOB } },
	[TABLE_METHOD_DEF] = { .columns = { U32, U16, U16, STRING, BLOB, PARAM } },
	[TABLE_PARAM] = { .columns = { U16, U16, STRING } },
	[TABLE_INTERFACE_IMPL] = { .columns = { TYPE_DEF, TYPE_DEF_OR_REF }, .key = 0 },
	[TABLE_MEMBER_REF] = { .columns = { MEMBER_REF_PARENT, STRING, BLOB } },
	[TABLE_CONSTANT] = { .columns = { U16, HAS_CONSTANT, BLOB }, .key = 1 },
	[TABLE_CUSTOM_ATTRIBUTE] = { .columns = { HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB }, .key = 0 },
	[TABLE_CLASS_LAYOUT] = { .columns = { U16, U32, TYPE_DEF }, .key = 2 },
	[TABLE_FIELD_LAYOUT] = { .columns = { U32, FIELD }, .key = 1 },
	[TABLE_EVENT_MAP] = { .columns = { TYPE_DEF, EVENT } },
	[TABLE_EVENT] = { .columns = { U16, STRING, TYPE_DEF_OR_REF } },
	[TABLE_PROPERTY_MAP] = { .columns = { TYPE_DEF, PROPERTY } },
	[TABLE_PROPERTY] = { .columns = { U16, STRING, BLOB } },
	[TABLE_METHOD_SEMANTICS] = { .columns = { U16, METHOD_DEF, HAS_SEMANTICS }, .key = 2 },
	[TABLE_METHOD_IMPL] = { .columns = { TYPE_DEF, METHOD_DEF_OR_REF, METHOD_DEF_OR_REF },
	                        .key = 0 },
	[TABLE_MODULE_REF] = { .columns = { STRING } },
	[TABLE_TYPE_SPEC] = { .columns = { BLOB } },
	[TABLE_IMPL_MAP] = { .columns = { U16, MEMBER_FORWARDED, STRING, MODULE_REF }, .key = 1 },
	[TABLE_FIELD_RVA] = { .columns = { U32, FIELD }, .key = 1 },
	[TABLE_ASSEMBLY] = { .columns = { U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING } },
	[TABLE_ASSEMBLY_REF] = { .columns = { U16, U16, U16, U16, U32, BLOB, STRING, STRING,
	                                      BLOB } },
	[TABLE_EXPORTED_TYPE] = { .columns = { U32, U32, STRING, STRING, IMPLEMENTATION } },
	[TABLE_MANIFEST_RESOURCE] = { .columns = { U32, U32, STRING, IMPLEMENTATION } },
	[TABLE_NESTED_CLASS] = { .columns = { TYPE_DEF, TYPE_DEF }, .key = 0 },
	[TABLE_GENERIC_PARAM] = { .columns = { U16, U16, TYPE_OR_METHOD_DEF, STRING }, .key = 2 },
	[TABLE_GENERIC_PARAM_CONSTRAINT] = { .columns = { GENERIC_PARAM, TYPE_DEF_OR_REF },
	                                     .key = 0 },
};

static uint32_t encode(enum cell cell, uint32_t value)
{
	if (cell < TYPE_DEF || !value)
		return value;
	/* Only a row number that has overflowed gives no table, and `failed` is set by then. */
	unsigned table = MINIMUM(value >> 24, TABLE_COUNT - 1);

	return (value & ROW_MASK) << targets[cell].bits | (targets[cell].tags[table] - 1U);
}

uint32_t tables_type_index(uint32_t token)
{
	return encode(TYPE_DEF_OR_REF, token);
}

uint32_t tables_add(struct tables *tables, enum ecma_table table,
                    const uint32_t cells[TABLES_MOST_COLUMNS])
{
	const uint8_t *columns = schemas[table].columns;
	__typeof__(tables->cells[0]) *stored = &tables->cells[table];

	if (tables->counts[table] == ROW_MASK - 1 ||
	    !vector_reserve(stored, stored->count + TABLES_MOST_COLUMNS)) {
		tables->failed = true;
		return token_of(table, 0);
	}
	for (unsigned i = 0; columns[i]; i++)
		stored->items[stored->count++] = encode(columns[i], cells[i]);
	return token_of(table, ++tables->counts[table]);
}

struct widths {
	uint8_t of[CELL_COUNT];
};

static struct widths widths_of(const struct tables *tables, size_t strings_size, size_t blobs_size)
{
	struct widths widths = { { [U16] = 2,
		                   [U32] = 4,
		                   [STRING] = strings_size < NARROW_LIMIT ? 2 : 4,
		                   [BLOB] = blobs_size < NARROW_LIMIT ? 2 : 4 } };

	for (enum cell cell = TYPE_DEF; cell < CELL_COUNT; cell++) {
		uint32_t limit = NARROW_LIMIT >> targets[cell].bits;

		widths.of[cell] = 2;
		for (unsigned table = 0; table < TABLE_COUNT; table++)
			if (targets[cell].tags[table] && tables->counts[table] >= limit)
				widths.of[cell] = 4;
	}
	return widths;
}

static size_t rows_size(const struct tables *tables, unsigned table, const struct widths *widths)
{
	size_t size = 0;

	for (const uint8_t *column = schemas[table].columns; *column; column++)
		size += widths->of[*column];
	return size * tables->counts[table];
}

size_t tables_size(const struct tables *tables, size_t strings_size, size_t blobs_size)
{
	struct widths widths = widths_of(tables, strings_size, blobs_size);
	size_t size = HEADER_SIZE;

	for (unsigned table = 0; table < TABLE_COUNT; table++)
		if (tables->counts[table])
			size += sizeof(uint32_t) + rows_size(tables, table, &widths);
	return size;
}

static void write_rows(struct buffer *out, const struct tables *tables, unsigned table,
                       const struct widths *widths)
{
	const uint8_t *columns = schemas[table].columns;
	const uint32_t *cells = tables->cells[table].items;
	uint32_t count = tables->counts[table];
	size_t stride = tables->cells[table].count / count;
	bool is_sorted = SORTED_TABLES >> table & 1;
	uint64_t *order = memory_resize(NULL, count, sizeof(*order)); /* a key above its row */

	for (uint32_t row = 0; order && row < count; row++)
		order[row] = (uint64_t)cells[row * stride + schemas[table].key] << 32 | row;
	if (!order || (is_sorted && !sort_numbers(order, count, 32))) {
		out->failed = true;
		count = 0;
	}
	for (uint32_t row = 0; row < count; row++)
		for (size_t i = 0; i < stride; i++)
			ecma_uint(out, cells[(uint32_t)order[row] * stride + i],
			          widths->of[columns[i]]);
	free(order);
}

void tables_write(struct buffer *out, const struct tables *tables, size_t strings_size,
                  size_t blobs_size)
{
	struct widths widths = widths_of(tables, strings_size, blobs_size);
	uint64_t present = 0;

	for (unsigned table = 0; table < TABLE_COUNT; table++)
		present |= (uint64_t)(tables->counts[table] != 0) << table;
	ecma_uint(out, 0, 4);
	ecma_uint(out, 2, 2); /* the format's version, 2.0 */
	ecma_uint(out,
	          (widths.of[STRING] == 4 ? HAS_WIDE_STRINGS : 0) |
	                  (widths.of[BLOB] == 4 ? HAS_WIDE_BLOBS : 0),
	          1);
	ecma_uint(out, 1, 1); /* reserved */
	ecma_uint(out, present, 8);
	ecma_uint(out, SORTED_TABLES, 8);
	for (unsigned table = 0; table < TABLE_COUNT; table++)
		if (tables->counts[table])
			ecma_uint(out, tables->counts[table], 4);
	for (unsigned table = 0; table < TABLE_COUNT; table++)
		if (tables->counts[table])
			write_rows(out, tables, table, &widths);
}

void tables_deinit(struct tables *tables)
{
	for (unsigned table = 0; table < TABLE_COUNT; table++)
		vector_deinit(&tables->cells[table]);
}
