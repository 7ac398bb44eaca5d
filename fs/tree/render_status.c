#include "tree/render_status.h"

#include "base/limits.h"

#include <errno.h>

int render_status_errno(const struct view *view, struct mark mark, const struct buffer *text)
{
	if (view && view->game->inputs && inputs_changed(view->game->inputs))
		return EIO;
	if (memory_failures() != mark.memory_failures)
		return ENOMEM;
	return text && text->failed ? EFBIG : 0;
}

bool render_status_error(const struct view *view, struct node node, int code, struct error *err)
{
	BUFFER_LOCAL(path, 4 * NODE_NAME_SIZE);

	if (code == ENOMEM)
		return error_no_memory(err);
	if (code == EIO)
		return error_set(err, ERROR_UNREADABLE,
		                 "%s: the game changed while it was being read; try again",
		                 view->game->metadata_name);
	node_write_path(&path, view, node);
	return error_set(
		err, ERROR_LIMIT,
		"%s: past the limit for one rendered file (%u MiB for this game, %u MiB at a time); other files can be read",
		buffer_cstring(&path), (unsigned)(document_size_limit(view) >> 20),
		(unsigned)(LIMIT_TEXT_SIZE >> 20));
}

bool render_status_check(const struct view *view, struct node node, struct mark mark,
                         const struct buffer *text, struct error *err)
{
	int code = render_status_errno(view, mark, text);

	return !code || render_status_error(view, node, code, err);
}
