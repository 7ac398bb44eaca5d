/* Private to generator.c: from what a generator passes or stores to an attribute's values. */
#pragma once

#include "code/functions/owners.h"
#include "code/trace/trace.h"
#include "game/attributes/attribute_values.h"

struct generator {
	const struct game *game;
	struct trace trace;
	struct attribute_values *values;
	size_t values_left;
	bool has_loose_values;
};

/* Bytes in a variable of this type. */
unsigned generator_width(const struct game *game, struct type type);

/* The methods that a call may go to. */
struct owners generator_owners(const struct trace *trace, const struct trace_call *call);
/* These take the arguments of an instance method in turn. */
struct trace_cursor generator_skip_this(struct trace *trace, const struct trace_call *call);
struct trace_value generator_take(struct trace *trace, const struct trace_call *call,
                                  struct trace_cursor *cursor, struct type type);

/*
 * Appends `value`, filled in from what a variable of `type` holds after `store_count` stores, and
 * the items of an array after it.
 */
void generator_append(struct generator *generator, struct attribute_value value, struct type type,
                      struct trace_value held, size_t store_count);
