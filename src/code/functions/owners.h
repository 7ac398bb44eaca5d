/*
 * The methods whose code a function is. A generic instance counts as its definition, and the body
 * behind an old struct method's thunk as that method.
 */
#pragma once

#include "code/functions/body.h"
#include "game/functions/function_index.h"

/* Distinct methods, in the order of their rows. */
struct owners {
	const uint64_t *methods; /* NULL if there is `only` one */
	uint32_t count;
	uint32_t only;
	/*
	 * Set by owners_of_call() for an empty body that several methods share. The runtime's empty
	 * functions, such as an idle write barrier, are that body too, so the call may mean no
	 * method.
	 */
	bool may_be_runtime;
};

static inline uint32_t owners_at(struct owners owners, uint32_t position)
{
	return owners.methods ? (uint32_t)owners.methods[position] : owners.only;
}

bool owners_include(struct owners owners, uint32_t method);

struct owners owners_find(const struct game *game, uint32_t key);
/* The methods and generic instances behind that answer. */
struct function_entries owners_entries(const struct game *game, uint32_t key);

/*
 * The function that a call of `value` reaches, after any stubs and wrappers that are not themselves
 * methods, and its owners: none for a function of the runtime.
 */
struct function owners_of_call(const struct game *game, uint64_t value, uint64_t pic_base,
                               struct owners *ret);
