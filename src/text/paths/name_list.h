/* The names of one directory. They are made legal and unique as they are added, and then looked up
 * by position or by name. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "base/vector.h"

/* Writes the part of a file name before its suffix: safe characters, at most 209 bytes. */
void name_write_legal(struct buffer *out, struct span true_name);

/* Zeroed is empty. */
struct name_builder {
	struct buffer text;
	VECTOR(uint32_t) starts;
	struct map seen;
	bool failed;
};

/* Keeps a name from being given out, as if it came first. */
void name_builder_reserve(struct name_builder *builder, const char *name);
/* Adds the legal form of a name, then `~2` and so on if it is taken, then `suffix`. */
void name_builder_add(struct name_builder *builder, struct span true_name, const char *suffix);
/* Releases the builder. The list is one allocation, for free(); NULL when memory ran out. */
struct name_list *name_builder_finish(struct name_builder *builder);

/* NUL-terminated. Empty past the end, and for a NULL list. */
struct span name_list_at(const struct name_list *list, uint32_t position);
/* The position of a name, or UINT32_MAX. */
uint32_t name_list_find(const struct name_list *list, struct span name);
