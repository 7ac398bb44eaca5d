/* A walk of the tree, cut into parts that threads can take in any order. It follows no link. */
#pragma once

#include "base/vector.h"
#include "tree/node.h"

/* Some positions of one directory. Every directory, even an empty one, has a part. */
struct walk_part {
	struct tree_node directory;
	uint32_t first;
	uint32_t end;
};

/* Zeroed is empty. */
struct tree_walk {
	VECTOR(struct walk_part) parts;
	/* Large files, which no part gives: each needs every core to itself. */
	VECTOR(struct tree_node) documents;
};

/* Adds a directory and all that lies below it, in the order of the listings. */
bool walk_add(struct tree_walk *walk, const struct view *view, struct tree_node directory,
              struct error *err);
void walk_deinit(struct tree_walk *walk);

/* Takes the next small file off the front of a part. */
bool walk_next_file(const struct view *view, struct walk_part *part, struct tree_node *ret);

/*
 * Calls `work` for each part on every core. After a failure no more parts are begun, and `err` is
 * that of the first.
 */
bool walk_run(const struct tree_walk *walk,
              bool (*work)(void *context, size_t part, struct error *err), void *context,
              struct error *err);

/* The parts, and the chunks of the documents: a measure for a progress line. */
uint64_t walk_step_count(const struct tree_walk *walk, const struct view *view);
