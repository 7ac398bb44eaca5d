/* Private to the files that change a body, which call each other. */
#pragma once

#include "code/decompile/inlined/match.h"

enum {
	SOURCE_LIMIT = 12,
	PROBE_LIMIT = 64, /* times that one search asks whether lanes belong together */
};

/* A type whose methods may have been copied into the body. */
struct pattern_source {
	uint32_t definition;
	const struct pattern_list *patterns;
	/* Its work is known by its arithmetic. That of any other shows in a hidden member. */
	bool is_arithmetic;
};

struct restorer {
	struct workshop *shop;
	struct values values;
	struct pattern_source sources[SOURCE_LIMIT];
	unsigned source_count;
	bool has_mathf;
	unsigned probe_depth;
	int probes_left;
};

/* restore.c */
void restore_expression(struct restorer *r, struct syntax *node, struct spot spot);
void restore_children(struct restorer *r, struct syntax *node, struct spot spot);
/* The first pattern that the value is, with arguments that a programmer would have written. */
bool restore_find(struct restorer *r, struct match *ret, const struct syntax *node,
                  struct spot spot);
/* Whether each argument is of its parameter's type, and can be worked out at `spot`. */
bool restore_arguments_fit(struct restorer *r, const struct match *match, struct spot spot);
/* The call for a match, which is to stand at `spot`. Its arguments are not yet restored. */
struct syntax *restore_call(struct restorer *r, const struct match *match, struct spot spot);

/* engine.c */
/* `(float)Math.Sin(x)` as Mathf.Sin(x); else NULL. */
struct syntax *engine_mathf_call(struct restorer *r, const struct syntax *node);
/* Quaternion.Euler and eulerAngles. True if it changed the statement. */
bool engine_restore_angles(struct restorer *r, struct spot spot);

/* structs.c */
/* Whether the lanes are one value of their type: a variable, a field, the result of a pattern. */
bool lanes_belong_together(struct restorer *r, const struct struct_lanes *lanes, struct spot spot);
/* Only for lanes that are complete or belong together. */
struct syntax *lanes_as_struct(struct restorer *r, const struct struct_lanes *lanes,
                               struct spot spot);
/* Restores its parts too. */
void struct_restore(struct restorer *r, struct syntax *composed, struct spot spot);
