/* --cat and --ls */
#pragma once

#include "text/view.h"

bool print_file(const struct view *view, const char *path, int fd, bool quiet, struct error *err);
bool print_directory(const struct view *view, const char *path, int fd, struct error *err);
