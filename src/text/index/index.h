/* This folder writes the tables of index/. Each is an index_table that writes its rows with
 * cells.h, and index.c renders it in chunks and sorts it for a stable view. index_tables.c defines
 * the tables of declarations. To add a table, define it and list it in index.c. */
#pragma once

#include "text/index/cells.h"

struct index_table {
	const char *name;
	const char *header; /* with tabs, without the newline */
	/* How many items the rows are made from; an item may give no row or many. */
	uint32_t (*item_count)(const struct view *view);
	void (*write_item)(struct buffer *out, const struct view *view, uint32_t item);
	uint32_t items_per_chunk;
};

extern const struct index_table types_table;
extern const struct index_table methods_table;
extern const struct index_table fields_table;
extern const struct index_table literals_table;
extern const struct index_table generics_table;
extern const struct index_table refs_table;
extern const struct index_table images_table;
extern const struct index_table sizes_table;

/* The item count of a table that is made from methods. */
uint32_t index_method_count(const struct view *view);
