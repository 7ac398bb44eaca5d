/*
 * This folder is the file format of ECMA-335, and knows nothing of games. This header collects the
 * rows of the metadata tables (II.22), heaps.h the names and blobs that they point to, and module.h
 * puts both into a PE file.
 */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

/* Those that a stub has rows in, by their numbers. */
enum ecma_table {
	TABLE_MODULE = 0x00,
	TABLE_TYPE_REF = 0x01,
	TABLE_TYPE_DEF = 0x02,
	TABLE_FIELD = 0x04,
	TABLE_METHOD_DEF = 0x06,
	TABLE_PARAM = 0x08,
	TABLE_INTERFACE_IMPL = 0x09,
	TABLE_MEMBER_REF = 0x0a,
	TABLE_CONSTANT = 0x0b,
	TABLE_CUSTOM_ATTRIBUTE = 0x0c,
	TABLE_CLASS_LAYOUT = 0x0f,
	TABLE_FIELD_LAYOUT = 0x10,
	TABLE_EVENT_MAP = 0x12,
	TABLE_EVENT = 0x14,
	TABLE_PROPERTY_MAP = 0x15,
	TABLE_PROPERTY = 0x17,
	TABLE_METHOD_SEMANTICS = 0x18,
	TABLE_METHOD_IMPL = 0x19,
	TABLE_MODULE_REF = 0x1a,
	TABLE_TYPE_SPEC = 0x1b,
	TABLE_IMPL_MAP = 0x1c,
	TABLE_FIELD_RVA = 0x1d,
	TABLE_ASSEMBLY = 0x20,
	TABLE_ASSEMBLY_REF = 0x23,
	TABLE_EXPORTED_TYPE = 0x27,
	TABLE_MANIFEST_RESOURCE = 0x28,
	TABLE_NESTED_CLASS = 0x29,
	TABLE_GENERIC_PARAM = 0x2a,
	TABLE_GENERIC_PARAM_CONSTRAINT = 0x2c,
	TABLE_COUNT
};

enum {
	TABLES_MOST_COLUMNS = 9
};

/* Zeroed is empty. */
struct tables {
	VECTOR(uint32_t) cells[TABLE_COUNT];
	uint32_t counts[TABLE_COUNT];
	bool failed; /* a row was lost, for lack of memory or because no token is left for it */
};

static inline uint32_t token_of(enum ecma_table table, uint32_t row)
{
	return (uint32_t)table << 24 | row;
}

/* The token that the table's next row will get. */
static inline uint32_t tables_next(const struct tables *tables, enum ecma_table table)
{
	return token_of(table, tables->counts[table] + 1);
}

/*
 * Returns the row's token. The cells are in the standard's order. One that names a row is a token,
 * or 0 for none. Rows of a table that must be sorted may come in any order, unless other rows name
 * them.
 */
uint32_t tables_add(struct tables *tables, enum ecma_table table,
                    const uint32_t cells[TABLES_MOST_COLUMNS]);

/* Writes the stream `#~`. The sizes of the two heaps decide how wide an index into them is. */
void tables_write(struct buffer *out, const struct tables *tables, size_t strings_size,
                  size_t blobs_size);
/* How many bytes that is. */
size_t tables_size(const struct tables *tables, size_t strings_size, size_t blobs_size);

/* A TypeDef, TypeRef or TypeSpec as a signature holds it, before compression (II.23.2.8). */
uint32_t tables_type_index(uint32_t token);

void tables_deinit(struct tables *tables);
