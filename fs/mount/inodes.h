/* Inode numbers, computed from nodes and back. Zeroed is ready. Safe under threads. */
#pragma once

#include "tree/node.h"

enum {
	INODES_PREFIX_LIMIT = 256
};

/*
 * A number is a prefix above the low 40 bits of the key. The prefix is the branch and the level,
 * so it is the same in every mount. Only an address can have higher bits set: each such prefix is
 * given a place here when it is first met.
 */
struct inodes {
	_Atomic uint64_t wide_prefixes[INODES_PREFIX_LIMIT];
};

/* The root is 1, as FUSE requires. 0 when `wide_prefixes` is full. */
uint64_t inodes_number(struct inodes *inodes, struct tree_node node);
/* For a number that the above gave. */
struct tree_node inodes_node(const struct inodes *inodes, uint64_t number);
