/* Catalogues the members of ZIP packages. */
#pragma once

#include "input/find/catalog.h"

/*
 * `entries` were identified as ZIP archives. Those that are compressed themselves are unpacked,
 * on every core. A damaged one gets a flaw, as in entry.h.
 */
bool package_expand(struct catalog *catalog, struct entry *const *entries, size_t count,
                    struct error *err);
