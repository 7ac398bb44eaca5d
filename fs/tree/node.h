/*
 * This folder is the tree that the mount and the command share. It is computed, never stored: a
 * node is a branch of the root (branch.h), a level of that branch's shape (shapes/), and a row.
 * path.h finds a node, content.h and stream.h give a file's bytes, walk.h visits many files, and
 * render_status.h says whether a result can be trusted. Everything in this header is safe under
 * threads.
 */
#pragma once

#include "base/buffer.h"
#include "text/document.h"

enum {
	NODE_LEVEL_LIMIT = 16,
	NODE_NAME_SIZE = 256, /* with its NUL */
};

struct tree_node {
	const struct branch *branch;
	unsigned level; /* 0 is the branch's top directory */
	uint64_t key;
};

enum node_format {
	NODE_DIRECTORY,
	NODE_LINK,
	NODE_TEXT,     /* rendered whole */
	NODE_BYTES,    /* borrowed from the input */
	NODE_DOCUMENT, /* rendered in chunks */
};

/* One level of a shape. Level 0 needs no name and no parent. */
struct node_ops {
	enum node_format format;
	bool has_subdirectories;
	bool needs_no_input; /* so it can be served after an input has changed */
	bool is_replaceable; /* its name may lead to another node later */
	void (*name)(struct buffer *out, const struct view *view, struct tree_node node);
	/* NULL when the parent is the branch's top directory. */
	struct tree_node (*parent)(const struct view *view, struct tree_node node);

	/* A directory. With no `count` it lists nothing. `child` is false for a gap. */
	uint32_t (*count)(const struct view *view, struct tree_node directory);
	bool (*child)(const struct view *view, struct tree_node directory, uint32_t position,
	              struct tree_node *ret);
	/* NULL compares the name of each child in turn, which suits a short listing. */
	bool (*find)(const struct view *view, struct tree_node directory, struct span name,
	             struct tree_node *ret);

	/* A file has the one that its format needs. A link renders its target. */
	void (*render)(struct buffer *out, const struct view *view, struct tree_node node);
	struct span (*bytes)(const struct view *view, struct tree_node node);
	void (*document)(const struct view *view, struct tree_node node, struct document *ret);
};

/* Another node of the same branch. */
static inline struct tree_node node_at(struct tree_node node, unsigned level, uint64_t key)
{
	return (struct tree_node){ node.branch, level, key };
}

static inline bool node_equal(struct tree_node a, struct tree_node b)
{
	return a.branch == b.branch && a.level == b.level && a.key == b.key;
}

struct tree_node node_root(void);
bool node_is_root(struct tree_node node);
const struct node_ops *node_ops(struct tree_node node);
/* The root is its own parent. */
struct tree_node node_parent(const struct view *view, struct tree_node node);

/* A view's directory is named as its link is, without the dot. */
void node_write_name(struct buffer *out, const struct view *view, struct tree_node node);
/* From the root, which is "". */
void node_write_path(struct buffer *out, const struct view *view, struct tree_node node);

/* The positions of a directory's listing, gaps included. */
uint32_t node_count(const struct view *view, struct tree_node directory);
/* The first child at or after `*position`, which then moves past it. False when `end` is met. */
bool node_next(const struct view *view, struct tree_node directory, uint32_t *position,
               uint32_t end, struct tree_node *ret);
bool node_find(const struct view *view, struct tree_node directory, struct span name,
               struct tree_node *ret);
/* Compares the name of each child in turn. */
bool node_search(const struct view *view, struct tree_node directory, struct span name,
                 struct tree_node *ret);
uint32_t node_subdirectory_count(const struct view *view, struct tree_node directory);
