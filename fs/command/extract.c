#include "command/extract.h"

#include "command/output.h"
#include "command/partial.h"
#include "tree/path.h"
#include "tree/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct extraction {
	const struct view *view;
	const struct extract_options *options;
	int folder;
	struct tree_walk walk;
	struct progress progress;
	struct output_budget budget;
};

static bool fail_at(const struct extraction *job, struct tree_node node, int code,
                    struct error *err)
{
	BUFFER_LOCAL(path, 4 * NODE_NAME_SIZE);
	const char *cause = strerror(code);

	if (code == EEXIST)
		cause = "already exists; use an empty folder, or --force to replace files";
	else if (code == ENOTDIR || code == ELOOP)
		cause = "a file or a symlink is in the way of this directory; use an empty folder";
	node_write_path(&path, job->view, node);
	return error_set(err, ERROR_OUTPUT, "%s/%s: %s", job->options->folder,
	                 buffer_cstring(&path), cause);
}

/* The node's name, or NULL after an error. The naming rules already exclude names that could leave
 * the folder, and this checks it again. */
static const char *safe_name(struct buffer *out, const struct extraction *job,
                             struct tree_node node, struct error *err)
{
	node_write_name(out, job->view, node);
	const char *name = buffer_cstring(out);
	if (name[0] && name[0] != '.' && !strchr(name, '/'))
		return name;
	if (render_status_check(job->view, node, render_status_of(out), err))
		fail_at(job, node, EINVAL, err);
	return NULL;
}

/* Makes the directory and those above it, a name at a time. -1 after an error. */
static int open_directory(const struct extraction *job, struct tree_node directory,
                          struct error *err)
{
	BUFFER_LOCAL(text, NODE_NAME_SIZE);
	const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	bool is_root = node_is_root(directory);
	const char *name = is_root ? "." : safe_name(&text, job, directory, err);

	if (!name)
		return -1;
	int parent =
		is_root ? job->folder : open_directory(job, node_parent(job->view, directory), err);
	if (parent < 0)
		return -1;
	int fd = openat(parent, name, flags);
	if (fd < 0 && errno == ENOENT && (mkdirat(parent, name, 0777) == 0 || errno == EEXIST))
		fd = openat(parent, name, flags);
	if (fd < 0)
		fail_at(job, directory, errno, err);
	if (!is_root)
		close(parent);
	return fd;
}

/* Writes the whole file or none of it. --force renames over an old file, and never writes into
 * it. */
static bool write_file(struct extraction *job, int directory, struct tree_node file,
                       struct progress *progress, struct error *err)
{
	BUFFER_LOCAL(text, NODE_NAME_SIZE);
	const char *name = safe_name(&text, job, file, err);
	struct stat existing;

	if (!name)
		return false;
	if (!job->options->force && fstatat(directory, name, &existing, AT_SYMLINK_NOFOLLOW) == 0)
		return fail_at(job, file, EEXIST, err);
	struct output output = { .fd = partial_create(directory), .progress = progress };
	if (output.fd < 0)
		return fail_at(job, file, errno, err);
	struct content content = content_of(job->view, file);
	bool rendered = output_content(&output, &content, &job->budget, err);
	if (close(output.fd) != 0 && !output.code)
		output.code = errno;
	if (rendered && !output.code)
		output.code = partial_name(name);
	else
		partial_discard();
	return rendered && (!output.code || fail_at(job, file, output.code, err));
}

static bool write_part(void *context, size_t number, struct error *err)
{
	struct extraction *job = context;
	struct walk_part part = job->walk.parts.items[number];
	int directory = open_directory(job, part.directory, err);
	bool written = true;
	struct tree_node file;

	if (directory < 0)
		return false;
	while (written && walk_next_file(job->view, &part, &file))
		written = write_file(job, directory, file, NULL, err);
	close(directory);
	job->progress.done++;
	return written &&
	       render_status_check(job->view, part.directory, render_status_of(NULL), err);
}

static bool write_document(struct extraction *job, struct tree_node file, struct error *err)
{
	int directory = open_directory(job, node_parent(job->view, file), err);

	if (directory < 0)
		return false;
	bool written = write_file(job, directory, file, &job->progress, err);
	close(directory);
	return written;
}

static bool plan_path(struct extraction *job, const char *path, struct error *err)
{
	struct tree_node start;

	if (!path_resolve(job->view, path, &start, err))
		return false;
	if (node_ops(start)->format == NODE_DIRECTORY)
		return walk_add(&job->walk, job->view, start, err);
	return vector_push(&job->walk.documents, start) || error_no_memory(err);
}

static bool plan(struct extraction *job, struct error *err)
{
	for (size_t i = 0; i < job->options->only_count; i++)
		if (!plan_path(job, job->options->only[i], err))
			return false;
	return job->options->only_count || plan_path(job, "", err);
}

static bool write_all(struct extraction *job, struct error *err)
{
	job->progress.total = walk_step_count(&job->walk, job->view);
	if (!walk_run(&job->walk, write_part, job, err))
		return false;
	for (size_t i = 0; i < job->walk.documents.count; i++)
		if (!write_document(job, job->walk.documents.items[i], err))
			return false;
	return true;
}

/* Makes the user's folder as `mkdir -p` does. -1, with errno set, after an error. */
static int open_folder(const char *folder)
{
	char path[PATH_MAX];

	for (size_t size = 1; size <= strlen(folder) && size < sizeof(path); size++) {
		if (folder[size] && folder[size] != '/')
			continue;
		memcpy(path, folder, size);
		path[size] = '\0';
		if (mkdir(path, 0777) != 0 && errno != EEXIST)
			return -1;
	}
	return open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool fill_folder(struct extraction *job, struct error *err)
{
	const char *folder = job->options->folder;

	job->folder = open_folder(folder);
	if (job->folder < 0)
		return error_set(err, ERROR_OUTPUT, "%s: %s", folder, strerror(errno));

	partial_catch_signals();
	progress_start(&job->progress, "extracting", !job->options->quiet);
	bool written = write_all(job, err) && output_budget_finish(&job->budget, job->view, err);
	progress_stop(&job->progress);
	close(job->folder);
	return written;
}

bool extract_tree(const struct view *view, const struct extract_options *options, struct error *err)
{
	struct extraction job = { .view = view, .options = options };
	bool written = plan(&job, err) && fill_folder(&job, err);

	walk_deinit(&job.walk);
	return written;
}
