#include "input/find/member_path.h"

#include "base/buffer.h"
#include "input/choose/refusal.h"
#include "input/container/package.h"
#include "input/find/entry.h"
#include "input/find/folder.h"
#include "input/inputs.h"
#include "input/path.h"

/* The length of the start of `path` that is a file on disk and has a `!` after it; else 0. */
static size_t measure_archive(const char *path)
{
	struct stat status;

	if (lstat(path, &status) == 0)
		return 0;
	for (const char *mark = strchr(path, '!'); mark; mark = strchr(mark + 1, '!')) {
		BUFFER_LOCAL(start, 256);

		buffer_bytes(&start, path, (size_t)(mark - path));
		if (stat(buffer_cstring(&start), &status) == 0 && S_ISREG(status.st_mode))
			return start.size;
	}
	return 0;
}

/* The member that `path` names or goes through. If it names a folder in the archive, the members
 * below it get RANK_INSIDE. */
static struct entry *find_member(struct catalog *catalog, const struct entry *archive,
                                 struct span path, bool *ret_is_folder)
{
	struct entry *entry, *found = NULL;

	CATALOG_EACH (entry, catalog) {
		struct span name = span_of(entry->name);

		if (entry->container != archive)
			continue;
		if (span_equal(name, path))
			return entry;
		if (span_equal(name, span_first(path, name.size)) &&
		    span_uint(path, name.size, 1) == '!')
			found = entry;
		if (path_is_below(name, path)) {
			entry->rank = RANK_INSIDE;
			*ret_is_folder = true;
		}
	}
	return found;
}

static bool enter(struct catalog *catalog, struct entry *archive, struct error *err)
{
	archive->is_entered = true;
	if (archive->content.kind == CONTENT_ZIP && !archive->flaw &&
	    !package_expand(catalog, &archive, 1, err))
		return false;
	if (archive->flaw || archive->content.kind == CONTENT_FOREIGN)
		return refuse_metadata(catalog, archive, err);
	return true;
}

/* Leaves `*entry` at the member, or NULL for a folder. */
static bool descend(struct catalog *catalog, struct span path, struct entry **entry,
                    struct error *err)
{
	bool is_folder = false;

	while (*entry && !span_is(path, (*entry)->name)) {
		if (!entry_identify(catalog, *entry, err))
			return false;
		/* A path to the metadata inside a data pack resolves to the pack itself. */
		if ((*entry)->content.kind == CONTENT_WEB_PACK &&
		    role_of_file(inputs_base_name((const char *)path.data)) == ROLE_METADATA)
			return true;
		if (!enter(catalog, *entry, err))
			return false;
		*entry = find_member(catalog, *entry, path, &is_folder);
	}
	return *entry || is_folder ||
	       error_set(err, ERROR_UNREADABLE, "%s: the archive has no such member",
	                 (const char *)path.data);
}

bool member_path_add(struct catalog *catalog, const char *path, enum rank rank, struct entry **ret,
                     struct error *err)
{
	struct span whole = span_of(path);
	size_t size = measure_archive(path);
	BUFFER_LOCAL(archive, 256);

	if (!size)
		return folder_add_input(catalog, path, rank, ret, err);
	if (span_ends_with(whole, "/"))
		whole.size--;
	buffer_bytes(&archive, path, size);
	if (!folder_add_input(catalog, buffer_cstring(&archive), RANK_COMPANION, ret, err) ||
	    !descend(catalog, whole, ret, err))
		return false;
	if (*ret)
		(*ret)->rank = rank;
	return true;
}
