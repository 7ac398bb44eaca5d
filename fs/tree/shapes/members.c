/* A file for each type, or for each member of one kind, that passes the branch's filter. */
#include "text/paths/names.h"
#include "tree/branch.h"
#include "tree/shapes/owners.h"

enum {
	TEXT_FILE = OWNERS_LEVEL_COUNT,
	BYTES_FILE,
	COMPANION_FILE,
};

/* The kind of row that an image's or a type's directory lists. */
static enum member_kind listed_kind(struct tree_node directory)
{
	return directory.level == OWNERS_IMAGE ? MEMBER_TYPE : directory.branch->kind;
}

static bool holds_a_file(const struct view *view, struct tree_node directory)
{
	uint32_t position = 0;
	struct tree_node child;

	return node_next(view, directory, &position, node_count(view, directory), &child);
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t image,
                      struct tree_node *ret)
{
	*ret = node_at(top, OWNERS_IMAGE, image);
	return image != NONE && holds_a_file(view, *ret);
}

static bool top_find(const struct view *view, struct tree_node top, struct span name,
                     struct tree_node *ret)
{
	return top_child(view, top, names_find_image(view, name), ret);
}

static uint32_t files_per_row(struct tree_node owner)
{
	return listed_kind(owner) == owner.branch->kind && owner.branch->companion_render ? 2 : 1;
}

static bool owner_entry(const struct view *view, struct tree_node owner, uint32_t row,
                        bool is_companion, struct tree_node *ret)
{
	const struct branch *branch = owner.branch;

	if (row == NONE)
		return false;
	if (listed_kind(owner) != branch->kind) {
		*ret = node_at(owner, OWNERS_TYPE, row);
		return holds_a_file(view, *ret);
	}
	*ret = node_at(owner, branch->bytes ? BYTES_FILE : TEXT_FILE, row);
	if (is_companion)
		ret->level = COMPANION_FILE;
	return !branch->filter || branch->filter(view, row);
}

static uint32_t owner_count(const struct view *view, struct tree_node owner)
{
	return files_per_row(owner) * member_count(view->metadata, listed_kind(owner), owner.key);
}

static bool owner_child(const struct view *view, struct tree_node owner, uint32_t position,
                        struct tree_node *ret)
{
	uint32_t row = member_at(view->metadata, listed_kind(owner), owner.key,
	                         position / files_per_row(owner));

	return owner_entry(view, owner, row, position % files_per_row(owner), ret);
}

static const char *suffix_of(const struct branch *branch, bool is_companion)
{
	if (is_companion)
		return branch->companion_suffix;
	return branch->suffix ? branch->suffix : "";
}

/* Turns the name back into the one that the row has in images/. */
static bool owner_find(const struct view *view, struct tree_node owner, struct span name,
                       struct tree_node *ret)
{
	BUFFER_LOCAL(original, 2 * NODE_NAME_SIZE);
	enum member_kind kind = listed_kind(owner);
	bool is_companion =
		files_per_row(owner) > 1 && span_ends_with(name, owner.branch->companion_suffix);
	const char *suffix =
		kind == owner.branch->kind ? suffix_of(owner.branch, is_companion) : "";

	if (!span_ends_with(name, suffix))
		return false;
	buffer_span(&original, span_first(name, name.size - strlen(suffix)));
	if (kind != MEMBER_TYPE) {
		buffer_char(&original, '.');
		buffer_text(&original, member_kind_name(kind));
	}
	return owner_entry(view, owner,
	                   names_find_member(view, kind, owner.key, buffer_since(&original, 0)),
	                   is_companion, ret);
}

static void file_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	enum member_kind kind = file.branch->kind;
	struct span name = names_member(view, kind, file.key);

	if (kind != MEMBER_TYPE)
		name = span_first(name, span_find_last_byte(name, '.'));
	buffer_span(out, name);
	buffer_text(out, suffix_of(file.branch, file.level == COMPANION_FILE));
}

static struct tree_node file_parent(const struct view *view, struct tree_node file)
{
	return owners_directory(view, file, file.branch->kind);
}

static void file_render(struct buffer *out, const struct view *view, struct tree_node file)
{
	file.branch->render(out, view, file.key);
}

static void companion_render(struct buffer *out, const struct view *view, struct tree_node file)
{
	file.branch->companion_render(out, view, file.key);
}

static struct span file_bytes(const struct view *view, struct tree_node file)
{
	return file.branch->bytes(view, file.key);
}

const struct node_ops shape_members[] = {
	[OWNERS_TOP] = { NODE_DIRECTORY, .has_subdirectories = true, .count = owners_image_count,
	                 .child = top_child, .find = top_find },
	[OWNERS_IMAGE] = { NODE_DIRECTORY, .has_subdirectories = true, .name = owners_image_name,
	                   .count = owner_count, .child = owner_child, .find = owner_find },
	[OWNERS_TYPE] = { NODE_DIRECTORY, .name = owners_type_name, .parent = owners_type_parent,
	                  .count = owner_count, .child = owner_child, .find = owner_find },
	[TEXT_FILE] = { NODE_TEXT, .name = file_name, .parent = file_parent,
	                .render = file_render },
	[BYTES_FILE] = { NODE_BYTES, .name = file_name, .parent = file_parent,
	                 .bytes = file_bytes },
	[COMPANION_FILE] = { NODE_TEXT, .name = file_name, .parent = file_parent,
	                     .render = companion_render },
};
