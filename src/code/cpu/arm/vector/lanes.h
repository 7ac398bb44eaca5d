/* A NEON computation, described once and then written out for each lane. */
#pragma once

#include "code/cpu/arm/vector/vector.h"

enum lane_kind {
	LANE_UNKNOWN,
	LANE_COPY,
	LANE_OPERATION, /* `code` and `detail` */
	LANE_INVERTED,  /* the same, with the bits of y inverted */
	LANE_MASK,      /* the same, and all ones where that is not zero */
	LANE_CHOICE,    /* x where the ir_condition `detail` holds, else y */
	LANE_NEGATED,
	LANE_ABSOLUTE,
	LANE_SHIFTED, /* x to the left by y, or to the right where that is negative */
	LANE_MERGED,  /* the bits of x where z has ones, else those of y */
};

struct lane_source {
	unsigned place;
	unsigned size; /* 0 where there is no such operand */
	bool is_scalar;
};

struct lanewise {
	enum lane_kind kind;
	enum ir_code code;
	unsigned detail;
	enum ir_code accumulates; /* how the result joins the old lane; 0 if it replaces it */
	bool is_signed;
	bool is_pairwise; /* the operands are neighbours, in x and then in y */
	bool has_number;  /* in place of y */
	uint64_t number;
	unsigned bytes; /* of the result */
	struct lane_source d, x, y, z;
};

void arm32_each_lane(struct arm32 *a, const struct lanewise *op);
