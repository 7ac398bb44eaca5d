/* Private to generator.c: from what a generator passes or stores to an attribute's values. */
#pragma once

#include "code/functions/owners.h"
#include "code/machine/replay.h"
#include "game/attributes/attribute_values.h"

struct generator {
	const struct game *game;
	struct replay replay;
	struct attribute_values *values;
	size_t values_left;
	bool has_loose_values;
};

/* Bytes in a variable of this type. */
unsigned generator_width(const struct game *game, struct type type);

/* The methods that a call may go to. */
struct owners generator_owners(const struct replay *replay, const struct replay_call *call);
/* These take the arguments of an instance method in turn. */
struct abi_cursor generator_skip_this(struct replay *replay, const struct replay_call *call);
struct replay_value generator_take(struct replay *replay, const struct replay_call *call,
                                   struct abi_cursor *cursor, struct type type);

/* Runs a constructor or a setter. False unless it returns without a branch. */
bool generator_run_method(struct replay *replay, const struct game *game, uint32_t method);

/* The base of a value that is the parameter at `position` of such a method. */
static inline uint32_t generator_parameter(uint32_t position)
{
	return REPLAY_PARAMETER + 1 + position;
}

/*
 * Appends `value`, filled in from what a variable of `type` holds after `store_count` stores, and
 * the items of an array after it.
 */
void generator_append(struct generator *generator, struct attribute_value value, struct type type,
                      struct replay_value held, size_t store_count);
