#include "command/allowance.h"

#include "base/limits.h"
#include "text/lines.h"

#include <inttypes.h>

bool allowance_spend(struct allowance *allowance, const struct view *view, struct node file,
                     struct span chunk, struct error *err)
{
	uint64_t limit = MAXIMUM(LIMIT_WALK_FLOOR, LIMIT_WALK_GROWTH * view->game->input_size);

	/* Those are copies of an input, and bounded by it. */
	if (node_ops(file)->format == NODE_BYTES)
		return true;
	if (node_ops(file)->format == NODE_TEXT && lines_are_past_limit(chunk) &&
	    !atomic_exchange(&allowance->is_incomplete, true))
		allowance->incomplete = file;
	return atomic_fetch_add(&allowance->size, chunk.size) + chunk.size <= limit ||
	       error_set(err, ERROR_LIMIT,
	                 "%s: its files together are past the limit of %" PRIu64
	                 " MiB for a game of this size; read single files with --cat, or mount it",
	                 view->game->metadata_name, limit >> 20);
}

bool allowance_finish(const struct allowance *allowance, const struct view *view, struct error *err)
{
	BUFFER_LOCAL(path, 4 * NODE_NAME_SIZE);

	if (!allowance->is_incomplete)
		return true;
	node_write_path(&path, view, allowance->incomplete);
	return error_set(
		err, ERROR_LIMIT,
		"%s: a type is past the limit of %d levels, %d bases or %d KiB of text, and is "
		"shown as ?; --check lists such files, and the rest can be read",
		buffer_cstring(&path), LIMIT_TYPE_DEPTH, LIMIT_BASE_DEPTH,
		LIMIT_SPELLING_SIZE >> 10);
}
