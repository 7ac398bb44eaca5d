/*
 * Private to generator.c. Where an optimiser has copied the constructor into the generator, only
 * stores are left. Each constructor's own code shows which stores it makes, and from which
 * parameters; the one that explains the object with the fewest arguments stands for the call.
 */
#pragma once

#include "code/attributes/attribute_class.h"
#include "code/machine/replay.h"

enum {
	INLINED_OBJECT_SIZE = 128,
	INLINED_PARAMETER_LIMIT = 8,
};

/* What a generator does to one object. */
struct inlined_object {
	struct replay *replay;
	struct replay_value address;
	size_t store_count;                  /* up to its last store */
	uint8_t writes[INLINED_OBJECT_SIZE]; /* how often each byte is stored to */
	bool has_loose_values;               /* the generator makes something that it never uses */
};

struct inlined_call {
	uint32_t constructor;
	struct replay_value arguments[INLINED_PARAMETER_LIMIT];
	bool is_named[INLINED_OBJECT_SIZE]; /* the byte is left to a named argument */
};

/* False for a store that lies past INLINED_OBJECT_SIZE. */
bool inlined_count_store(uint8_t writes[INLINED_OBJECT_SIZE], const struct replay_store *store);

bool inlined_find_call(const struct attribute_class *class, const struct inlined_object *object,
                       struct inlined_call *ret);
