/* The runtime's own structures, as each Unity release lays them out. */
#pragma once

#include "game/game.h"

struct runtime {
	unsigned release;
	bool is_64_bit;
};

/* Of the release that the build names; failing that, the usual one for its metadata version. */
struct runtime runtime_of(const struct game *game);

/* The start of il2cpp.h. */
void runtime_write(struct buffer *out, struct runtime runtime);

/* Whether a class record ends with its vtable. Before, it points to one. */
bool runtime_has_inline_vtable(struct runtime runtime);
/* The type of a vtable's entry, and a space. */
const char *runtime_vtable_entry(struct runtime runtime);
/* The members of an array before its items, indented by a tab. */
void runtime_write_array_start(struct buffer *out, struct runtime runtime);

/* The members of a generic instance's method record, indented by a tab, come in three parts. */
enum method_part {
	METHOD_PART_START,  /* the caller then writes the type of the class pointer */
	METHOD_PART_MIDDLE, /* starts with that pointer's name; the caller then adds the rgctx */
	METHOD_PART_END,
};

void runtime_write_method_part(struct buffer *out, struct runtime runtime, enum method_part part);
