#include "tree/render_status.h"

#include "base/limits.h"
#include "base/threads/attempt.h"

#include <errno.h>

int render_status_of(const struct buffer *text)
{
	if (attempt_lacked_memory())
		return ENOMEM;
	return text && text->failed ? EFBIG : 0;
}

int render_status_confirm(const struct view *view, int status)
{
	return view->game->inputs && inputs_changed(view->game->inputs) ? EIO : status;
}

bool render_status_error(const struct view *view, struct tree_node node, int status,
                         struct error *err)
{
	BUFFER_LOCAL(path, 4 * NODE_NAME_SIZE);

	if (status == ENOMEM)
		return error_no_memory(err);
	if (status == EIO)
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

bool render_status_check(const struct view *view, struct tree_node node, int status,
                         struct error *err)
{
	status = render_status_confirm(view, status);
	return !status || render_status_error(view, node, status, err);
}
