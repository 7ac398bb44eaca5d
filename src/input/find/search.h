/* Fills the catalog, looking no harder than it takes to find a metadata file and a binary. */
#pragma once

#include "input/find/catalog.h"
#include "input/inputs.h"

/* Finding nothing is no failure here. */
bool search_inputs(struct catalog *catalog, const struct input_options *options, struct error *err);

/* Whether the entry stands for that file of a game, though it may turn out to be unusable. */
bool search_is_metadata(const struct entry *entry);
bool search_is_binary(const struct entry *entry);
