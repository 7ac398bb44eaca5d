/* Files that hold a game's file somewhere after their start, as a dump of an address range does. */
#pragma once

#include "input/find/catalog.h"

enum region_target {
	REGION_METADATA,
	REGION_BINARY,
};

/* If the file holds that, or is an installer: sets the error, saying where and what to do. */
bool region_explain(const struct entry *entry, enum region_target target, struct error *err);
