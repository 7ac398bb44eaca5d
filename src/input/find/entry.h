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
/* Sets `match`. An executable is read whole unless its name shows what it is. */
bool entry_judge(struct catalog *catalog, struct entry *entry, struct error *err);

/* Stores the failure in `err` as the entry's flaw and returns true. Passing a limit ends the whole
 * search instead, except in a file of RANK_COMPANION. */
bool entry_keep_flaw(struct catalog *catalog, struct entry *entry, struct error *err);

/*
 * Counts bytes unpacked from it. Nested archives multiply their ratios, so the sum is limited too.
 * A companion that passes the limit gets a flaw.
 */
bool entry_spend(struct catalog *catalog, struct entry *entry, uint64_t size, struct error *err);

/* Up to `size` of the file's first bytes; none if it has a flaw or was not identified. */
struct span entry_head(const struct entry *entry, uint8_t *out, size_t size);
/* The set of architectures in an executable, or else the one that its folder is named after. */
unsigned entry_arches(const struct entry *entry);
