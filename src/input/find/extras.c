#include "input/find/extras.h"

#include "base/limits.h"
#include "input/choose/rivals.h"
#include "input/find/entry.h"
#include "input/path.h"

void extras_init(struct extras *extras)
{
	for (size_t i = 0; i < EXTRA_KIND_COUNT; i++)
		deferred_files_init(&extras->by_kind[i]);
	extras->release[0] = '\0';
}

void extras_deinit(struct extras *extras)
{
	for (size_t i = 0; i < EXTRA_KIND_COUNT; i++)
		deferred_files_deinit(&extras->by_kind[i]);
}

static struct span ancestor(struct span path, unsigned levels)
{
	while (levels--)
		path = path_parent(path);
	return path;
}

/* Resources lie in DATA/RUNTIME/Resources, as the metadata lies in DATA/RUNTIME/Metadata. */
static bool is_own_resource_pack(const struct entry *entry, struct span metadata)
{
	return span_equal(ancestor(entry->path, 1), ancestor(metadata, 1)) ||
	       span_equal(ancestor(entry->path, 2), ancestor(metadata, 1)) ||
	       (path_matches(ancestor(metadata, 1), "*/metadata") &&
	        span_equal(ancestor(entry->path, 2), ancestor(metadata, 2)));
}

/* The release is in DATA, which Android can spread over several APKs. */
static bool is_own_data_file(const struct entry *entry, struct span metadata)
{
	struct span folder = ancestor(entry->path, 1), data = ancestor(metadata, 3);

	return span_equal(folder, ancestor(metadata, 1)) ||
	       (span_equal(folder, data) && path_matches(ancestor(metadata, 1), "*/metadata")) ||
	       (path_matches(folder, "*/assets/bin/data") &&
	        path_matches(data, "*/assets/bin/data") &&
	        span_equal(ancestor(folder, 4), ancestor(data, 4)));
}

static bool read_release(struct extras *extras, struct catalog *catalog, struct entry *entry,
                         struct error *err)
{
	uint8_t head[128];

	if (!entry_identify(catalog, entry, err))
		return false;
	sniff_release(entry_head(entry, head, sizeof(head)), extras->release);
	return true;
}

/* EXTRA_KIND_COUNT for a file that is none of this game's. */
static enum extra_kind kind_of(const struct entry *entry, const struct choice *choice)
{
	bool was_named = entry->rank <= RANK_ARGUMENT;

	if (entry->role == ROLE_RESOURCES &&
	    (was_named || is_own_resource_pack(entry, choice->home)))
		return EXTRA_RESOURCE_PACK;
	if (entry->role == ROLE_SYMBOLS && choice->binary &&
	    choice->binary->content.kind == CONTENT_WASM &&
	    (was_named || span_equal(path_parent(entry->path), path_parent(choice->binary->path))))
		return EXTRA_SYMBOLS;
	if (entry->role == ROLE_BURST_MANIFEST ||
	    (was_named && entry->content.kind == CONTENT_BURST_MANIFEST))
		return EXTRA_BURST_MANIFEST;
	return entry->role == ROLE_BURST_LIBRARY ? EXTRA_BURST_LIBRARY : EXTRA_KIND_COUNT;
}

static bool suits_arch(const struct entry *entry, enum input_arch arch)
{
	return arch == INPUT_ARCH_UNKNOWN || entry->rank <= RANK_ARGUMENT ||
	       entry_arches(entry) & (arch_bit(arch) | arch_bit(INPUT_ARCH_UNKNOWN));
}

/* A file is seen twice when it is named and also lies beside another input. */
static bool note_first_sight(struct map *seen, const struct entry *entry, bool *ret)
{
	struct span key = entry->role == ROLE_RESOURCES ? path_base(entry->path) : entry->path;
	uint32_t *slot = map_slot(seen, hash_bytes(key));

	if (!slot)
		return false;
	*ret = *slot == MAP_ABSENT;
	*slot = 1;
	return true;
}

static bool defer_entry(struct deferred_files *deferred, struct catalog *catalog,
                        struct entry *entry, struct map *seen, struct error *err)
{
	bool is_new;

	if (!note_first_sight(seen, entry, &is_new))
		return error_no_memory(err);
	if (!is_new)
		return true;
	if (seen->count > LIMIT_EXTRA_COUNT && entry->rank == RANK_COMPANION)
		return true;
	if (seen->count > LIMIT_EXTRA_COUNT)
		return error_set(err, ERROR_LIMIT,
		                 "%s: past the limit of %d resource packs and Burst files",
		                 entry->name, LIMIT_EXTRA_COUNT);
	if (!entry_identify(catalog, entry, err))
		return false;
	if (!suits_arch(entry, deferred->arch))
		return true;
	if (!entry_locate(catalog, entry, err))
		return false;
	if (!entry->flaw && entry->source.method != CODEC_NONE &&
	    !entry_spend(catalog, entry, entry->source.size, err))
		return false;
	if (entry->flaw)
		return deferred_files_add_bytes(deferred, entry->name, SPAN_EMPTY, err);
	return deferred_files_add(deferred, entry->name, &entry->source, err);
}

bool extras_collect(struct extras *extras, struct catalog *catalog, const struct choice *choice,
                    struct error *err)
{
	struct map seen = { 0 };
	struct entry *entry;
	size_t checks = 0;
	bool ok = true;

	extras->by_kind[EXTRA_BURST_MANIFEST].arch = choice->arch;
	extras->by_kind[EXTRA_BURST_LIBRARY].arch = choice->arch;
	CATALOG_EACH (entry, catalog) {
		enum extra_kind kind = kind_of(entry, choice);
		bool names_release =
			entry->role == ROLE_RELEASE && !extras->release[0] &&
			(entry->rank <= RANK_ARGUMENT || is_own_data_file(entry, choice->home));

		if (kind == EXTRA_KIND_COUNT && !names_release)
			continue;
		/* Each check reads the whole catalog, so their number is limited too. */
		if (checks++ < 2 * LIMIT_EXTRA_COUNT && rivals_own(catalog, choice, entry))
			continue;
		if (kind != EXTRA_KIND_COUNT)
			ok = defer_entry(&extras->by_kind[kind], catalog, entry, &seen, err);
		else
			ok = read_release(extras, catalog, entry, err);
		if (!ok)
			break;
	}
	map_deinit(&seen);
	return ok;
}
