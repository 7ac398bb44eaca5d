/* dll/: <image>.dll */
#include "export/dll/dll.h"
#include "tree/branch.h"
#include "tree/shapes/owners.h"

enum {
	TOP,
	ASSEMBLY, /* the key is the row of an image */
};

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, ASSEMBLY, position);
	return position != NONE;
}

/* Tools look for a referenced assembly under its true name, which may hold a space. */
static bool top_find(const struct view *view, struct tree_node top, struct span name,
                     struct tree_node *ret)
{
	BUFFER_LOCAL(legal, NODE_NAME_SIZE);
	uint32_t image = name_list_find(dll_names(view), name);

	if (image != NONE)
		return top_child(view, top, image, ret);
	name_write_legal(&legal, name);
	image = name_list_find(dll_names(view), buffer_since(&legal, 0));
	return span_equal(metadata_text(view->metadata, COL_IMAGE_NAME, image), name) &&
	       top_child(view, top, image, ret);
}

static void file_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	buffer_span(out, name_list_at(dll_names(view), file.key));
}

static void file_document(const struct view *view, struct tree_node file, struct document *ret)
{
	*ret = dll_document(file.key);
}

const struct node_ops shape_assemblies[] = {
	[TOP] = { NODE_DIRECTORY, .count = owners_image_count, .child = top_child,
	          .find = top_find },
	[ASSEMBLY] = { NODE_DOCUMENT, .name = file_name, .document = file_document },
};
