/* xrefs/: a mirror of images/ and literals/. Each node has the name and the children of its
 * original, and only the files' text differs. */
#include "text/xref/xref_files.h"
#include "tree/branch.h"
#include "tree/shapes/owners.h"

enum {
	TOP,
	IMAGES, /* the levels of images/, from here on */
	LITERALS = IMAGES + IMAGES_LEVEL_COUNT,
	LITERAL_FILE,
};

static struct tree_node original_of(struct tree_node node)
{
	if (node.level >= LITERALS)
		return (struct tree_node){ branch_at(BRANCH_LITERALS), node.level - LITERALS,
			                   node.key };
	return (struct tree_node){ branch_at(BRANCH_IMAGES), node.level - IMAGES, node.key };
}

/* `relative` is any node of xrefs/. */
static struct tree_node mirror_of(struct tree_node relative, struct tree_node original)
{
	unsigned first = original.branch == branch_at(BRANCH_LITERALS) ? LITERALS : IMAGES;

	if (node_is_root(original))
		return branch_top(relative.branch);
	return node_at(relative, first + original.level, original.key);
}

static uint32_t top_count(const struct view *view, struct tree_node top)
{
	return 2;
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, position ? LITERALS : IMAGES, 0);
	return true;
}

static void mirror_name(struct buffer *out, const struct view *view, struct tree_node node)
{
	node_write_name(out, view, original_of(node));
}

static struct tree_node mirror_parent(const struct view *view, struct tree_node node)
{
	return mirror_of(node, node_parent(view, original_of(node)));
}

static uint32_t mirror_count(const struct view *view, struct tree_node directory)
{
	return node_count(view, original_of(directory));
}

static bool mirror_child(const struct view *view, struct tree_node directory, uint32_t position,
                         struct tree_node *ret)
{
	if (!node_next(view, original_of(directory), &position, position + 1, ret))
		return false;
	*ret = mirror_of(directory, *ret);
	return true;
}

static bool mirror_find(const struct view *view, struct tree_node directory, struct span name,
                        struct tree_node *ret)
{
	if (!node_find(view, original_of(directory), name, ret))
		return false;
	*ret = mirror_of(directory, *ret);
	return true;
}

static void file_render(struct buffer *out, const struct view *view, struct tree_node file)
{
	static file_renderer *const renderers[] = {
		[IMAGES + IMAGES_ASSEMBLY_FILE] = xref_files_render_assembly,
		[IMAGES + IMAGES_TYPE_FILE] = xref_files_render_type,
		[IMAGES + IMAGES_MEMBER_FILE + MEMBER_FIELD] = xref_files_render_field,
		[IMAGES + IMAGES_MEMBER_FILE + MEMBER_PROPERTY] = xref_files_render_property,
		[IMAGES + IMAGES_MEMBER_FILE + MEMBER_EVENT] = xref_files_render_event,
		[IMAGES + IMAGES_MEMBER_FILE + MEMBER_METHOD] = xref_files_render_method,
		[LITERAL_FILE] = xref_files_render_literal,
	};

	renderers[file.level](out, view, file.key);
}

#define DIRECTORY_OPS                                                                        \
	NODE_DIRECTORY, .name = mirror_name, .parent = mirror_parent, .count = mirror_count, \
			.child = mirror_child, .find = mirror_find
#define FILE_OPS NODE_TEXT, .name = mirror_name, .parent = mirror_parent, .render = file_render

const struct node_ops shape_xrefs[] = {
	[TOP] = { NODE_DIRECTORY, .has_subdirectories = true, .count = top_count,
	          .child = top_child },
	[IMAGES + OWNERS_TOP] = { DIRECTORY_OPS, .has_subdirectories = true },
	[IMAGES + OWNERS_IMAGE] = { DIRECTORY_OPS, .has_subdirectories = true },
	[IMAGES + OWNERS_TYPE] = { DIRECTORY_OPS },
	[IMAGES + IMAGES_ASSEMBLY_FILE... LITERALS - 1] = { FILE_OPS },
	[LITERALS] = { DIRECTORY_OPS },
	[LITERAL_FILE] = { FILE_OPS },
};
