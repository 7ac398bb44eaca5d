/* literals/: a file for each row. */
#include "text/paths/names.h"
#include "tree/branch.h"

enum {
	TOP,
	LITERAL,
};

static uint32_t top_count(const struct view *view, struct tree_node top)
{
	return metadata_literal_count(view->metadata);
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, LITERAL, position);
	return true;
}

static bool top_find(const struct view *view, struct tree_node top, struct span name,
                     struct tree_node *ret)
{
	*ret = node_at(top, LITERAL, names_find_literal(view, name));
	return ret->key != NONE;
}

static void literal_name(struct buffer *out, const struct view *view, struct tree_node literal)
{
	names_write_literal(out, view, literal.key);
}

static void literal_render(struct buffer *out, const struct view *view, struct tree_node literal)
{
	literal_file_render(out, view, literal.key);
}

const struct node_ops shape_literals[] = {
	[TOP] = { NODE_DIRECTORY, .count = top_count, .child = top_child, .find = top_find },
	[LITERAL] = { NODE_TEXT, .name = literal_name, .render = literal_render },
};
