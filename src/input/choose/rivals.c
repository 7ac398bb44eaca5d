#include "input/choose/rivals.h"

#include "input/container/package.h"
#include "input/find/entry.h"
#include "input/find/search.h"
#include "input/path.h"

/* NULL if the user named the metadata, and so settled which game is meant. */
static const struct entry *find_first_metadata(const struct catalog *catalog)
{
	const struct entry *entry, *found = NULL;

	CATALOG_EACH (entry, catalog) {
		if (!search_is_metadata(entry))
			continue;
		if (entry->rank <= RANK_ARGUMENT)
			return NULL;
		if (!found && entry->rank == RANK_INSIDE)
			found = entry;
	}
	return found;
}

/* Whether this archive could hold a second game. Archives within the game's folder or its bundle of
 * split APKs hold only assets and can be very large, so they are not opened. */
static bool may_hold_rival(const struct entry *entry, const struct entry *metadata)
{
	struct span name = path_base(entry->path);
	const struct entry *bundle = entry->container;

	if (entry->rank != RANK_INSIDE || entry->expanded ||
	    (entry->role != ROLE_ZIP && entry->role != ROLE_PACKAGE))
		return false;
	if (bundle && role_is_split(name) && !path_matches(name, "base*"))
		return false;
	if (bundle && bundle->role == ROLE_PACKAGE && path_is_below(metadata->path, bundle->path))
		return false;
	return !path_is_below(entry->path, role_game_folder(metadata->path));
}

static bool open_packages(struct catalog *catalog, const struct entry *metadata, struct error *err)
{
	struct entry *entry;

	CATALOG_EACH (entry, catalog) {
		bool is_package = may_hold_rival(entry, metadata);
		bool is_named_as_game = entry->role == ROLE_METADATA ||
		                        entry->role == ROLE_WEB_PACK || entry->role == ROLE_BINARY;

		if ((is_package || is_named_as_game) && !entry_identify(catalog, entry, err))
			return false;
		if (is_named_as_game && entry->container && !entry_judge(catalog, entry, err))
			return false;
		if (is_package && !entry->flaw && entry->content.kind == CONTENT_ZIP &&
		    !package_expand(catalog, &entry, 1, err))
			return false;
	}
	return true;
}

void rivals_uncover(struct catalog *catalog)
{
	const struct entry *metadata = find_first_metadata(catalog);
	uint64_t spent_size = catalog->spent_size;
	struct error ignored;

	if (metadata && !open_packages(catalog, metadata, &ignored))
		catalog->spent_size = spent_size;
}

static bool is_whole_game(const struct catalog *catalog, const struct entry *package)
{
	bool has_metadata = false, has_binary = false;
	const struct entry *entry;

	CATALOG_EACH (entry, catalog) {
		has_metadata |= entry->container == package && entry->role == ROLE_METADATA;
		has_binary |= entry->container == package && entry->role == ROLE_BINARY;
	}
	return has_metadata && has_binary;
}

void rivals_dismiss_whole_apks(struct catalog *catalog)
{
	struct entry *package, *member;

	CATALOG_EACH (package, catalog) {
		if (package->rank != RANK_COMPANION || !package->archive || package->container ||
		    package->is_entered || !is_whole_game(catalog, package))
			continue;
		CATALOG_EACH (member, catalog) {
			if (member->container != package)
				continue;
			member->role = ROLE_NONE;
			member->content = (struct sniffed){ 0 };
			member->match = MATCH_UNRELATED;
		}
	}
}

/* The NAME_Data folder above a file, of which one folder can hold several; empty if none. */
static struct span data_folder(struct span path)
{
	struct span top = role_game_folder(path);
	struct span rest = span_from(path, top.size + 1);
	struct span first = span_first(rest, span_find_byte(rest, '/'));

	if (!path_matches(first, "*_data") || path_matches(first, "il2cpp_data"))
		return SPAN_EMPTY;
	return span_first(path, top.size + 1 + first.size);
}

static bool marks_a_game(const struct entry *entry)
{
	return entry->role == ROLE_METADATA || entry->role == ROLE_BINARY ||
	       entry->role == ROLE_MONO;
}

bool rivals_own(const struct catalog *catalog, const struct choice *choice,
                const struct entry *entry)
{
	struct span folder = role_game_folder(entry->path);
	struct span data = data_folder(entry->path), own_data = data_folder(choice->home);
	const struct entry *other;

	/* If the user named both the metadata and the binary, as with dumps, they may belong to any
	 * game among the inputs, so no folder counts as another game's. */
	if (entry->rank <= RANK_ARGUMENT ||
	    (choice->metadata->rank <= RANK_ARGUMENT && entry->rank == RANK_INSIDE &&
	     (!choice->binary || choice->binary->rank <= RANK_ARGUMENT)))
		return false;
	if (span_equal(folder, role_game_folder(choice->home)))
		return data.size && own_data.size && !span_equal(data, own_data);
	if (choice->binary && span_equal(folder, role_game_folder(choice->binary->path)))
		return false;
	/* Unity puts Burst's files in this folder beside the game, so it is not another game's. */
	if (span_find(entry->path, span_of("_BurstDebugInformation_")) != SIZE_MAX)
		return false;
	CATALOG_EACH (other, catalog)
		if (marks_a_game(other) && path_is_below(other->path, folder) &&
		    span_equal(role_game_folder(other->path), folder))
			return true;
	return false;
}
