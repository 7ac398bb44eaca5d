/* Every function that the game's tables point to, sorted by key. Built at first use. */
#pragma once

#include "game/functions/function.h"

/* Why a table points to a function, and what `row` is then. A body lists them in this order. */
enum function_role {
	ROLE_METHOD,              /* a method */
	ROLE_INSTANCE,            /* a generic instance */
	ROLE_THUNK,               /* a method */
	ROLE_INSTANCE_THUNK,      /* a generic instance */
	ROLE_INVOKER,             /* into ARRAY_INVOKERS */
	ROLE_CALLBACK,            /* into ARRAY_CALLBACK_WRAPPERS */
	ROLE_ATTRIBUTES,          /* the attribute index, or row of attributesInfo */
	ROLE_UNRESOLVED_VIRTUAL,  /* a row of unresolvedCallRanges */
	ROLE_UNRESOLVED_INSTANCE, /* the same */
	ROLE_UNRESOLVED_STATIC,   /* the same */
	ROLE_INTEROP,             /* a word of ARRAY_INTEROP: seven to a row */
	ROLE_DELEGATE_WRAPPER,    /* into ARRAY_DELEGATE_WRAPPERS */
	ROLE_MARSHALING,          /* a word of ARRAY_MARSHALING_FUNCTIONS: three to a row */
	ROLE_CCW,                 /* into ARRAY_CCW_FUNCTIONS */
	ROLE_INITIALIZER,         /* an image */
	ROLE_COUNT
};

struct function_entry {
	uint32_t key;
	enum function_role role;
	uint32_t row;
	bool thumb;
};

/* A run of the index. */
struct function_entries {
	const uint64_t *packed;
	size_t count;
};

enum {
	FUNCTION_ROLE_SHIFT = 28,
	FUNCTION_ROW_LIMIT = 1 << 27,
};

static inline struct function_entry function_entry_at(struct function_entries entries, size_t i)
{
	uint32_t low = (uint32_t)entries.packed[i];

	return (struct function_entry){ (uint32_t)(entries.packed[i] >> 32),
		                        low >> FUNCTION_ROLE_SHIFT,
		                        low >> 1 & (FUNCTION_ROW_LIMIT - 1), low & 1 };
}

/* The method that an entry is code of, a generic instance's definition included; or NONE. */
uint32_t function_entry_method(const struct game *game, struct function_entry entry);

struct function_entries function_index_all(const struct game *game);
/* The entries of one body, with roles up to `last_role`. */
struct function_entries function_index_find(const struct game *game, uint32_t key,
                                            enum function_role last_role);
/* The lowest key above `key`, and the highest that is not above it; or NONE. */
uint32_t function_index_next(const struct game *game, uint32_t key);
uint32_t function_index_floor(const struct game *game, uint32_t key);

/* Whether any table points to the function. */
static inline bool function_index_lists(const struct game *game, uint32_t key)
{
	return function_index_find(game, key, ROLE_COUNT - 1).count;
}
