/* A small method's body, in a form that other code can be compared with. */
#pragma once

#include "code/decompile/inlined/lanes.h"

enum {
	PATTERN_SLOT_LIMIT = 20,
	PATTERN_EFFECT_LIMIT = 24,
};

/*
 * As struct syntax, with all that is computed or loaded put in its place. A SYNTAX_VARIABLE is a
 * slot: `this`, the parameters, then the results of the method's own calls.
 */
struct form {
	uint8_t kind;
	uint8_t op;
	uint8_t slot;  /* of any other kind, the lowest that is in it; or UINT8_MAX */
	uint8_t lanes; /* as in struct summary */
	uint8_t epoch; /* in a load or an effect, 1 + the calls before that; else 0 */
	const struct managed_type *type;
	const struct form *first;
	const struct form *next;
	union {
		uint64_t number;
		const struct managed_field *field; /* of a slot: the one that is meant, or NULL */
		const struct managed_method *method;
		const char *text;
	};
};

struct pattern {
	const struct managed_method *method;
	const struct form *effects; /* its stores and calls, in order */
	/* NULL for none. After effects it is a slot. A struct's constructor gives the struct. */
	const struct form *result;
	uint32_t size;          /* in forms */
	uint8_t argument_count; /* with `this`, except in a struct's constructor */
	uint8_t slot_count;
	bool is_constructor;
	bool has_load;
	bool has_choice;
	bool has_function;
	struct form forms[];
};

/* How much of some code it explains. Each argument explains less than a constant would. */
static inline int pattern_rank(const struct pattern *pattern)
{
	return (int)pattern->size - (pattern->effects ? 0 : 2 * pattern->argument_count);
}

/* patterns.c: NULL if the method is of no use as one. Release it with free(). */
struct pattern *pattern_make(const struct game *game, uint32_t method);

/* The rest is in catalog.c, and lives as long as the game. */
/* NULL if it has none. */
const struct pattern *pattern_of(const struct game *game, uint32_t method);

struct pattern_list {
	uint32_t count;
	const struct pattern *items[];
};

enum pattern_choice {
	PATTERNS_CONSTRUCTORS, /* those with the most arguments first */
	PATTERNS_OTHERS,       /* without plain accessors; by rank */
	PATTERN_CHOICE_COUNT
};

const struct pattern_list *patterns_of_type(const struct game *game, uint32_t definition,
                                            enum pattern_choice choice);
/* The field that the method only returns, or only sets; else NULL. */
const struct managed_field *pattern_accessed_field(const struct pattern *pattern);

enum engine_type {
	ENGINE_MATHF,
	ENGINE_VECTOR2,
	ENGINE_VECTOR3,
	ENGINE_QUATERNION,
	ENGINE_TYPE_COUNT
};

/* The definition of one of Unity's types, or NONE. */
uint32_t engine_type(const struct game *game, enum engine_type type);
