#include "command/print.h"

#include "command/output.h"
#include "tree/path.h"

#include <unistd.h>

bool print_file(const struct view *view, const char *path, int fd, bool quiet, struct error *err)
{
	struct progress progress;
	struct output output = { .fd = fd, .progress = &progress };
	struct output_budget budget = { 0 };
	struct tree_node file;

	if (!path_resolve(view, path, &file, err))
		return false;
	if (node_ops(file)->format == NODE_DIRECTORY)
		return error_set(err, ERROR_OUTPUT, "%s: is a directory; try --ls", path);

	/* On a terminal the text shows its own progress. */
	progress_start(&progress, "rendering", !quiet && !isatty(fd));
	struct content content = content_of(view, file);
	progress.total = content.chunk_count;
	bool rendered = output_content(&output, &content, &budget, err);
	progress_stop(&progress);
	return rendered && output_finish(&output, err) && output_budget_finish(&budget, view, err);
}

bool print_directory(const struct view *view, const char *path, int fd, struct error *err)
{
	BUFFER_LOCAL(names, 4096);
	struct output output = { .fd = fd };
	struct tree_node directory;
	struct tree_node child;

	if (!path_resolve(view, path, &directory, err))
		return false;
	if (node_ops(directory)->format != NODE_DIRECTORY)
		return error_set(err, ERROR_OUTPUT, "%s: is a file; try --cat", path);

	uint32_t end = node_count(view, directory);
	for (uint32_t position = 0; node_next(view, directory, &position, end, &child);) {
		node_write_name(&names, view, child);
		buffer_char(&names, '\n');
	}
	if (!render_status_check(view, directory, render_status_of(&names), err))
		return false;
	output_write(&output, buffer_since(&names, 0));
	return output_finish(&output, err);
}
