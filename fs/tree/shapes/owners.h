/* Each file of this folder defines a shape, which is an arrangement of directories with one
 * node_ops for each level. tree/branch.h declares them. This header has the first levels of the
 * shapes that begin with <image>/<type>. */
#pragma once

#include "tree/node.h"

enum {
	OWNERS_TOP,
	OWNERS_IMAGE, /* the key is the row of an image */
	OWNERS_TYPE,  /* the key is the row of a type */
	OWNERS_LEVEL_COUNT
};

/* The further levels of images/. */
enum {
	IMAGES_ASSEMBLY_FILE = OWNERS_LEVEL_COUNT,
	IMAGES_TYPE_FILE,
	IMAGES_MEMBER_FILE, /* one level for each kind of member, from here on */
	IMAGES_LEVEL_COUNT = IMAGES_MEMBER_FILE + MEMBER_TYPE
};

uint32_t owners_image_count(const struct view *view, struct tree_node top);
void owners_image_name(struct buffer *out, const struct view *view, struct tree_node image);
void owners_type_name(struct buffer *out, const struct view *view, struct tree_node type);
struct tree_node owners_type_parent(const struct view *view, struct tree_node type);
/* The directory of the image or type that owns the member whose row is the node's key. */
struct tree_node owners_directory(const struct view *view, struct tree_node node,
                                  enum member_kind kind);
