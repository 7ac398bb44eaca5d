/* Inputs written as messages write them: `game.apk!assets/...`, with a `!` after each archive. */
#pragma once

#include "input/find/catalog.h"

/*
 * The same as folder_add_input(), for any path that the user gave. The other members of the
 * archives on the way become companions.
 */
bool member_path_add(struct catalog *catalog, const char *path, enum rank rank, struct entry **ret,
                     struct error *err);
