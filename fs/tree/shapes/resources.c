/* resources/: <image>/<name> */
#include "text/paths/resources.h"
#include "tree/branch.h"

enum {
	TOP,
	FOLDER,   /* the key is the number of a pack */
	RESOURCE, /* the key is that number above the position in the pack */
	DAMAGE,   /* the same */
};

static const struct resource_folder *folder_of(const struct view *view, struct tree_node node)
{
	return &resources_of(view)->folders[node.level == FOLDER ? node.key : node.key >> 32];
}

static uint32_t top_count(const struct view *view, struct tree_node top)
{
	return resources_of(view)->count;
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, FOLDER, position);
	return true;
}

static void folder_name(struct buffer *out, const struct view *view, struct tree_node folder)
{
	buffer_span(out, name_list_at(resources_of(view)->names, folder.key));
}

static uint32_t folder_count(const struct view *view, struct tree_node folder)
{
	return folder_of(view, folder)->contents.count + (folder_of(view, folder)->damage != NULL);
}

static bool folder_child(const struct view *view, struct tree_node folder, uint32_t position,
                         struct tree_node *ret)
{
	bool is_resource = position < folder_of(view, folder)->contents.count;

	*ret = node_at(folder, is_resource ? RESOURCE : DAMAGE, folder.key << 32 | position);
	return position != NONE;
}

static bool folder_find(const struct view *view, struct tree_node folder, struct span name,
                        struct tree_node *ret)
{
	return folder_child(view, folder, name_list_find(folder_of(view, folder)->names, name),
	                    ret);
}

static void file_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	buffer_span(out, name_list_at(folder_of(view, file)->names, (uint32_t)file.key));
}

static struct tree_node file_parent(const struct view *view, struct tree_node file)
{
	return node_at(file, FOLDER, file.key >> 32);
}

static struct span file_bytes(const struct view *view, struct tree_node file)
{
	return folder_of(view, file)->contents.items[(uint32_t)file.key];
}

static void damage_render(struct buffer *out, const struct view *view, struct tree_node file)
{
	resources_write_damage(out, folder_of(view, file));
}

const struct node_ops shape_resources[] = {
	[TOP] = { NODE_DIRECTORY, .has_subdirectories = true, .count = top_count,
	          .child = top_child },
	[FOLDER] = { NODE_DIRECTORY, .name = folder_name, .count = folder_count,
	             .child = folder_child, .find = folder_find },
	[RESOURCE] = { NODE_BYTES, .name = file_name, .parent = file_parent, .bytes = file_bytes },
	[DAMAGE] = { NODE_TEXT, .name = file_name, .parent = file_parent, .render = damage_render },
};
