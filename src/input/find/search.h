/*
 * This folder lists the files that might belong to the game. search.c fills the catalog (catalog.h)
 * in steps of rising effort, and stops once it holds metadata and a binary. folder.h and
 * member_path.h add files, role.h judges them by name and entry.h by content. After the choice,
 * extras.h collects the game's optional files.
 */
#pragma once

#include "input/find/catalog.h"
#include "input/inputs.h"

/* Finding nothing is no failure here. */
bool search_inputs(struct catalog *catalog, const struct input_options *options, struct error *err);

/* Whether the entry stands for that file of a game, though it may turn out to be unusable. */
bool search_is_metadata(const struct entry *entry);
bool search_is_binary(const struct entry *entry);
