#pragma once

#include "tree/node.h"

/*
 * Follows a path from the root, through links. Leading, trailing and doubled slashes mean nothing;
 * "." and ".." mean what they do in a mount. Never gives a link.
 */
bool path_resolve(const struct view *view, const char *path, struct tree_node *ret,
                  struct error *err);
