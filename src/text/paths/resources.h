/* resources/: the contents of each pack under legal, unique names. Built at first use. */
#pragma once

#include "base/vector.h"
#include "text/paths/name_list.h"
#include "text/view.h"

struct resource_folder {
	const char *pack; /* its path */
	/* If not NULL, one more name follows those of the contents: the file that reports it. */
	const char *damage;
	VECTOR(struct span) contents;
	struct name_list *names;
};

struct resources {
	struct name_list *names;
	uint32_t count;
	struct resource_folder folders[];
};

/* Empty when memory ran out. */
const struct resources *resources_of(const struct view *view);

void resources_write_damage(struct buffer *out, const struct resource_folder *folder);
