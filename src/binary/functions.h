/* Where functions start and end, whichever table says so. */
#pragma once

#include "base/vector.h"
#include "binary/binary.h"

/* Rows sorted by start. Addresses are RVAs, so that finding a dump's base leaves them valid. */
struct function_table {
	size_t count;
	uint64_t (*start)(const struct function_table *table, size_t i);
	/* 0 if unknown. May be NULL. */
	uint64_t (*size)(const struct binary *binary, size_t i);
	/* A table that is searched in place. */
	struct span rows;
	uint64_t rows_rva;
	/* One that had to be decoded: the start in the high half, the size in the low. */
	VECTOR(uint64_t) listed;
};

/* Both are false when memory runs out. A function beyond 4 GiB is left out. */
bool functions_list(struct function_table *table, uint64_t rva, uint64_t size);
bool functions_finish_list(struct function_table *table);

bool functions_start_at(const struct function_table *table, uint64_t rva);

/* Uses the rows of .ARM.exidx. */
void functions_use_exidx(struct binary *binary, uint64_t va, uint64_t size);
