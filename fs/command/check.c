#include "command/check.h"

#include "command/output.h"
#include "text/lines.h"
#include "tree/branch.h"
#include "tree/stream.h"
#include "tree/walk.h"

#include <errno.h>
#include <inttypes.h>

struct check {
	const struct view *view;
	struct tree_walk walk;
	struct progress progress;
	struct output_budget budget;
	/* One for each part, then one for the rest, so the order does not depend on threads. */
	struct buffer *reports;
	_Atomic uint64_t files;
	_Atomic uint64_t faults;
};

struct inspection {
	struct check *check;
	struct tree_node file;
	struct buffer *report;
	struct error *err;
};

static void report_faults(const struct inspection *inspection, const struct faults *faults)
{
	for (struct span rest = buffer_since(&faults->lines, 0); rest.size;) {
		node_write_path(inspection->report, inspection->check->view, inspection->file);
		buffer_text(inspection->report, ": ");
		buffer_span(inspection->report, lines_take(&rest));
		inspection->check->faults++;
	}
}

static bool inspect(const struct inspection *inspection, struct span bytes,
                    const struct faults *faults)
{
	struct check *check = inspection->check;

	report_faults(inspection, faults);
	return output_budget_spend(&check->budget, check->view, inspection->file, bytes.size,
	                           faults, inspection->err);
}

/* A derived file is counted, but has no chunk to render. */
static struct content content_to_check(const struct view *view, struct tree_node file)
{
	if (file.branch->is_derived)
		return (struct content){ .view = view, .node = file };
	return content_of(view, file);
}

static bool check_part(void *context, size_t number, struct error *err)
{
	BUFFER_LOCAL(text, 8192);
	__attribute__((cleanup(faults_deinit))) struct faults faults = { 0 };
	struct check *check = context;
	struct walk_part part = check->walk.parts.items[number];
	struct inspection inspection = { check, part.directory, &check->reports[number], err };
	uint64_t files = 0;
	int status = 0;

	while (!status && walk_next_file(check->view, &part, &inspection.file)) {
		struct content content = content_to_check(check->view, inspection.file);
		text.size = 0;
		/* Making the name is part of serving the file. */
		node_write_name(&text, check->view, inspection.file);
		for (uint32_t chunk = 0; !status && chunk < content.chunk_count; chunk++) {
			text.size = 0;
			status = content_render(&text, &content, chunk, &faults);
		}
		if (!status && !inspect(&inspection, buffer_since(&text, 0), &faults))
			return false;
		files++;
	}
	check->files += files;
	check->progress.done++;
	return render_status_check(check->view, inspection.file, status, err);
}

static int inspect_chunk(void *context, uint32_t chunk, struct span bytes,
                         const struct faults *faults)
{
	const struct inspection *inspection = context;

	inspection->check->progress.done++;
	return inspect(inspection, bytes, faults) ? 0 : ECANCELED;
}

static bool check_document(struct check *check, struct tree_node file, struct buffer *report,
                           struct error *err)
{
	struct inspection inspection = { check, file, report, err };
	struct content content = content_to_check(check->view, file);
	int code = stream_content(&content, (struct stream_sink){ inspect_chunk, &inspection });

	check->files++;
	check->progress.done += content_of(check->view, file).chunk_count - content.chunk_count;
	return !code || (code != ECANCELED && render_status_error(check->view, file, code, err));
}

/* Reports rows that nothing owns. They have no file that could hold an `error:` line. */
static void report_unowned(struct check *check, enum member_kind kind, struct buffer *report)
{
	const struct metadata *metadata = check->view->metadata;
	uint32_t count = metadata_count(metadata, member_section(kind));

	for (uint32_t row = 0; row < count; row++) {
		uint32_t first = row;
		while (row < count && member_owner(metadata, kind, row) == NONE)
			row++;
		if (row == first)
			continue;
		buffer_printf(report, "%s %" PRIu32, member_kind_name(kind), first);
		if (row - first > 1)
			buffer_printf(report, " to %" PRIu32, row - 1);
		buffer_printf(report, ": error: belongs to no %s\n",
		              kind == MEMBER_TYPE ? "image" : "type");
		check->faults += row - first;
	}
}

static bool plan_walk(struct check *check, struct output *output, struct error *err)
{
	BUFFER_LOCAL(notes, 256);

	for (uint32_t i = 0; i < branch_count(); i++) {
		const struct branch *branch = branch_at(i);
		if (!branch_is_present(branch, check->view) || (i > 0 && branch->walked))
			continue;
		const char *unsupported_reason = branch_unsupported_reason(branch, check->view);
		/* With the metadata alone, the warning at the start has said what is missing. */
		if (unsupported_reason && check->view->game->binary)
			buffer_printf(&notes, "%s: skipped: %s\n", branch->name,
			              unsupported_reason);
		if (!unsupported_reason &&
		    !walk_add(&check->walk, check->view, branch_top(branch), err))
			return false;
	}
	output_write(output, buffer_since(&notes, 0));
	check->reports = memory_new(struct buffer, check->walk.parts.count + 1);
	return check->reports || error_no_memory(err);
}

static bool check_all(struct check *check, struct error *err)
{
	struct buffer *report = &check->reports[check->walk.parts.count];

	check->progress.total = walk_step_count(&check->walk, check->view);
	if (!walk_run(&check->walk, check_part, check, err))
		return false;
	for (size_t i = 0; i < check->walk.documents.count; i++)
		if (!check_document(check, check->walk.documents.items[i], report, err))
			return false;
	for (enum member_kind kind = 0; kind < MEMBER_KIND_COUNT; kind++)
		report_unowned(check, kind, report);
	if (!check->faults)
		buffer_printf(report, "%" PRIu64 " files, no damage\n", (uint64_t)check->files);
	return true;
}

bool check_tree(const struct view *view, int fd, bool quiet, struct error *err)
{
	struct check check = { .view = view };
	struct output output = { .fd = fd };
	bool finished = plan_walk(&check, &output, err);

	progress_start(&check.progress, "checking", !quiet);
	/* A failed allocation or a changed input can look like damage, so the report is dropped
	 * after either. */
	finished = finished && check_all(&check, err) &&
	           render_status_check(view, node_root(), render_status_of(NULL), err);
	progress_stop(&check.progress);
	for (size_t i = 0; check.reports && i <= check.walk.parts.count; i++) {
		if (finished)
			output_write(&output, buffer_since(&check.reports[i], 0));
		buffer_deinit(&check.reports[i]);
	}
	free(check.reports);
	walk_deinit(&check.walk);
	if (!finished || !output_finish(&output, err) ||
	    !output_budget_finish(&check.budget, view, err))
		return false;
	return !check.faults ||
	       error_set(err, ERROR_DAMAGED, "%s: damaged: %" PRIu64 " %s; the rest can be read",
	                 view->game->metadata_name, (uint64_t)check.faults,
	                 check.faults == 1 ? "fault" : "faults");
}
