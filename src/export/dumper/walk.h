/*
 * This folder writes Il2CppDumper's files: dump/ writes dump.cs, script/ the JSON files and header/
 * il2cpp.h. labels.h, c_names.h, quoting.h and pointers.h spell names and addresses as that tool
 * does.
 *
 * The files share the order that this header walks: each type, each of its methods, and after a
 * method its generic instances. The walk is cut into chunks of about equal size, even within a
 * method's instances.
 */
#pragma once

#include "base/vector.h"
#include "game/members/generics.h"
#include "text/view.h"

struct walk_place {
	uint32_t definition;
	uint32_t step; /* 0 opens the type, then come its methods, and one more closes it */
	uint32_t instance;
};

/* A row of the generic method table, copied because its parts are scattered and slow to read
 * again. */
struct walk_instance {
	uint32_t rva;
	uint32_t class_inst; /* rows of ARRAY_GENERIC_INSTS, or NONE */
	uint32_t method_inst;
};

struct dumper_walk {
	struct groups *by_method;        /* positions in `instances` */
	struct walk_instance *instances; /* within a method, in the order of the table */
	uint32_t instance_count;
	VECTOR(struct walk_place) cuts; /* where each chunk starts, and the end */
};

enum step_kind {
	STEP_OPEN,
	STEP_METHOD,
	STEP_CLOSE,
};

struct step {
	enum step_kind kind;
	uint32_t definition;
	uint32_t method;
	bool starts; /* false if an earlier chunk has the method and its first instances */
	bool ends;
	struct range instances; /* positions in walk->instances */
};

struct walker {
	const struct metadata *metadata;
	const struct dumper_walk *walk;
	struct walk_place at;
	struct walk_place end;
};

/* NULL when memory ran out. */
const struct dumper_walk *walk_of(const struct view *view);
uint32_t walk_chunk_count(const struct view *view);

struct walker walker_of_chunk(const struct view *view, uint32_t chunk);
struct walker walker_of_all(const struct view *view);
bool walker_next(struct walker *walker, struct step *ret);

static inline struct type_context walk_context(const struct game *game,
                                               const struct walk_instance *instance)
{
	return (struct type_context){ arguments_at_index(game, instance->class_inst),
		                      arguments_at_index(game, instance->method_inst), NULL };
}

/* The instances that a method has in all chunks together. */
static inline struct range walk_instances(const struct dumper_walk *walk, uint32_t method)
{
	uint32_t first = groups_start(walk->by_method, method);

	return (struct range){ first, groups_start(walk->by_method, method + 1) - first };
}
