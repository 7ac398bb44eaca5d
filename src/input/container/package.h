/* This folder reads files that hold other files. package.c adds the members of a ZIP package to the
 * catalog, using archive.h for the format, and webpack.h reads a web build's data pack. parts.h and
 * region.h only explain containers that are not read. */
#pragma once

#include "input/find/catalog.h"

/*
 * `entries` were identified as ZIP archives. Those that are compressed themselves are unpacked,
 * on every core. A damaged one gets a flaw, as in entry.h.
 */
bool package_expand(struct catalog *catalog, struct entry *const *entries, size_t count,
                    struct error *err);
