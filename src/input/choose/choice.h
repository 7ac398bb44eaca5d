/* Picks the game's metadata and binary from a filled catalog. */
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
