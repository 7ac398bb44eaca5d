#include "tree/path.h"

#include "tree/branch.h"
#include "tree/render_status.h"

static bool step_into(const struct view *view, struct tree_node *node, struct span name)
{
	BUFFER_LOCAL(target, NODE_NAME_SIZE);
	struct tree_node directory = *node;

	if (name.size == 0)
		return true;
	if (node_ops(directory)->format != NODE_DIRECTORY || name.size >= NODE_NAME_SIZE)
		return false;
	if (span_is(name, ".."))
		*node = node_parent(view, directory);
	else if (!span_is(name, ".") && !node_find(view, directory, name, node))
		return false;
	if (node_ops(*node)->format != NODE_LINK)
		return true;
	node_ops(*node)->render(&target, view, *node);
	return node_find(view, directory, buffer_since(&target, 0), node);
}

/* `name`, a part of `path`, is not in `parent`. */
static bool refuse_name(const struct view *view, const char *path, struct tree_node parent,
                        struct span name, struct error *err)
{
	struct view whole = *view;
	int parent_size = (int)(name.data - (const uint8_t *)path);
	struct tree_node hidden;

	whole.stable = false;
	error_format(err, ERROR_OUTPUT, "%s: not in the tree", path);
	if (node_ops(parent)->format != NODE_DIRECTORY)
		return error_suggest(err, "%.*s is a file", parent_size - 1, path);
	if (node_is_root(parent) && node_find(&whole, parent, name, &hidden))
		return error_suggest(err, "-o stable leaves this view out");
	if (parent.branch->finders && parent.level)
		return error_suggest(err, view->game->binary ? "nothing that is known lies there"
		                                             : "addresses need the binary");
	return error_suggest(err, "try --ls '%.*s'", MAXIMUM(parent_size - 1, 1),
	                     parent_size ? path : "/");
}

bool path_resolve(const struct view *view, const char *path, struct tree_node *ret,
                  struct error *err)
{
	struct tree_node node = node_root();

	for (struct span rest = span_of(path); rest.size;) {
		struct span name = span_first(rest, span_find_byte(rest, '/'));
		struct tree_node parent = node;
		bool found = step_into(view, &node, name);

		if (!render_status_check(view, node_root(), render_status_of(NULL), err))
			return false;
		if (!found)
			return refuse_name(view, path, parent, name, err);
		const char *unsupported_reason = branch_unsupported_reason(node.branch, view);
		if (unsupported_reason)
			return error_set(err, ERROR_OUTPUT, "%s: %s", path, unsupported_reason);
		rest = span_from(rest, name.size + 1);
	}
	*ret = node;
	return true;
}
