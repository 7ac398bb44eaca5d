/*
 * The binary hands its tables to the runtime through CodeRegistration, MetadataRegistration and one
 * module for each image. This folder finds and reads them. registration.c lists their members in
 * every version, structure.h reads one by that list into arrays (array.h), and search.h finds them
 * in a binary without symbols.
 */
#pragma once

#include "game/registration/array.h"

enum array_name {
	/* CodeRegistration */
	ARRAY_METHOD_POINTERS,
	ARRAY_CALLBACK_WRAPPERS,
	ARRAY_DELEGATE_WRAPPERS,
	ARRAY_MARSHALING_FUNCTIONS,
	ARRAY_CCW_FUNCTIONS,
	ARRAY_GENERIC_POINTERS,
	ARRAY_GENERIC_THUNKS,
	ARRAY_INVOKERS,
	ARRAY_ATTRIBUTE_GENERATORS,
	ARRAY_GUIDS,
	ARRAY_UNRESOLVED_VIRTUAL_CALLS,
	ARRAY_UNRESOLVED_INSTANCE_CALLS,
	ARRAY_UNRESOLVED_STATIC_CALLS,
	ARRAY_INTEROP,
	ARRAY_WINRT_FACTORIES,
	ARRAY_MODULES,
	/* MetadataRegistration */
	ARRAY_GENERIC_CLASSES,
	ARRAY_GENERIC_INSTS,
	ARRAY_INSTANCES,
	ARRAY_TYPES,
	ARRAY_SPECS,
	ARRAY_METHOD_REFERENCES,
	ARRAY_FIELD_OFFSETS,
	ARRAY_TYPE_SIZES,
	ARRAY_USAGES,
	ARRAY_EAGER_USAGES,
	ARRAY_NAME_COUNT
};

enum module_array_name {
	MODULE_NAME,
	MODULE_METHOD_POINTERS,
	MODULE_THUNKS,
	MODULE_INVOKER_INDICES,
	MODULE_CALLBACK_INDICES,
	MODULE_RGCTX_RANGES,
	MODULE_RGCTXS,
	MODULE_DEBUGGER_METADATA,
	MODULE_ATTRIBUTE_GENERATORS,
	MODULE_INITIALIZER, /* no rows: `va` is the function pointer */
	MODULE_EAGER_TYPES,
	MODULE_ARRAY_NAME_COUNT
};

/* Where an array's count comes from. */
enum count_source {
	COUNT_STORED,    /* the word before the pointer */
	COUNT_ELSEWHERE, /* there is only a pointer; its reader knows the count */
	COUNT_OF_OTHER,  /* the same, but the word before the pointer counts something else */
};

/* One member of a structure: a count and a pointer, or a pointer alone. */
struct member_layout {
	unsigned array; /* an array_name or a module_array_name */
	const char *name;
	enum count_source count;
	unsigned char row_words; /* a row is this many pointers... */
	unsigned char row_bytes; /* ...and this many bytes */
	bool holds_code;         /* every word of a row is NULL or a function */
	unsigned first_version;
	unsigned last_version;
};

struct structure_layout {
	const struct member_layout *members;
	size_t count;
};

extern const struct structure_layout code_registration_layout;
extern const struct structure_layout metadata_registration_layout;
extern const struct structure_layout module_layout;

struct module {
	uint64_t va; /* 0 for an image without one */
	struct array arrays[MODULE_ARRAY_NAME_COUNT];
};

struct registration {
	uint64_t code_va; /* 0 if the optimiser dissolved the structure */
	uint64_t metadata_va;
	struct array arrays[ARRAY_NAME_COUNT];
	struct module *modules; /* by image; NULL before 24.2 */
	/* Before Unity 5.4.1: offsets by field row and sizes in place, not a pointer for
	 * each type. */
	bool flat_offsets;
	/* In a memory dump the runtime has turned indices in Il2CppType into addresses of rows. */
	uint64_t loaded_metadata_va;
};
