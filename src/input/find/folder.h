/* Catalogues what is on disk. Only regular files are added, and none is opened. */
#pragma once

#include "input/find/catalog.h"

/* One path that the user gave: `*ret` is the file, or NULL for a folder, which is walked. */
bool folder_add_input(struct catalog *catalog, const char *path, enum rank rank, struct entry **ret,
                      struct error *err);

/*
 * Adds, as companions, the files of the game that `path` is a part of: those beside it and those
 * in the folders of any platform's layout, above and below.
 */
bool folder_add_companions(struct catalog *catalog, const char *path, struct error *err);
/* Adds the folder that Unity writes beside a package or an app for Burst's manifest. */
bool folder_add_burst_folder(struct catalog *catalog, const char *path, struct error *err);
