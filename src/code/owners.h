/*
 * The methods whose code a function is. A generic instance counts as its definition, and the body
 * behind an old struct method's thunk as that method. The index is built at first use.
 */
#pragma once

#include "code/body.h"

/* Distinct methods, in the order of their rows. */
struct owners {
	const uint64_t *packed;
	uint32_t count;
};

static inline uint32_t owners_at(struct owners owners, uint32_t position)
{
	return (uint32_t)owners.packed[position];
}

bool owners_include(struct owners owners, uint32_t method);

struct owners owners_find(const struct game *game, uint32_t key);
/* The lowest key above `key` that has an owner, or NONE. */
uint32_t owners_next(const struct game *game, uint32_t key);

/*
 * The function that a SCAN_CALL reaches, after any stubs that are not themselves methods, and its
 * owners: none for a function of the runtime.
 */
struct function owners_of_call(const struct game *game, uint64_t value, uint64_t pic_base,
                               struct owners *ret);
