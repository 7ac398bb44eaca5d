/* Says why the inputs give no game. Each of these sets the error and returns false. */
#pragma once

#include "input/find/catalog.h"

/* Why these bytes, or this file, are not metadata. The caller adds the name of the bytes. */
bool refuse_metadata_bytes(struct sniffed content, struct error *err);
bool refuse_metadata(const struct catalog *catalog, const struct entry *entry, struct error *err);
bool refuse_binary(const struct catalog *catalog, const struct entry *entry, struct error *err);
/* Adds the advice that goes with every unusable binary. */
bool refuse_with_nobinary(struct error *err);

/* For a catalog without metadata. `input` is what to blame when no one file is. */
bool refuse_catalog(const struct catalog *catalog, const char *input, struct error *err);

/*
 * For a catalog with metadata but no binary among the inputs themselves: the file that was meant
 * as the binary or may hide it, or NULL. `found_nearby` is whether a companion could serve.
 */
const struct entry *refusal_find_false_binary(const struct catalog *catalog,
                                              const struct entry *metadata, bool found_nearby);
