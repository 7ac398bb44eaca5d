/*
 * This folder models types. This header decodes a type as a signature uses it (Il2CppType), and
 * type_inference.h does what it can without the binary. definition.h reads a type's own row, and
 * ancestry.h, layout.h, type_size.h and vtable.h derive its bases, field offsets, size and virtual
 * methods. type_cache.h keeps the costly answers.
 */
#pragma once

#include "game/game.h"
#include "metadata/flags.h"

struct type {
	/* A definition, a generic parameter, or the address of what the type is made of. */
	uint64_t data;
	uint16_t flags; /* of the field or parameter that has this type */
	uint8_t code;   /* an enum type_code */
	bool byref;
	bool has_flags; /* false without the binary */
	bool inferred;  /* named by its position in the table, which is likely but not promised */
	bool damaged; /* TYPE_UNKNOWN because the entry is bad, not because the binary is missing */
	bool is_made; /* by type_instantiate: the binary has no record of it */
};

/* NONE gives an unknown type that is not damaged. */
struct type type_at_index(const struct game *game, uint32_t index);
/* Where a type must be: NONE is damaged. */
struct type type_required(const struct game *game, uint32_t index);
struct type type_at_va(const struct game *game, uint64_t va);
/* The type that a cell of the metadata indexes. */
struct type type_in_cell(const struct game *game, enum column column, uint32_t row);
/* A generic definition stays open. */
struct type type_of_definition(const struct game *game, uint32_t definition);
/* A generic definition with a row of ARRAY_GENERIC_INSTS, as a method spec names its owner. */
struct type type_instantiate(uint32_t definition, uint32_t inst);

/* Of a primitive, a class, a struct or a generic instance; else NONE. */
uint32_t type_definition(const struct game *game, struct type type);
/* Of a pointer or an array. */
struct type type_element(const struct game *game, struct type type);
unsigned type_rank(const struct game *game, struct type type);

/* The arguments of an instantiation. Zeroed is none. */
struct arguments {
	uint64_t va; /* of the pointers to them */
	uint32_t count;
	bool damaged;
};

struct arguments arguments_at_va(const struct game *game, uint64_t generic_inst_va);
struct arguments type_arguments(const struct game *game, struct type type);
struct type arguments_type(const struct game *game, struct arguments arguments, uint32_t position);

/* What generic parameters stand for. The arguments themselves are read in `outer`. */
struct type_context {
	struct arguments class_arguments;
	struct arguments method_arguments;
	const struct type_context *outer;
};

/*
 * Replaces a generic parameter by its argument, and `*context` (which may be NULL) by the one to
 * read that argument in. Any other type is returned as it is. By-reference and flags are kept.
 */
struct type type_substitute(const struct game *game, struct type type,
                            const struct type_context **context);

static inline bool type_is_parameter(struct type type)
{
	return type.code == TYPE_CLASS_PARAMETER || type.code == TYPE_METHOD_PARAMETER;
}

static inline bool type_has_element(struct type type)
{
	return type.code == TYPE_POINTER || type.code == TYPE_ARRAY ||
	       type.code == TYPE_MULTI_ARRAY;
}

/* Whether a variable of this type holds the value itself. False for a generic parameter. */
bool type_is_value(const struct game *game, struct type type);

/*
 * Equal for equal types, whatever their flags, within one process. False for a type that refers
 * to itself or is too large to be spelled.
 */
bool type_hash(const struct game *game, struct type type, const struct type_context *context,
               uint64_t *ret);
