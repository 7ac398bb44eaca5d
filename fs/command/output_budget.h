/* The limits that a command meets only as it renders. */
#pragma once

#include "text/faults.h"
#include "tree/node.h"

#include <stdatomic.h>

/* What --cat, --extract and --check have rendered so far. Zeroed is nothing. */
struct output_budget {
	_Atomic uint64_t size;
	/* The first file that lacks a type, because the type is past a limit. */
	atomic_bool is_incomplete;
	struct tree_node incomplete;
};

/* Counts a chunk of a file. False once all of them together are past the limit. */
bool output_budget_spend(struct output_budget *budget, const struct view *view,
                         struct tree_node file, size_t size, const struct faults *faults,
                         struct error *err);
/* When all is rendered: false if some file was incomplete. */
bool output_budget_finish(const struct output_budget *budget, const struct view *view,
                          struct error *err);
