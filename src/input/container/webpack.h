/* The data pack of a web build, which holds the metadata among the game's assets. */
#pragma once

#include "base/vector.h"
#include "input/find/role.h"
#include "input/identify/sniff.h"
#include "input/source.h"

struct webpack_member {
	struct span name; /* within the pack */
	enum role role;
	uint32_t offset;
	uint32_t size;
	struct blob content;
};

/* Zeroed is empty. */
struct webpack {
	struct blob directory;
	/* The metadata, the resource packs and the head of what names the release. */
	VECTOR(struct webpack_member) members;
	const struct webpack_member *metadata;
	char release[SNIFF_RELEASE_SIZE]; /* empty when the pack does not say */
};

/* Keeps only the members listed above, and stops unpacking soon after the last. Release `ret` even
 * after a failure. */
bool webpack_load(const struct source *source, struct webpack *ret, struct error *err);
void webpack_deinit(struct webpack *pack);
