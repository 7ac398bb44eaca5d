#include "tree/shapes/owners.h"

#include "text/paths/names.h"

uint32_t owners_image_count(const struct view *view, struct tree_node top)
{
	return metadata_count(view->metadata, SECTION_IMAGES);
}

void owners_image_name(struct buffer *out, const struct view *view, struct tree_node image)
{
	buffer_span(out, names_image(view, image.key));
}

void owners_type_name(struct buffer *out, const struct view *view, struct tree_node type)
{
	buffer_span(out, names_member(view, MEMBER_TYPE, type.key));
}

struct tree_node owners_directory(const struct view *view, struct tree_node node,
                                  enum member_kind kind)
{
	return node_at(node, kind == MEMBER_TYPE ? OWNERS_IMAGE : OWNERS_TYPE,
	               member_owner(view->metadata, kind, node.key));
}

struct tree_node owners_type_parent(const struct view *view, struct tree_node type)
{
	return owners_directory(view, type, MEMBER_TYPE);
}
