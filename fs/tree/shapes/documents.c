/* A folder of documents. */
#include "tree/branch.h"

enum {
	TOP,
	DOCUMENT, /* the key is its position in the folder */
};

static uint32_t top_count(const struct view *view, struct tree_node top)
{
	struct document document;
	uint32_t count = 0;

	while (top.branch->documents(view, count, &document))
		count++;
	return count;
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, DOCUMENT, position);
	return true;
}

static void file_document(const struct view *view, struct tree_node file, struct document *ret)
{
	file.branch->documents(view, file.key, ret);
}

static void file_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	struct document document = { 0 };

	file_document(view, file, &document);
	buffer_text(out, document.name);
}

const struct node_ops shape_documents[] = {
	[TOP] = { NODE_DIRECTORY, .count = top_count, .child = top_child },
	[DOCUMENT] = { NODE_DOCUMENT, .name = file_name, .document = file_document },
};
