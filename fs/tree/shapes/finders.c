/* Directories that list nothing and make their files on lookup. */
#include "tree/branch.h"

enum {
	TOP,
	FINDER, /* the key is its position in the array */
	/* One level for each finder from here on, so that it can use all 64 bits of the key. */
	FOUND,
};

static uint32_t top_count(const struct view *view, struct tree_node top)
{
	uint32_t count = 0;

	while (top.branch->finders[count].name)
		count++;
	return count;
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, FINDER, position);
	return true;
}

static void finder_name(struct buffer *out, const struct view *view, struct tree_node directory)
{
	buffer_text(out, directory.branch->finders[directory.key].name);
}

static bool finder_find(const struct view *view, struct tree_node directory, struct span name,
                        struct tree_node *ret)
{
	*ret = node_at(directory, FOUND + directory.key, 0);
	return directory.branch->finders[directory.key].find(view, name, &ret->key);
}

static void found_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	file.branch->finders[file.level - FOUND].write_name(out, view, file.key);
}

static struct tree_node found_parent(const struct view *view, struct tree_node file)
{
	return node_at(file, FINDER, file.level - FOUND);
}

static void found_render(struct buffer *out, const struct view *view, struct tree_node file)
{
	file.branch->finders[file.level - FOUND].render(out, view, file.key);
}

const struct node_ops shape_finders[] = {
	[TOP] = { NODE_DIRECTORY, .has_subdirectories = true, .count = top_count,
	          .child = top_child },
	[FINDER] = { NODE_DIRECTORY, .name = finder_name, .find = finder_find },
	[FOUND... NODE_LEVEL_LIMIT - 1] = { NODE_TEXT, .name = found_name, .parent = found_parent,
	                                    .render = found_render },
};
