/* --check */
#pragma once

#include "text/view.h"

/*
 * Renders every file of every view, and writes to `fd` a line for each `error:` line met and for
 * each run of rows that nothing owns. ERROR_DAMAGED if there was any; else it writes a summary.
 */
bool check_tree(const struct view *view, int fd, bool quiet, struct error *err);
