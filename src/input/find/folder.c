#include "input/find/folder.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "input/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define BURST_FOLDER_SUFFIX "_BurstDebugInformation_DoNotShip"

struct folder_walk {
	struct catalog *catalog;
	enum rank rank;
	bool layout_only;
	struct error *err;
};

/* A folder's two spellings: see struct entry. */
struct folder_position {
	struct span name;
	struct span path;
	unsigned depth;
};

static bool walk_folder(const struct folder_walk *walk, struct folder_position place);

static const char *text_of(struct span terminated)
{
	return (const char *)terminated.data;
}

/* Empty if there is no such path or memory runs out. */
static struct span resolve(struct catalog *catalog, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) ? catalog_join(catalog, span_of(real), "", SPAN_EMPTY)
	                            : SPAN_EMPTY;
}

static struct span join_path(struct catalog *catalog, struct span folder, struct span name)
{
	return catalog_join(catalog, folder, span_ends_with(folder, "/") ? "" : "/", name);
}

/* Whether a link leads to a folder above it. Following it would bring in the game's neighbours, or
 * the whole disk. */
static bool links_upward(struct catalog *catalog, struct folder_position parent,
                         struct folder_position link)
{
	struct span target = resolve(catalog, text_of(link.name));
	struct span here = resolve(catalog, text_of(parent.name));

	return target.size <= 1 || path_is_below(here, target);
}

static unsigned char type_behind(DIR *folder, const struct dirent *item)
{
	struct stat status;

	if (item->d_type != DT_LNK && item->d_type != DT_UNKNOWN)
		return item->d_type;
	if (fstatat(dirfd(folder), item->d_name, &status, 0) == 0)
		return IFTODT(status.st_mode);
	/* A broken link in place of one of the game's files is reported when it is opened. */
	return role_of_file(span_of(item->d_name)) == ROLE_NONE ? DT_UNKNOWN : DT_REG;
}

/* Once half the file limit is spent, neighbours are listed only if they have the name of a game's
 * file or folder, so that a crowded folder cannot hide those. */
static bool is_crowded_out(const struct folder_walk *walk, struct span name)
{
	return walk->rank == RANK_COMPANION && walk->catalog->seen_count >= LIMIT_FILE_COUNT / 2 &&
	       role_of_file(name) == ROLE_NONE && !role_is_layout_folder(name);
}

static bool walk_item(const struct folder_walk *walk, struct folder_position parent, DIR *folder,
                      const struct dirent *item)
{
	struct span name = span_of(item->d_name);

	if (span_is(name, ".") || span_is(name, "..") || role_is_litter(name))
		return true;
	if (is_crowded_out(walk, name))
		return true;
	if (!catalog_count(walk->catalog, walk->err))
		return false;
	unsigned char type = type_behind(folder, item);

	if (type != DT_REG &&
	    (type != DT_DIR || (walk->layout_only && !role_is_layout_folder(name))))
		return true;
	struct folder_position place = { join_path(walk->catalog, parent.name, name),
		                         join_path(walk->catalog, parent.path, name),
		                         parent.depth + 1 };

	if (type == DT_REG)
		return catalog_add(walk->catalog, place.name, place.path, walk->rank, walk->err);
	if (!place.name.data || !place.path.data)
		return error_no_memory(walk->err);
	if (place.depth > LIMIT_FOLDER_DEPTH ||
	    (item->d_type != DT_DIR && links_upward(walk->catalog, parent, place)))
		return true;
	return walk_folder(walk, place);
}

/* Records a folder that cannot be listed. If no game is found, it may be the reason. */
static bool add_closed_folder(const struct folder_walk *walk, struct folder_position place,
                              int cause)
{
	if (walk->rank == RANK_COMPANION)
		return true;
	struct entry *entry =
		catalog_add(walk->catalog, place.name, place.path, walk->rank, walk->err);
	struct error *flaw = arena_alloc(&walk->catalog->arena, sizeof(*flaw));

	if (!entry || !flaw)
		return error_no_memory(walk->err);
	error_format(flaw, ERROR_UNREADABLE, "%s", strerror(cause));
	entry->role = ROLE_FOLDER;
	entry->flaw = flaw;
	return true;
}

/* Whether the folder is a mount of il2cppfs or an extracted copy. It is skipped, because it can
 * hold more files than the limit. */
