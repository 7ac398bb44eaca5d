/* This folder picks one game's metadata and binary from the catalog that find/ filled. choice.c
 * narrows a list of candidates (candidates.h) by one criterion after another, rivals.h keeps the
 * files of other games out, and refusal.h explains why no game could be picked. */
#pragma once

#include "input/find/catalog.h"
#include "input/inputs.h"

struct choice {
	struct entry *metadata; /* the file itself, or a web pack */
	struct entry *binary;   /* NULL when there is none */
	struct span home;       /* the path that the metadata has in the shipped game */
	enum input_arch arch;
	unsigned other_arches;
};

/* Both entries come back located and without a flaw. */
bool choice_make(struct catalog *catalog, const struct input_options *options, struct choice *ret,
                 struct error *err);
