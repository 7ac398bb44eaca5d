/* Comparing the code of a body with a pattern. */
#pragma once

#include "code/decompile/inlined/patterns.h"

enum {
	MATCH_TAKEN_LIMIT = 2 * PATTERN_EFFECT_LIMIT
};

/* What the code has in the place of a slot. The nodes are the graph's own. */
struct binding {
	const struct syntax *whole;
	const struct syntax *lanes[LANE_LIMIT]; /* by the position of a struct's fields */
};

struct match {
	struct values *values;
	const struct pattern *pattern;
	struct binding slots[PATTERN_SLOT_LIMIT];

	/* The loads and effects of the code that the pattern stands for */
	struct taken {
		struct spot spot;
		uint8_t epoch;
		bool is_effect;
	} taken[MATCH_TAKEN_LIMIT];
	uint32_t taken_count;
	struct spot last; /* of those; without a block if there are none */

	/* Other stores to a new object, which have to go after its constructor */
	struct syntax *waiting[PATTERN_EFFECT_LIMIT];
	uint32_t waiting_count;

	const struct managed_type *owner; /* the pattern's, with the code's generic arguments */
	bool hides_member;                /* the code names one that it may not */
	struct spot start;
	int steps_left;
};

/* A quick test that most values fail. */
bool match_may_start(const struct form *form, const struct syntax *node);
/* For a pattern without effects. The node lies in the statement at `spot`. */
bool match_value(struct match *match, struct values *values, const struct pattern *pattern,
                 const struct syntax *node, struct spot spot);
/* For one with effects. A constructor is of `this`, or of the `object` that `start` allocates. */
bool match_effects(struct match *match, struct values *values, const struct pattern *pattern,
                   struct spot start, const struct syntax *object);

/* likeness.c */
bool match_prefers_swapped(struct match *m, const struct form *form, const struct syntax *node);

/* gather.c */
enum {
	MATCH_WINDOW = 4 * PATTERN_EFFECT_LIMIT /* statements that are searched for an effect */
};

bool stores_other_fields(const struct syntax *one, const struct syntax *other);
bool match_can_gather(struct match *m);
/* Whether no other code uses what the callee kept to itself. */
bool match_hides_its_locals(struct match *m);

/* The shortest float that a compiler may have multiplied by `factor` to get this one; or NULL. */
struct syntax *match_quotient(struct workshop *shop, const struct syntax *product, uint64_t factor);

/* The method as the code calls it, or NULL if the body may not. */
const struct managed_method *match_method(const struct match *match);

static inline const struct managed_type *
slot_type(const struct pattern *pattern, const struct managed_method *method, unsigned slot)
{
	unsigned first = pattern->argument_count - method->parameter_count;

	return slot < first ? method->owner : method->parameters[slot - first];
}
