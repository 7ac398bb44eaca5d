/* --check */
#pragma once

#include "text/view.h"

/*
 * Renders every file of every view, and writes to `fd` a line for each `error:` line met and for
 * each run of rows that nothing owns. ERROR_LIMIT if a type was past a limit, ERROR_DAMAGED for any
 * other line; else it writes a summary.
 */
bool check_tree(const struct view *view, int fd, bool quiet, struct error *err);
