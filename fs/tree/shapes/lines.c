/* lines/: a document for each image and one for the literals, with what `grep -r ''` prints of that
 * directory. It is made by walking the directory's own nodes, so the two cannot differ. */
#include "text/lines.h"
#include "text/faults.h"
#include "text/paths/names.h"
#include "tree/branch.h"
#include "tree/shapes/owners.h"

#define SUFFIX ".txt"
#define LITERALS "literals"

enum {
	TOP,
	LINES_FILE, /* the key is the row of an image, or the count of images for the literals */
};

enum {
	TYPES_PER_CHUNK = 4,
	LITERALS_PER_CHUNK = 2048,
};

static uint32_t literals_key(const struct view *view)
{
	return metadata_count(view->metadata, SECTION_IMAGES);
}

static struct tree_node directory_of(const struct view *view, uint32_t key)
{
	if (key == literals_key(view))
		return branch_top(branch_at(BRANCH_LITERALS));
	return node_at(branch_top(branch_at(BRANCH_IMAGES)), OWNERS_IMAGE, key);
}

static uint32_t positions_per_chunk(const struct view *view, uint32_t key)
{
	return key == literals_key(view) ? LITERALS_PER_CHUNK : TYPES_PER_CHUNK;
}

struct lines_writer {
	struct buffer *out;
	const struct view *view;
	struct buffer *path;
	struct buffer *text;
};

static void write_file(const struct lines_writer *writer, struct tree_node file)
{
	buffer_char(writer->path, ':');
	writer->text->size = 0;
	node_ops(file)->render(writer->text, writer->view, file);
	for (struct span rest = buffer_since(writer->text, 0); rest.size && !writer->out->failed;) {
		buffer_span(writer->out, buffer_since(writer->path, 0));
		buffer_span(writer->out, lines_take(&rest));
	}
	writer->out->failed |= writer->text->failed || writer->path->failed;
}

/* The writer's path is the directory's. */
static void write_children(const struct lines_writer *writer, struct tree_node directory,
                           struct range positions)
{
	uint32_t end = positions.first + positions.count;
	size_t path_size = writer->path->size;
	struct tree_node child;

	while (!writer->out->failed &&
	       node_next(writer->view, directory, &positions.first, end, &child)) {
		buffer_char(writer->path, '/');
		node_write_name(writer->path, writer->view, child);
		if (node_ops(child)->format == NODE_DIRECTORY)
			write_children(writer, child,
			               (struct range){ 0, node_count(writer->view, child) });
		else
			write_file(writer, child);
		writer->path->size = path_size;
	}
}

static uint32_t count_chunks(const struct view *view, uint32_t key)
{
	return document_chunks(node_count(view, directory_of(view, key)),
	                       positions_per_chunk(view, key));
}

static void render_chunk(struct buffer *out, const struct view *view, uint32_t key, uint32_t chunk)
{
	BUFFER_LOCAL(path, 4 * NODE_NAME_SIZE);
	BUFFER_LOCAL(text, 8192);
	struct tree_node directory = directory_of(view, key);
	struct faults faults = { 0 };

	text.faults = &faults;
	node_write_path(&path, view, directory);
	write_children(
		&(struct lines_writer){ out, view, &path, &text }, directory,
		document_rows(node_count(view, directory), positions_per_chunk(view, key), chunk));
	/* The damage itself is reported once, by the member's own file. */
	if (out->faults)
		out->faults->is_past_limit |= faults.is_past_limit;
	faults_deinit(&faults);
}

static void file_document(const struct view *view, struct tree_node file, struct document *ret)
{
	*ret = (struct document){ .argument = (uint32_t)file.key,
		                  .chunk_count = count_chunks,
		                  .render = render_chunk };
}

static void file_name(struct buffer *out, const struct view *view, struct tree_node file)
{
	if (file.key == literals_key(view)) {
		buffer_text(out, LITERALS);
	} else {
		buffer_span(out, names_image(view, file.key));
		/* Repeated names are numbered from 2, so no other image has this one. */
		if (span_equal_ignoring_case(names_image(view, file.key), span_of(LITERALS)))
			buffer_text(out, "~1");
	}
	buffer_text(out, SUFFIX);
}

static uint32_t top_count(const struct view *view, struct tree_node top)
{
	return literals_key(view) + 1;
}

static bool top_child(const struct view *view, struct tree_node top, uint32_t position,
                      struct tree_node *ret)
{
	*ret = node_at(top, LINES_FILE, position);
	return true;
}

static bool top_find(const struct view *view, struct tree_node top, struct span name,
                     struct tree_node *ret)
{
	if (!span_ends_with(name, SUFFIX))
		return false;
	struct span stem = span_first(name, name.size - strlen(SUFFIX));

	if (span_equal_ignoring_case(span_first(stem, span_find_byte(stem, '~')),
	                             span_of(LITERALS)))
		return node_search(view, top, name, ret);
	*ret = node_at(top, LINES_FILE, names_find_image(view, stem));
	return ret->key != NONE;
}

const struct node_ops shape_lines[] = {
	[TOP] = { NODE_DIRECTORY, .count = top_count, .child = top_child, .find = top_find },
	[LINES_FILE] = { NODE_DOCUMENT, .name = file_name, .document = file_document },
};
