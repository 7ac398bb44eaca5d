/* Recognises files that were cut into numbered parts to fit a host's size limit. */
#pragma once

#include "input/find/catalog.h"

/* Whether its name is numbered, and the part before or after it lies beside it. */
bool parts_include(const struct catalog *catalog, const struct entry *entry);
/* Such a name without its number. */
struct span parts_whole_name(struct span name);
/* Sets the error for one that cannot be used by itself, and returns false. */
bool parts_refuse(struct error *err);
