/*
 * Who refers to each member, type, image and literal: the references of all methods and the bases
 * of all types, turned round. The first use builds the index on every core. It then holds four
 * bytes for each distinct pair of a referrer and its target.
 */
#pragma once

#include "base/groups.h"
#include "game/game.h"

enum target_kind {
	TARGET_METHOD,
	TARGET_FIELD,
	TARGET_TYPE,
	TARGET_LITERAL,
	TARGET_ASSEMBLY,
	TARGET_KIND_COUNT
};

/* How a referrer stands to its target. The referrer is a method unless the comment names another
 * kind of row. Up to RELATION_USES they are those of enum reference_way. */
enum relation {
	RELATION_CALLS,
	RELATION_CALLS_VIRTUALLY,
	RELATION_RUNS,
	RELATION_READS,
	RELATION_WRITES,
	RELATION_TAKES_ADDRESS,
	RELATION_USES,
	RELATION_USES_AS_ARGUMENT, /* of a generic type or method, or as an array's element */
	RELATION_OVERRIDES,
	/* An interface's method, for which only a class derived from the target's uses the target.
	 */
	RELATION_BORROWS,
	RELATION_DERIVES, /* a type */
	RELATION_IMPORTS, /* an image */
};

struct referrer {
	enum relation relation;
	uint32_t row;
	/* A call that goes to a shared body and may mean another method, or an inferred base. */
	bool is_uncertain;
};

enum {
	REFERRER_RELATION_SHIFT = 28,
	/* No table of the metadata can have more rows than this within LIMIT_INPUT_SIZE. */
	REFERRER_ROW_LIMIT = 1 << 27,
};

/* The referrers of one relation. Except for RELATION_BORROWS they are distinct, and in the order of
 * their rows. Empty when memory ran out. */
struct row_list referrers_find(const struct game *game, enum target_kind kind, uint32_t row,
                               enum relation relation);

static inline struct referrer referrers_at(struct row_list referrers, uint32_t position)
{
	uint32_t packed = referrers.rows[position];

	return (struct referrer){ packed >> REFERRER_RELATION_SHIFT,
		                  packed >> 1 & (REFERRER_ROW_LIMIT - 1), packed & 1 };
}
