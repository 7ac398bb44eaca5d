#include "command/output_budget.h"

#include "base/limits.h"

#include <inttypes.h>

bool output_budget_spend(struct output_budget *budget, const struct view *view,
                         struct tree_node file, size_t size, const struct faults *faults,
                         struct error *err)
{
	uint64_t limit = MAXIMUM(LIMIT_WALK_FLOOR, LIMIT_WALK_GROWTH * view->game->input_size);

	/* Raw bytes are not counted, because the input's size already bounds them. */
	if (node_ops(file)->format == NODE_BYTES)
		return true;
	if (faults->is_past_limit && !atomic_exchange(&budget->is_incomplete, true))
		budget->incomplete = file;
	return atomic_fetch_add(&budget->size, size) + size <= limit ||
	       error_set(err, ERROR_LIMIT,
	                 "%s: its files together are past the limit of %" PRIu64
	                 " MiB for a game of this size; read single files with --cat, or mount it",
	                 view->game->metadata_name, limit >> 20);
}

bool output_budget_finish(const struct output_budget *budget, const struct view *view,
                          struct error *err)
{
	BUFFER_LOCAL(path, 4 * NODE_NAME_SIZE);

	if (!budget->is_incomplete)
		return true;
	node_write_path(&path, view, budget->incomplete);
	return error_set(
		err, ERROR_LIMIT,
		"%s: a type is past the limit of %d levels, %d bases or %d KiB of text, and is "
		"shown as ?; --check lists such files, and the rest can be read",
		buffer_cstring(&path), LIMIT_TYPE_DEPTH, LIMIT_BASE_DEPTH,
		LIMIT_SPELLING_SIZE >> 10);
}
