/* Private to the layer: the steps of metadata_open. */
#pragma once

#include "metadata/metadata.h"

/* Reads the version and the section table, and settles the sub-version as far as the file can. */
bool header_read(struct metadata *metadata, const char *version, struct error *err);

/* Finds each section of `version` in the file. */
bool sections_read(struct metadata *metadata, struct error *err);
/* Whether the first section starts where this version's header ends. */
bool sections_follow_header(struct span file, unsigned version);

/* Works out each column's place from `version` and the section sizes. */
bool columns_resolve(struct metadata *metadata, struct error *err);

/* Refuses a file whose header is in order but whose rows are not those of its version. */
bool plausibility_check(const struct metadata *metadata, struct error *err);
