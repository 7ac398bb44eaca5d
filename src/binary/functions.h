/* Where functions start and end, from whichever table the format has. A function's "area" is its
 * language-specific data area (LSDA), which lists its exception handlers. */
#pragma once

#include "base/vector.h"
#include "binary/binary.h"

/* Rows sorted by start. Addresses are RVAs, so that finding a dump's base leaves them valid. */
struct function_table {
	size_t count;
	uint64_t (*start)(const struct function_table *table, size_t i);
	/* 0 if unknown. May be NULL. */
	uint64_t (*size)(const struct binary *binary, size_t i);
	/* The address of its language-specific data area, or 0. May be NULL. */
	uint64_t (*area)(const struct binary *binary, size_t i);
	/* A table that is searched in place. In PE, .pdata. */
	struct span rows;
	uint64_t rows_rva;
	/* One that had to be decoded: the start in the high half, the size in the low. */
	VECTOR(uint64_t) listed;
	/* Where `area` is NULL: a start in the high half, its area in the low. */
	VECTOR(uint64_t) areas;
};

/* These are false when memory runs out. A function beyond 4 GiB is left out. */
bool functions_list(struct function_table *table, uint64_t rva, uint64_t size);
bool functions_list_area(struct function_table *table, uint64_t rva, uint64_t area_rva);
/* Lists the areas in a Mach-O file's __unwind_info. */
bool functions_list_compact_areas(struct function_table *table, struct span section);
bool functions_finish_list(struct function_table *table);

/* How many rows start at or below `rva`. */
size_t functions_count_up_to(const struct function_table *table, uint64_t rva);
bool functions_start_at(const struct function_table *table, uint64_t rva);

/* The area of the function that starts at `va`, or 0. */
uint64_t functions_find_area(const struct binary *binary, uint64_t va);

/* Uses the rows of .ARM.exidx. */
void functions_use_exidx(struct binary *binary, uint64_t va, uint64_t size);
