/*
 * The directories of the root. Each is one row of the table in branch.c: a shape, and what that
 * shape asks for. A shape is an array of node_ops, one for each level.
 */
#pragma once

#include "text/files.h"
#include "tree/node.h"

/* A directory that lists nothing and makes its files when they are looked up. */
struct finder {
	const char *name; /* NULL ends an array of at most 14 */
	/* False when there is no such file. Names with equal keys are one file. */
	bool (*find)(const struct view *view, struct span name, uint64_t *key);
	/* One name that gives this key. */
	void (*write_name)(struct buffer *out, const struct view *view, uint64_t key);
	void (*render)(struct buffer *out, const struct view *view, uint64_t key);
};

struct branch {
	const char *name;
	const struct node_ops *shape;
	bool walked;    /* listed as a directory; the others are views, behind links */
	bool stable;    /* present under -o stable */
	bool transient; /* its names are endless, so the kernel is not to keep them */
	bool read_once; /* usually read once, so a mount does not keep its indexes */
	/* Its documents are costly and are read whole, so a mount keeps the text that it counted.
	 */
	bool read_after_stat;
	/* It only rearranges what other files say, at many times their size. It has no damage of
	 * its own, so --check does not render it. */
	bool is_derived;
	bool flat; /* one long directory, where a file's key is its position */
	/* Why this build cannot show the branch for this game, or NULL. */
	const char *(*unsupported_reason)(const struct view *view);

	/* For shape_members. Directories that would be empty are left out. */
	enum member_kind kind;
	const char *suffix;
	bool (*filter)(const struct view *view, uint32_t row); /* NULL keeps every row */
	file_renderer *render;                                 /* or, for raw bytes: */
	struct span (*bytes)(const struct view *view, uint32_t row);
	/* A second file for each row, or NULL. */
	const char *companion_suffix;
	file_renderer *companion_render;

	document_folder *documents;   /* for shape_documents */
	const struct finder *finders; /* for shape_finders */
};

extern const struct node_ops shape_root[];
extern const struct node_ops shape_images[];
extern const struct node_ops shape_literals[];
/* <image>/<type>SUFFIX for MEMBER_TYPE, else <image>/<type>/<member>SUFFIX */
extern const struct node_ops shape_members[];
/* <image>/<resource> */
extern const struct node_ops shape_resources[];
/* <image>.dll */
extern const struct node_ops shape_assemblies[];
/* <document> */
extern const struct node_ops shape_documents[];
/* <finder>/<any name that it accepts> */
extern const struct node_ops shape_finders[];

/* <image>.txt and literals.txt */
extern const struct node_ops shape_lines[];
/* images/ and literals/ once more */
extern const struct node_ops shape_xrefs[];

/* Branch 0 is the root itself. The walked branches follow it. */
enum {
	BRANCH_IMAGES = 1,
	BRANCH_LITERALS,
};

uint32_t branch_count(void);
const struct branch *branch_at(uint32_t number);
uint32_t branch_number(const struct branch *branch);

static inline struct tree_node branch_top(const struct branch *branch)
{
	return (struct tree_node){ branch, 0, 0 };
}

static inline bool branch_is_present(const struct branch *branch, const struct view *view)
{
	return branch->stable || !view->stable;
}

static inline const char *branch_unsupported_reason(const struct branch *branch,
                                                    const struct view *view)
{
	return branch->unsupported_reason ? branch->unsupported_reason(view) : NULL;
}
