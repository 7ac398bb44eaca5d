/*
 * Looking into a catalogued file, a step at a time, each step once. A file that cannot be read
 * gets a `flaw`, which matters only if that file is needed. So these fail only when a limit is
 * passed or memory runs out.
 */
#pragma once

#include "input/find/catalog.h"

/* Sets `content` from the file's head, looking through gzip and Brotli. */
bool entry_identify(struct catalog *catalog, struct entry *entry, struct error *err);
/* Sets `source`, mapping a file on disk. */
bool entry_locate(struct catalog *catalog, struct entry *entry, struct error *err);
/* Sets `match`. An executable that its name does not vouch for is read whole. */
bool entry_judge(struct catalog *catalog, struct entry *entry, struct error *err);

/*
 * Turns the failure in `err` into the entry's flaw, unless it ends the whole search. No limit
 * that a companion passes does.
 */
bool entry_keep_flaw(struct catalog *catalog, struct entry *entry, struct error *err);

/*
 * Counts bytes unpacked from it. Nested archives multiply their ratios, so the sum is limited too.
 * A companion that passes the limit gets a flaw.
 */
bool entry_spend(struct catalog *catalog, struct entry *entry, uint64_t size, struct error *err);

/* Up to `size` of the file's first bytes; none if it has a flaw or was not identified. */
struct span entry_head(const struct entry *entry, uint8_t *out, size_t size);
/* The set that an executable holds; failing that, what its folder's name says. */
unsigned entry_arches(const struct entry *entry);
