/* The root: `info`, the walked branches, and a link to each view's unlisted dot-directory. */
#include "tree/branch.h"

enum {
	ROOT,
	INFO,
	LINK,         /* the key is the number of a branch */
	CHANGED_INFO, /* what `info` is once an input has changed */
};

static uint32_t root_count(const struct view *view, struct tree_node root)
{
	return branch_count();
}

/* The changed `info` is a separate node, because the kernel would serve the old one's bytes from
 * its cache. */
static struct tree_node info_node(const struct view *view, struct tree_node root)
{
	bool has_changed = view->game->inputs && inputs_changed(view->game->inputs);

	return node_at(root, has_changed ? CHANGED_INFO : INFO, 0);
}

static bool root_child(const struct view *view, struct tree_node root, uint32_t position,
                       struct tree_node *ret)
{
	const struct branch *branch = branch_at(position);

	if (position == 0)
		*ret = info_node(view, root);
	else
		*ret = branch->walked ? branch_top(branch) : node_at(root, LINK, position);
	return branch_is_present(branch, view);
}

static bool root_find(const struct view *view, struct tree_node root, struct span name,
                      struct tree_node *ret)
{
	if (!span_starts_with(name, "."))
		return node_search(view, root, name, ret);
	if (!node_search(view, root, span_from(name, 1), ret) ||
	    node_ops(*ret)->format != NODE_LINK)
		return false;
	*ret = branch_top(branch_at(ret->key));
	return true;
}

static void info_name(struct buffer *out, const struct view *view, struct tree_node node)
{
	buffer_text(out, "info");
}

static void info_render(struct buffer *out, const struct view *view, struct tree_node node)
{
	info_file_render(out, view, 0);
}

static void changed_info_render(struct buffer *out, const struct view *view, struct tree_node node)
{
	info_file_render_changed(out, view);
}

static void link_name(struct buffer *out, const struct view *view, struct tree_node link)
{
	buffer_text(out, branch_at(link.key)->name);
}

static void link_render(struct buffer *out, const struct view *view, struct tree_node link)
{
	buffer_char(out, '.');
	link_name(out, view, link);
}

const struct node_ops shape_root[] = {
	[ROOT] = { NODE_DIRECTORY, .has_subdirectories = true, .needs_no_input = true,
	           .count = root_count, .child = root_child, .find = root_find },
	[INFO] = { NODE_TEXT, .is_replaceable = true, .name = info_name, .render = info_render },
	[LINK] = { NODE_LINK, .needs_no_input = true, .name = link_name, .render = link_render },
	[CHANGED_INFO] = { NODE_TEXT, .needs_no_input = true, .name = info_name,
	                   .render = changed_info_render },
};
