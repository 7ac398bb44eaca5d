/* A ZIP archive in memory. The library reads its directory; members are left where they lie. */
#pragma once

#include "input/source.h"

struct archive;

/* `bytes` must outlive the archive and every source taken from it. */
bool archive_open(struct span bytes, struct archive **ret, struct error *err);
void archive_close(struct archive *archive);

size_t archive_count(const struct archive *archive);
/* As stored. NULL for a symbolic link. */
const char *archive_name(struct archive *archive, size_t index);
/* Sets `packed`, `method`, `size` and `crc`. Once for each member, on one thread. */
bool archive_locate(struct archive *archive, size_t index, struct source *ret, struct error *err);
