/* --extract */
#pragma once

#include "text/view.h"

struct extract_options {
	const char *folder;      /* made if it is missing */
	const char *const *only; /* paths in the tree; none stands for the root */
	size_t only_count;
	bool force; /* replace files that are there */
	bool quiet;
};

/* Writes nothing outside the folder, and follows no symlink within it. */
bool extract_tree(const struct view *view, const struct extract_options *options,
                  struct error *err);
