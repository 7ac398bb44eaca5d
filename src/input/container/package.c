#include "input/container/package.h"

#include "base/limits.h"
#include "base/threads/parallel.h"
#include "input/find/entry.h"
#include "input/path.h"

static bool is_litter(struct span path)
{
	for (; path.size; path = path_parent(path))
		if (role_is_litter(path_base(path)))
			return true;
	return false;
}

static bool add_member(struct catalog *catalog, struct entry *container, size_t index,
                       struct error *err)
{
	const char *stored = archive_name(container->archive, index);
	char name[LIMIT_NAME_SIZE];
	struct span member = { (const uint8_t *)name, 0 };

	if (!stored || strlen(stored) > sizeof(name))
		return true;
	for (; *stored; stored++)
		name[member.size++] = *stored == '\\' ? '/' : *stored;
	if (!path_base(member).size || is_litter(member))
		return true;
	struct entry *entry =
		catalog_add(catalog, catalog_join(catalog, span_of(container->name), "!", member),
	                    catalog_join(catalog, container->path, "/", member),
	                    MAXIMUM(container->rank, RANK_INSIDE), err);
	if (!entry)
		return false;
	entry->container = container;
	entry->index = index;
	return true;
}

static bool list_members(struct catalog *catalog, struct entry *entry, struct error *err)
{
	struct span bytes =
		source_is_in_place(&entry->source) ? entry->source.packed : entry->unpacked.bytes;

	if (!archive_open(bytes, &entry->archive, err))
		return entry_keep_flaw(catalog, entry, err);
	for (size_t i = 0; i < archive_count(entry->archive); i++)
		if (!catalog_count(catalog, err) || !add_member(catalog, entry, i, err))
			return entry_keep_flaw(catalog, entry, err);
	return true;
}

static bool admit_archive(struct catalog *catalog, struct entry *entry, struct error *err)
{
	unsigned depth = 1;

	entry->expanded = true;
	for (const struct entry *outer = entry->container; outer; outer = outer->container)
		depth++;
	if (depth > LIMIT_ARCHIVE_DEPTH) {
		error_format(err, ERROR_LIMIT, "past the limit of %d archives within each other",
		             LIMIT_ARCHIVE_DEPTH);
		return entry_keep_flaw(catalog, entry, err);
	}
	if (++catalog->archive_count > LIMIT_ARCHIVE_COUNT) {
		error_format(err, ERROR_LIMIT,
		             "past the limit of %d archives; name the one that holds the game",
		             LIMIT_ARCHIVE_COUNT);
		return entry_keep_flaw(catalog, entry, err);
	}
	return entry_locate(catalog, entry, err) &&
	       (entry->flaw || source_is_in_place(&entry->source) ||
	        entry_spend(catalog, entry, entry->source.size, err));
}

struct unpacking {
	struct entry *entry;
	bool failed;
	struct error err;
};

static void unpack_archive(void *context, size_t i)
{
	struct unpacking *job = (struct unpacking *)context + i;

	job->failed = !source_load(&job->entry->source, &job->entry->unpacked, &job->err);
}

bool package_expand(struct catalog *catalog, struct entry *const *entries, size_t count,
                    struct error *err)
{
	struct unpacking *jobs = memory_new(struct unpacking, MINIMUM(count, LIMIT_ARCHIVE_COUNT));
	size_t job_count = 0;
	bool ok = jobs || error_no_memory(err);

	for (size_t i = 0; ok && i < count; i++) {
		ok = admit_archive(catalog, entries[i], err);
		if (ok && !entries[i]->flaw && !source_is_in_place(&entries[i]->source))
			jobs[job_count++].entry = entries[i];
	}
	if (ok)
		parallel_for(job_count, unpack_archive, jobs);
	for (size_t i = 0; ok && i < job_count; i++) {
		struct entry *entry = jobs[i].entry;

		if (jobs[i].failed) {
			*err = jobs[i].err;
			ok = entry_keep_flaw(catalog, entry, err);
		} else if (entry->source.wrapper != CODEC_NONE) {
			ok = entry_spend(catalog, entry, entry->unpacked.bytes.size, err);
		}
	}
	free(jobs);
	for (size_t i = 0; ok && i < count; i++)
		ok = entries[i]->flaw || list_members(catalog, entries[i], err);
	return ok;
}
