#include "input/find/search.h"

#include "input/choose/rivals.h"
#include "input/container/package.h"
#include "input/find/entry.h"
#include "input/find/folder.h"
#include "input/find/member_path.h"
#include "input/path.h"

/* Each effort includes those before it. */
enum effort {
	EFFORT_NAMES,    /* files with the usual names, and packages that lie in place */
	EFFORT_ARCHIVES, /* other ZIP files, and compressed packages that look promising */
	EFFORT_UNPACK,   /* every named archive, one at a time */
	EFFORT_CONTENT,  /* every file, whatever its name */
};

struct input_search {
	struct catalog *catalog;
	const struct input_options *options;
	const struct entry *package; /* an APK that the user named, and that lacks a file */
	bool needs_base;             /* it is a split, and has no metadata */
	struct error *err;
};

static bool holds_metadata(const struct entry *entry)
{
	return entry->content.kind == CONTENT_METADATA || entry->content.kind == CONTENT_WEB_PACK;
}

bool search_is_metadata(const struct entry *entry)
{
	return entry->role == ROLE_METADATA ||
	       (holds_metadata(entry) && entry->role != ROLE_BINARY);
}

bool search_is_binary(const struct entry *entry)
{
	return entry->match >= MATCH_POSSIBLE;
}

static bool has_any(const struct catalog *catalog, bool (*qualifies)(const struct entry *),
                    enum rank worst)
{
	const struct entry *entry;

	CATALOG_EACH (entry, catalog)
		if (entry->rank <= worst && qualifies(entry))
			return true;
	return false;
}

/* Whether both were found, among the files of rank `worst` or better. */
static bool is_complete(const struct input_search *search, enum rank worst)
{
	return has_any(search->catalog, search_is_metadata, worst) &&
	       (search->options->no_binary || has_any(search->catalog, search_is_binary, worst));
}

static bool is_beside_named_file(const struct catalog *catalog, const struct entry *entry)
{
	for (size_t i = 0; i < catalog->entries.count; i++) {
		const struct entry *named = catalog->entries.items[i];

		if (named->rank > RANK_ARGUMENT) /* the catalog is sorted by rank */
			break;
		if (span_equal(path_parent(named->path), path_parent(entry->path)))
			return true;
	}
	return false;
}

/* Whether a nearby archive may be another part of the split APK that the user named. Splits are
 * known by their names, except for the base APK, which stores name after the app. */
static bool is_sister_package(const struct input_search *search, const struct entry *entry)
{
	if (entry->container)
		return entry->container->is_entered;
	return search->package && path_matches(entry->path, "*.apk") &&
	       (role_is_split(path_base(entry->path)) || search->needs_base);
}

static bool should_identify(const struct input_search *search, const struct entry *entry,
                            enum effort effort)
{
	switch (entry->role) {
	case ROLE_METADATA:
	case ROLE_WEB_PACK:
	case ROLE_BINARY:
	case ROLE_MAYBE_BINARY:
		return true;
	case ROLE_PACKAGE:
		return entry->rank != RANK_COMPANION || is_sister_package(search, entry);
	case ROLE_ZIP:
		return entry->rank != RANK_COMPANION && effort >= EFFORT_ARCHIVES;
	case ROLE_NONE:
		return effort == EFFORT_CONTENT &&
		       (entry->rank != RANK_COMPANION ||
		        is_beside_named_file(search->catalog, entry) ||
		        path_matches(path_parent(entry->path), "*.app", "*/metadata"));
	default:
		return false;
	}
}

static bool is_closed_archive(const struct entry *entry)
{
	return entry->content.kind == CONTENT_ZIP && !entry->expanded && !entry->flaw &&
	       (entry->rank != RANK_COMPANION || entry->role == ROLE_PACKAGE);
}

static bool is_cheap_to_expand(const struct entry *entry)
{
	return entry->rank <= RANK_ARGUMENT ||
	       (entry->source.method == CODEC_NONE && entry->source.wrapper == CODEC_NONE);
}

static bool expand_archives(const struct input_search *search, enum effort effort, bool *ret_any)
{
	VECTOR(struct entry *) batch = { 0 };
	struct entry *entry, *largest = NULL;
	bool ok = true;

	CATALOG_EACH (entry, search->catalog) {
		if (!is_closed_archive(entry))
			continue;
		if (is_cheap_to_expand(entry) ||
		    (effort >= EFFORT_ARCHIVES && role_is_main_split(path_base(entry->path))))
			ok = ok && vector_push(&batch, entry);
		else if (!largest || entry->source.size > largest->source.size)
			largest = entry;
	}
	if (!batch.count && largest && effort >= EFFORT_UNPACK &&
	    !is_complete(search, RANK_COMPANION))
		ok = ok && vector_push(&batch, largest);
	*ret_any = batch.count;
	ok = ok ? package_expand(search->catalog, batch.items, batch.count, search->err)
	        : error_no_memory(search->err);
	vector_deinit(&batch);
	return ok;
}

