/* images/: <image>/assembly, <image>/<type>/type and <image>/<type>/<member>.<kind> */
#include "text/paths/names.h"
#include "tree/branch.h"
#include "tree/shapes/owners.h"

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, OWNERS_IMAGE, position);
	return true;
}

static bool top_find(const struct view *view, struct tree_node top, struct span name,
                     struct tree_node *ret)
{
	*ret = node_at(top, OWNERS_IMAGE, names_find_image(view, name));
	return ret->key != NONE;
}

static uint32_t image_count(const struct view *view, struct tree_node image)
{
	return 1 + member_count(view->metadata, MEMBER_TYPE, image.key);
}

static bool image_child(const struct view *view, struct tree_node image, uint32_t position,
                        struct tree_node *ret)
{
	if (position == 0)
		*ret = node_at(image, IMAGES_ASSEMBLY_FILE, image.key);
	else
		*ret = node_at(image, OWNERS_TYPE,
		               member_at(view->metadata, MEMBER_TYPE, image.key, position - 1));
	return ret->key != NONE;
}

static bool image_find(const struct view *view, struct tree_node image, struct span name,
                       struct tree_node *ret)
{
	if (span_is(name, "assembly"))
		return image_child(view, image, 0, ret);
	*ret = node_at(image, OWNERS_TYPE, names_find_member(view, MEMBER_TYPE, image.key, name));
	return ret->key != NONE;
}

static uint32_t type_count(const struct view *view, struct tree_node type)
{
	uint32_t count = 1;

	for (enum member_kind kind = 0; kind < MEMBER_TYPE; kind++)
		count += member_count(view->metadata, kind, type.key);
	return count;
}

static bool type_child(const struct view *view, struct tree_node type, uint32_t position,
                       struct tree_node *ret)
{
	if (position-- == 0) {
		*ret = node_at(type, IMAGES_TYPE_FILE, type.key);
		return true;
	}
	for (enum member_kind kind = 0; kind < MEMBER_TYPE; kind++) {
		uint32_t count = member_count(view->metadata, kind, type.key);
		if (position < count) {
			*ret = node_at(type, IMAGES_MEMBER_FILE + kind,
			               member_at(view->metadata, kind, type.key, position));
			return ret->key != NONE;
		}
		position -= count;
	}
	return false;
}

static bool type_find(const struct view *view, struct tree_node type, struct span name,
                      struct tree_node *ret)
{
	if (span_is(name, "type"))
		return type_child(view, type, 0, ret);
	for (enum member_kind kind = 0; kind < MEMBER_TYPE; kind++) {
		if (span_ends_with(name, member_kind_name(kind))) {
			*ret = node_at(type, IMAGES_MEMBER_FILE + kind,
			               names_find_member(view, kind, type.key, name));
			return ret->key != NONE;
		}
	}
	return false;
}

/* `assembly` and `type` describe the directory that they lie in, and share its key. */
static void heading_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	buffer_text(out, file.level == IMAGES_TYPE_FILE ? "type" : "assembly");
}

static struct tree_node heading_parent(const struct view *view, struct tree_node file)
{
	return node_at(file, file.level == IMAGES_TYPE_FILE ? OWNERS_TYPE : OWNERS_IMAGE, file.key);
}

static void member_file_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	buffer_span(out, names_member(view, file.level - IMAGES_MEMBER_FILE, file.key));
}

static struct tree_node member_file_parent(const struct view *view, struct tree_node file)
{
	return owners_directory(view, file, file.level - IMAGES_MEMBER_FILE);
}

static void file_render(struct buffer *out, const struct view *view, struct tree_node file)
{
	static file_renderer *const renderers[] = {
		[IMAGES_ASSEMBLY_FILE] = assembly_file_render,
		[IMAGES_TYPE_FILE] = type_file_render,
		[IMAGES_MEMBER_FILE + MEMBER_FIELD] = field_file_render,
		[IMAGES_MEMBER_FILE + MEMBER_PROPERTY] = property_file_render,
		[IMAGES_MEMBER_FILE + MEMBER_EVENT] = event_file_render,
		[IMAGES_MEMBER_FILE + MEMBER_METHOD] = method_file_render,
	};

	renderers[file.level](out, view, file.key);
}

#define HEADING_OPS NODE_TEXT, .name = heading_name, .parent = heading_parent, .render = file_render
#define MEMBER_OPS \
	NODE_TEXT, .name = member_file_name, .parent = member_file_parent, .render = file_render

const struct node_ops shape_images[] = {
	[OWNERS_TOP] = { NODE_DIRECTORY, .has_subdirectories = true, .count = owners_image_count,
	                 .child = top_child, .find = top_find },
	[OWNERS_IMAGE] = { NODE_DIRECTORY, .has_subdirectories = true, .name = owners_image_name,
	                   .count = image_count, .child = image_child, .find = image_find },
	[OWNERS_TYPE] = { NODE_DIRECTORY, .name = owners_type_name, .parent = owners_type_parent,
	                  .count = type_count, .child = type_child, .find = type_find },
	[IMAGES_ASSEMBLY_FILE] = { HEADING_OPS },
	[IMAGES_TYPE_FILE] = { HEADING_OPS },
	[IMAGES_MEMBER_FILE + MEMBER_FIELD] = { MEMBER_OPS },
	[IMAGES_MEMBER_FILE + MEMBER_PROPERTY] = { MEMBER_OPS },
	[IMAGES_MEMBER_FILE + MEMBER_EVENT] = { MEMBER_OPS },
	[IMAGES_MEMBER_FILE + MEMBER_METHOD] = { MEMBER_OPS },
};
