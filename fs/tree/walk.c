#include "tree/walk.h"

#include "base/threads/parallel.h"
#include "tree/content.h"

enum {
	POSITIONS_PER_PART = 256
};

struct walk_job {
	bool (*work)(void *context, size_t part, struct error *err);
	void *context;
	struct error *err;
	atomic_bool failed;
};

static bool add_directory(struct tree_walk *walk, const struct view *view,
                          struct tree_node directory)
{
	uint32_t count = node_count(view, directory);
	uint32_t first = 0;
	struct tree_node child;

	do {
		uint32_t end = first + MINIMUM(count - first, POSITIONS_PER_PART);
		if (!vector_push(&walk->parts, (struct walk_part){ directory, first, end }))
			return false;
		first = end;
	} while (first < count);

	/* Documents lie only at the top of a branch. */
	if (!node_ops(directory)->has_subdirectories && directory.level != 0)
		return true;
	for (uint32_t position = 0; node_next(view, directory, &position, count, &child);) {
		enum node_format format = node_ops(child)->format;
		if (format == NODE_DIRECTORY && !add_directory(walk, view, child))
			return false;
		if (format == NODE_DOCUMENT && !vector_push(&walk->documents, child))
			return false;
	}
	return true;
}

bool walk_add(struct tree_walk *walk, const struct view *view, struct tree_node directory,
              struct error *err)
{
	if (!add_directory(walk, view, directory))
		return error_no_memory(err);
	return render_status_check(view, directory, render_status_of(NULL), err);
}

void walk_deinit(struct tree_walk *walk)
{
	vector_deinit(&walk->parts);
	vector_deinit(&walk->documents);
}

bool walk_next_file(const struct view *view, struct walk_part *part, struct tree_node *ret)
{
	while (node_next(view, part->directory, &part->first, part->end, ret))
		if (node_ops(*ret)->format == NODE_TEXT || node_ops(*ret)->format == NODE_BYTES)
			return true;
	return false;
}

static void run_part(void *context, size_t part)
{
	struct walk_job *run = context;
	struct error err;

	if (!run->failed && !run->work(run->context, part, &err) &&
	    !atomic_exchange(&run->failed, true))
		*run->err = err;
}

bool walk_run(const struct tree_walk *walk,
              bool (*work)(void *context, size_t part, struct error *err), void *context,
              struct error *err)
{
	struct walk_job run = { .work = work, .context = context, .err = err };

	parallel_for(walk->parts.count, run_part, &run);
	return !run.failed;
}

uint64_t walk_step_count(const struct tree_walk *walk, const struct view *view)
{
	uint64_t count = walk->parts.count;

	for (size_t i = 0; i < walk->documents.count; i++)
		count += content_of(view, walk->documents.items[i]).chunk_count;
	return count;
}
