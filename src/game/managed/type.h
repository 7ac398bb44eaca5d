/*
 * The model that code analysis asks its questions of. Here a type or a method has all its generic
 * arguments put in, and exists once, so two are equal when their pointers are. type.h has the
 * types, fields.h says what lies at an offset, and method.h has signatures and vtable slots.
 *
 * All of it lives as long as the game, and is safe under threads. NULL stands for a type that is
 * damaged, past a limit, or that there is no memory for, and every function here accepts it.
 */
#pragma once

#include "game/types/type.h"

/* How code holds a value of a type. */
enum managed_form {
	HELD_VOID,
	HELD_INTEGER, /* also bool, char and enums */
	HELD_REAL,
	HELD_OBJECT,  /* a reference to an object */
	HELD_ADDRESS, /* a pointer, or `ref` */
	HELD_STRUCT,
	/* The T of fully shared generic code, whose size is known only at run time. */
	HELD_VARIABLE,
};

struct managed_list {
	uint32_t count;
	const struct managed_type *items[];
};

struct managed_type {
	/* An enum type_code. A generic instance has TYPE_CLASS or TYPE_VALUE, and `arguments`. */
	uint8_t code;
	uint8_t form;   /* an enum managed_form */
	uint8_t scalar; /* the code of a primitive, also behind an enum or a stand-in; else 0 */
	uint8_t rank;   /* of an array */
	uint16_t parts; /* the types that its spelling names */
	uint32_t row;   /* its definition, or its generic parameter; else NONE */
	const struct managed_list *arguments; /* NULL for none */
	/*
	 * Of an array, a pointer or a `ref`. A generic parameter has its stand-in here, if any: the
	 * argument that the code being read was compiled for, such as `object` for all classes.
	 */
	const struct managed_type *element;

	/* Worked out at first use */
	_Atomic(const struct managed_type *) base;
	_Atomic(const struct managed_type *) byref;
	_Atomic(const struct managed_layout *) layouts[3];
};

/* What generic parameters stand for. One that has no argument here stays a parameter. */
struct managed_scope {
	const struct managed_list *class_arguments;
	const struct managed_list *method_arguments;
};

#define MANAGED_NO_SCOPE ((struct managed_scope){ NULL, NULL })

const struct managed_type *managed_type_at(const struct game *game, uint32_t index,
                                           struct managed_scope scope);
const struct managed_list *managed_arguments(const struct game *game, struct arguments arguments,
                                             struct managed_scope scope);
/* Each of these generic parameters, with the argument at its position, if any, as its stand-in. */
const struct managed_list *managed_parameters(const struct game *game, struct range parameters,
                                              const struct managed_list *stand_ins);

/* With NULL for `arguments`, a generic definition has its own parameters. */
const struct managed_type *managed_instance(const struct game *game, uint32_t definition,
                                            const struct managed_list *arguments);
/* For a primitive's code, TYPE_STRING and TYPE_OBJECT. */
const struct managed_type *managed_primitive(const struct game *game, enum type_code code);
/* A type of the namespace System, such as "Type". */
const struct managed_type *managed_system_type(const struct game *game, const char *name);
const struct managed_type *managed_array_of(const struct game *game,
                                            const struct managed_type *element);
const struct managed_type *managed_pointer_to(const struct game *game,
                                              const struct managed_type *element);
const struct managed_type *managed_byref(const struct game *game, const struct managed_type *type);

/* The parent class; for a generic parameter, the class that it must derive from. */
const struct managed_type *managed_base(const struct game *game, const struct managed_type *type);
/* The type itself or the base class that has this definition; else NULL. */
const struct managed_type *managed_ancestor(const struct game *game,
                                            const struct managed_type *type, uint32_t definition);
/* The nearest class that both are. */
const struct managed_type *managed_common_base(const struct game *game,
                                               const struct managed_type *one,
                                               const struct managed_type *other);
bool managed_is_interface(const struct game *game, const struct managed_type *type);

static inline bool managed_is_parameter(const struct managed_type *type)
{
	return type && (type->code == TYPE_CLASS_PARAMETER || type->code == TYPE_METHOD_PARAMETER);
}

static inline bool managed_is_array(const struct managed_type *type)
{
	return type && type->rank;
}

static inline bool managed_has_form(const struct managed_type *type, enum managed_form form)
{
	return type && type->form == form;
}

/* NONE for an array, a pointer and a generic parameter. */
static inline uint32_t managed_definition(const struct managed_type *type)
{
	return type && !managed_is_parameter(type) ? type->row : NONE;
}

/* The type that decides how values are stored: a generic parameter's stand-in, or itself. */
static inline const struct managed_type *managed_stored_as(const struct managed_type *type)
{
	return managed_is_parameter(type) && type->form != HELD_OBJECT ? type->element : type;
}

static inline struct managed_scope managed_scope_of(const struct managed_type *type)
{
	return (struct managed_scope){ type ? type->arguments : NULL, NULL };
}