static bool is_own_tree(DIR *folder)
{
	return faccessat(dirfd(folder), "literals/", F_OK, 0) == 0 &&
	       faccessat(dirfd(folder), "images/", F_OK, 0) == 0 &&
	       faccessat(dirfd(folder), "info", F_OK, 0) == 0;
}

static bool walk_folder(const struct folder_walk *walk, struct folder_position place)
{
	DIR *folder = opendir(text_of(place.name));
	struct stat status = { 0 };

	if (!folder)
		return errno == ENOMEM ? error_no_memory(walk->err)
		                       : add_closed_folder(walk, place, errno);
	fstat(dirfd(folder), &status);
	uint32_t *visit = map_slot(&walk->catalog->visited_folders,
	                           hash_combine(hash_combine(0, status.st_dev), status.st_ino));
	bool ok = visit || error_no_memory(walk->err);

	if (ok && *visit == MAP_ABSENT && !(place.depth && is_own_tree(folder))) {
		*visit = 1;
		for (const struct dirent *item; ok && (item = readdir(folder));)
			ok = walk_item(walk, place, folder, item);
	}
	closedir(folder);
	return ok;
}

bool folder_add_input(struct catalog *catalog, const char *path, enum rank rank, struct entry **ret,
                      struct error *err)
{
	struct stat status;

	*ret = NULL;
	if (stat(path, &status) != 0)
		return error_set(err, ERROR_UNREADABLE, "%s: %s", path, strerror(errno));
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return error_set(err, ERROR_UNREADABLE,
		                 "%s: neither a file nor a folder; save a pipe to a file first",
		                 path);
	struct folder_position place = { catalog_join(catalog, span_of(path), "", SPAN_EMPTY),
		                         resolve(catalog, path), 0 };

	if (!place.name.data)
		return error_no_memory(err);
	if (!place.path.data) /* such as a deleted file under /proc/self/fd */
		place.path = place.name;
	if (S_ISDIR(status.st_mode))
		return walk_folder(&(struct folder_walk){ catalog, RANK_INSIDE, false, err },
		                   place) ||
		       error_prefix(err, "%s", path);
	*ret = catalog_add(catalog, place.name, place.path, rank, err);
	if (*ret && role_of_file(path_base(place.name)) != ROLE_NONE) /* a link's name counts too */
		(*ret)->role = role_of_file(path_base(place.name));
	return *ret;
}

static bool walk_companions(struct catalog *catalog, struct span folder, bool layout_only,
                            struct error *err)
{
	struct span path = catalog_join(catalog, folder, folder.size ? "" : "/", SPAN_EMPTY);

	if (!path.data)
		return error_no_memory(err);
	/* A walk fails only at a limit. That is no error among neighbours, and what was found is
	 * kept. */
	walk_folder(&(struct folder_walk){ catalog, RANK_COMPANION, layout_only, err },
	            (struct folder_position){ path, path, 0 });
	return true;
}

/* Walks the folder, and its parents as long as it is part of a game's layout. Each one is walked by
 * itself, because a walk does not descend into a folder that was already visited. */
static bool climb_layout(struct catalog *catalog, struct span folder, struct error *err)
{
	for (; folder.size; folder = path_parent(folder)) {
		if (!walk_companions(catalog, folder, true, err))
			return false;
		if (!role_is_layout_folder(path_base(folder)))
			break;
	}
	return true;
}

bool folder_add_companions(struct catalog *catalog, const char *path, struct error *err)
{
	struct span real = resolve(catalog, path);
	struct stat status;
	BUFFER_LOCAL(parent, 256);

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return climb_layout(catalog, real, err);
	/* For a symbolic link, around both the link and its target. */
	buffer_span(&parent,
	            span_first(span_of(path), strlen(path) - path_base(span_of(path)).size));
	buffer_char(&parent, '.');
	return climb_layout(catalog, resolve(catalog, buffer_cstring(&parent)), err) &&
	       climb_layout(catalog, path_parent(real), err);
}

bool folder_add_burst_folder(struct catalog *catalog, const char *path, struct error *err)
{
	struct span real = resolve(catalog, path);
	size_t dot = span_find_last_byte(real, '.');

	if (dot == SIZE_MAX || dot < path_parent(real).size)
		return true;
	return walk_companions(
		catalog,
		catalog_join(catalog, span_first(real, dot), BURST_FOLDER_SUFFIX, SPAN_EMPTY),
		false, err);
}
