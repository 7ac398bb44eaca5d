/* What the loads and stores of core registers mean. */
#pragma once

#include "code/cpu/arm/integer.h"

struct arm32_access {
	unsigned size; /* of each register's part; 8 is a pair of words */
	bool is_load;
	bool is_signed;
	unsigned first;
	unsigned second; /* of a pair */
	unsigned base;
	uint32_t immediate;
	bool has_index; /* in place of the immediate */
	struct arm32_shifted index;
	bool subtracts;
	bool is_post_indexed; /* which writes back too */
	bool writes_back;
};

struct arm32_block {
	bool is_load;
	unsigned base;
	uint32_t registers; /* a bit for each */
	bool descends;
	bool steps_first;
	bool writes_back;
};

void arm32_access(struct arm32 *a, const struct arm32_access *access);
/* With one thread, an exclusive store always succeeds: `status` becomes 0. */
void arm32_exclusive(struct arm32 *a, const struct arm32_access *access, unsigned status);
void arm32_block(struct arm32 *a, struct arm32_block block);
/* tbb and tbh, with entries of `size` bytes */
void arm32_table_jump(struct arm32 *a, unsigned base, unsigned index, unsigned size);

/* An offset as IR_LOAD and IR_STORE take it. */
static inline uint64_t arm32_offset(uint32_t offset)
{
	return (uint64_t)(int64_t)(int32_t)offset;
}

/* `value` plus an offset that may be negative. */
ir_ref arm32_moved(struct arm32 *a, ir_ref value, uint32_t offset);
