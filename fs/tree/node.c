#include "tree/node.h"

#include "tree/branch.h"

struct tree_node node_root(void)
{
	return branch_top(branch_at(0));
}

bool node_is_root(struct tree_node node)
{
	return node.level == 0 && node.branch == branch_at(0);
}

const struct node_ops *node_ops(struct tree_node node)
{
	return &node.branch->shape[node.level];
}

struct tree_node node_parent(const struct view *view, struct tree_node node)
{
	if (node.level == 0)
		return node_root();
	if (node_ops(node)->parent)
		return node_ops(node)->parent(view, node);
	return branch_top(node.branch);
}

void node_write_name(struct buffer *out, const struct view *view, struct tree_node node)
{
	if (node.level == 0)
		buffer_text(out, node.branch->name);
	else
		node_ops(node)->name(out, view, node);
}

void node_write_path(struct buffer *out, const struct view *view, struct tree_node node)
{
	struct tree_node parent = node_parent(view, node);

	if (!node_is_root(parent)) {
		node_write_path(out, view, parent);
		buffer_char(out, '/');
	}
	node_write_name(out, view, node);
}

uint32_t node_count(const struct view *view, struct tree_node directory)
{
	const struct node_ops *ops = node_ops(directory);

	return ops->count ? ops->count(view, directory) : 0;
}

bool node_next(const struct view *view, struct tree_node directory, uint32_t *position,
               uint32_t end, struct tree_node *ret)
{
	while (*position < end)
		if (node_ops(directory)->child(view, directory, (*position)++, ret))
			return true;
	return false;
}

bool node_search(const struct view *view, struct tree_node directory, struct span name,
                 struct tree_node *ret)
{
	BUFFER_LOCAL(candidate, NODE_NAME_SIZE);
	uint32_t end = node_count(view, directory);

	for (uint32_t position = 0; node_next(view, directory, &position, end, ret);) {
		candidate.size = 0;
		node_write_name(&candidate, view, *ret);
		if (span_equal(buffer_since(&candidate, 0), name))
			return true;
	}
	return false;
}

bool node_find(const struct view *view, struct tree_node directory, struct span name,
               struct tree_node *ret)
{
	const struct node_ops *ops = node_ops(directory);

	return (ops->find ? ops->find : node_search)(view, directory, name, ret);
}

uint32_t node_subdirectory_count(const struct view *view, struct tree_node directory)
{
	uint32_t end = node_ops(directory)->has_subdirectories ? node_count(view, directory) : 0;
	uint32_t count = 0;
	struct tree_node child;

	for (uint32_t position = 0; node_next(view, directory, &position, end, &child);)
		count += node_ops(child)->format == NODE_DIRECTORY;
	return count;
}
