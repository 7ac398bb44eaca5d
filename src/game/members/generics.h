/*
 * Generic methods. A spec names a method with its arguments; an instance is a row of the generic
 * method table, which gives some specs their code.
 */
#pragma once

#include "base/groups.h"
#include "game/types/type.h"
#include "metadata/reference.h"

struct spec {
	uint32_t method;             /* NONE if the spec is damaged */
	struct type_context context; /* no arguments without the binary */
};

uint32_t spec_count(const struct game *game);
struct spec spec_at(const struct game *game, uint32_t index);
/* A reference to a plain method has no arguments; one of any other kind has no method. */
struct spec spec_of_reference(const struct game *game, struct reference reference);
/* The method alone, without reading the arguments. */
uint32_t spec_method(const struct game *game, uint32_t index);
uint32_t method_of_reference(const struct game *game, struct reference reference);

/* A spec as stored, unchecked. The last two are rows of ARRAY_GENERIC_INSTS, or NONE. */
struct spec_row {
	uint32_t method;
	uint32_t class_inst;
	uint32_t method_inst;
};

struct spec_row spec_row_at(const struct game *game, uint32_t index);
struct arguments arguments_at_index(const struct game *game, uint32_t inst);

struct instance {
	uint32_t spec;
	/* Into ARRAY_GENERIC_POINTERS, ARRAY_INVOKERS and ARRAY_GENERIC_THUNKS; or NONE. */
	uint32_t pointer;
	uint32_t invoker;
	uint32_t thunk;
};

uint32_t instance_count(const struct game *game);
struct instance instance_at(const struct game *game, uint32_t row);
uint32_t instance_thunk_index(const struct game *game, uint32_t row);
/* As stored; 0 for a row without code. */
uint64_t instance_pointer(const struct game *game, uint32_t row);

/* It or its type has generic parameters. */
bool method_is_generic(const struct game *game, uint32_t method);
/* The instances of a method that have code, in table order. */
struct row_list instances_of_method(const struct game *game, uint32_t method);
/* The instance that gives a spec its code, or NONE. */
uint32_t instance_of_spec(const struct game *game, uint32_t spec);