static bool examine_files(const struct input_search *search, enum effort effort)
{
	struct entry *entry;

	CATALOG_EACH (entry, search->catalog) {
		if ((entry->rank <= RANK_ARGUMENT || should_identify(search, entry, effort)) &&
		    !entry_identify(search->catalog, entry, search->err))
			return false;
		if (!search->options->no_binary &&
		    !entry_judge(search->catalog, entry, search->err))
			return false;
	}
	return true;
}

static bool look_with_effort(const struct input_search *search, enum effort effort)
{
	for (bool more = true; more;) {
		/* Try names first: the members of a newly opened archive may complete the game
		 * without reading every file. */
		if (!examine_files(search, MINIMUM(effort, EFFORT_UNPACK)))
			return false;
		if (effort == EFFORT_CONTENT && !is_complete(search, RANK_INSIDE) &&
		    !examine_files(search, effort))
			return false;
		if (!expand_archives(search, effort, &more))
			return false;
	}
	return true;
}

static bool look_until_complete(const struct input_search *search, enum rank worst)
{
	for (enum effort effort = EFFORT_NAMES; effort <= EFFORT_CONTENT; effort++) {
		if (!look_with_effort(search, effort))
			return false;
		if (is_complete(search, worst))
			break;
	}
	return true;
}

/* A file given through -o has that role, whatever its name and content. */
static bool add_option(const struct input_search *search, const char *path, enum role role)
{
	struct entry *entry;

	if (!path)
		return true;
	if (!member_path_add(search->catalog, path, RANK_OPTION, &entry, search->err) ||
	    (entry && !entry_identify(search->catalog, entry, search->err)))
		return false;
	if (entry && entry->content.kind != CONTENT_ZIP &&
	    (role == ROLE_METADATA || !content_is_executable(entry->content)))
		entry->role = role;
	return true;
}

static int compare_entries(const void *a, const void *b)
{
	const struct entry *first = *(struct entry *const *)a, *second = *(struct entry *const *)b;

	if (first->rank != second->rank)
		return first->rank < second->rank ? -1 : 1;
	return span_compare(first->path, second->path);
}

/* So that neither the order of the inputs nor that of a directory affects the result. */
static void sort_entries(struct catalog *catalog)
{
	if (catalog->entries.count)
		qsort(catalog->entries.items, catalog->entries.count, sizeof(struct entry *),
		      compare_entries);
}

/* Whether the file is part of a game, so that the files around it are worth listing. */
static bool points_to_game(const struct entry *entry)
{
	return search_is_metadata(entry) || content_is_executable(entry->content) ||
	       entry->role == ROLE_BINARY || entry->role == ROLE_ASM_JS ||
	       entry->role == ROLE_RELEASE;
}

static bool add_companions(struct input_search *search)
{
	const struct input_options *options = search->options;
	struct catalog *catalog = search->catalog;
	bool complete = is_complete(search, RANK_INSIDE);
	bool has_metadata = has_any(catalog, search_is_metadata, RANK_INSIDE);
	bool has_half = has_metadata || has_any(catalog, search_is_binary, RANK_INSIDE);
	struct entry *entry;

	/* Neighbours are listed even when both files were found, because they hold the Unity
	 * release, the resources and Burst's files. */
	CATALOG_EACH (entry, catalog) {
		if ((entry->rank > RANK_ARGUMENT && !entry->is_entered) || entry->container)
			continue;
		bool lacks_sister =
			!complete && entry->archive && path_matches(entry->path, "*.apk");

		if (lacks_sister) {
			search->package = entry;
			search->needs_base = !has_metadata && role_is_split(path_base(entry->path));
		}
		if ((lacks_sister || points_to_game(entry)) &&
		    !folder_add_companions(catalog, entry->name, search->err))
			return false;
	}
	for (size_t i = 0; i < options->path_count; i++) {
		struct stat status;

		if (!complete && stat(options->paths[i], &status) == 0 && S_ISDIR(status.st_mode) &&
		    !folder_add_companions(catalog, options->paths[i], search->err))
			return false;
		if (!folder_add_burst_folder(catalog, options->paths[i], search->err))
			return false;
	}
	sort_entries(catalog);
	if (!complete && !look_until_complete(search, RANK_COMPANION))
		return false;
	if (has_half)
		rivals_dismiss_whole_apks(catalog);
	return true;
}

bool search_inputs(struct catalog *catalog, const struct input_options *options, struct error *err)
{
	struct input_search search = { .catalog = catalog, .options = options, .err = err };
	struct entry *entry;

	if (!add_option(&search, options->metadata, ROLE_METADATA) ||
	    !add_option(&search, options->no_binary ? NULL : options->binary, ROLE_BINARY))
		return false;
	for (size_t i = 0; i < options->path_count; i++)
		if (!member_path_add(catalog, options->paths[i], RANK_ARGUMENT, &entry, err))
			return false;
	sort_entries(catalog);
	if (!look_until_complete(&search, RANK_INSIDE))
		return false;
	rivals_uncover(catalog);
	return add_companions(&search);
}
