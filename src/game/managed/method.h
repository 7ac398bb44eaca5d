/* A method with its generic arguments put in, and the method that a vtable slot stands for. */
#pragma once

#include "game/managed/type.h"
#include "game/members/generics.h"

struct managed_method {
	uint32_t row;
	bool is_static;
	bool is_constructor; /* of an instance */
	const struct managed_type *owner;
	const struct managed_list *arguments; /* its own; NULL for none */
	const struct managed_type *result;
	uint32_t parameter_count;
	const struct managed_type *parameters[]; /* like `owner` and `result`, never NULL */
};

static inline struct managed_scope managed_method_scope(const struct managed_method *method)
{
	return (struct managed_scope){ method->owner->arguments, method->arguments };
}

/* Where the scope has no arguments, the generic parameters stay. */
const struct managed_method *managed_method_of(const struct game *game, uint32_t row,
                                               struct managed_scope scope);
/* What a slot or a generic context names. A spec's arguments are read in `scope`. */
const struct managed_method *managed_method_named(const struct game *game,
                                                  struct reference reference,
                                                  struct managed_scope scope);
/* As the code of a generic instance sees itself: generic parameters, each with its stand-in. */
const struct managed_method *managed_method_of_instance(const struct game *game, uint32_t instance);

/* The first declaration of a slot in the vtable of a class, or of a slot of an interface. */
const struct managed_method *managed_method_in_slot(const struct game *game,
                                                    const struct managed_type *type, uint32_t slot);

bool managed_method_is(const struct game *game, const struct managed_method *method,
                       const char *name);
