/* <image>-resources.dat: a directory of sizes and names, then the contents in the same order. */
#pragma once

#include "base/reader.h"

struct resource {
	struct span name;
	struct span bytes;
};

struct resource_pack {
	struct reader directory;
	struct reader contents;
	uint32_t left;
	const char *damage; /* why the rest cannot be read, or NULL */
};

struct resource_pack resource_pack_open(struct span file);
/* False at the end, and at damage. */
bool resource_pack_next(struct resource_pack *pack, struct resource *ret);

/* The image that a pack with this path belongs to. */
struct span resource_pack_image(const char *path);
