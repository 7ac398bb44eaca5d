/* The files of a game besides its metadata and binary. A game works without any of them. */
#pragma once

#include "input/choose/choice.h"
#include "input/deferred_files.h"

enum extra_kind {
	EXTRA_RESOURCE_PACK,
	EXTRA_BURST_MANIFEST,
	EXTRA_BURST_LIBRARY,
	EXTRA_SYMBOLS,
	EXTRA_KIND_COUNT,
};

struct extras {
	struct deferred_files by_kind[EXTRA_KIND_COUNT];
	char release[SNIFF_RELEASE_SIZE]; /* empty when unknown */
};

void extras_init(struct extras *extras);
void extras_deinit(struct extras *extras);

/* Takes those that belong to the chosen game and architecture. */
bool extras_collect(struct extras *extras, struct catalog *catalog, const struct choice *choice,
                    struct error *err);
