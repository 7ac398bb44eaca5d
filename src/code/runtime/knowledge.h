/*
 * What generated code shows of the runtime that it was built with. No table of a game says where
 * the runtime keeps a class's statics, or which function allocates an object, and the metadata
 * version does not fix either. So a sample of the methods is analysed without that knowledge, and
 * each piece of code that can have only one meaning casts a vote: ballots.c has the rules, and
 * offsets.c what is assumed where they are too few.
 */
#pragma once

#include "base/hash.h"
#include "code/runtime/helper.h"
#include "game/game.h"

/* Each is NONE where it is not known, or does not exist. */
struct runtime_offsets {
	/* In Il2CppClass */
	uint32_t element_class;
	uint32_t fields;
	uint32_t statics;
	uint32_t class_context;
	uint32_t ancestors;
	uint32_t boxed_size;
	uint32_t value_size;
	uint32_t element_size;
	uint32_t interface_count;
	uint32_t depth;
	uint32_t vtable;
	/* In MethodInfo */
	uint32_t virtual_code;
	uint32_t invoker;
	uint32_t method_class;
	uint32_t method_context;
};

struct runtime_knowledge {
	struct runtime_offsets offsets;
	bool knows_box;     /* which takes the same as a rarer function */
	struct map helpers; /* a function's key, to a helper_kind and the bit below */
};

enum {
	HELPER_NEVER_RETURNS = 1 << 8
};

/* Found at first use. NULL when memory ran out. */
const struct runtime_knowledge *runtime_knowledge_of(const struct game *game);

/* What the version alone tells. */
struct runtime_offsets runtime_offsets_of_version(const struct game *game);
/* Fills in the rest from the two that code shows best. Either may be NONE. */
void runtime_offsets_settle(const struct game *game, struct runtime_offsets *offsets,
                            uint32_t statics, uint32_t interface_count);
