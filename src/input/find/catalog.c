#include "input/find/catalog.h"

#include "base/limits.h"
#include "input/path.h"

void catalog_deinit(struct catalog *catalog)
{
	struct entry *entry;

	CATALOG_EACH (entry, catalog) {
		archive_close(entry->archive);
		blob_deinit(&entry->unpacked);
		if (!entry->container)
			mapping_release(entry->source.mapping);
	}
	vector_deinit(&catalog->entries);
	map_deinit(&catalog->visited_folders);
	arena_deinit(&catalog->arena);
}

bool catalog_count(struct catalog *catalog, struct error *err)
{
	return ++catalog->seen_count <= LIMIT_FILE_COUNT ||
	       error_set(
		       err, ERROR_LIMIT,
		       "holds more than the limit of %d files; name the game's own folder or files",
		       LIMIT_FILE_COUNT);
}

struct span catalog_join(struct catalog *catalog, struct span first, const char *separator,
                         struct span second)
{
	const struct span parts[] = { first, span_of(separator), second };
	uint8_t *text = arena_alloc(&catalog->arena, first.size + parts[1].size + second.size + 1);
	size_t size = 0;

	for (size_t i = 0; text && i < ARRAY_SIZE(parts); size += parts[i++].size)
		if (parts[i].size)
			memcpy(text + size, parts[i].data, parts[i].size);
	return (struct span){ text, size };
}

struct entry *catalog_add(struct catalog *catalog, struct span name, struct span path,
                          enum rank rank, struct error *err)
{
	catalog->text_size += name.size + path.size;
	if (catalog->text_size > LIMIT_PATHS_SIZE) {
		error_format(err, ERROR_LIMIT, "its paths pass the limit of %d MiB in all",
		             LIMIT_PATHS_SIZE >> 20);
		return NULL;
	}
	struct entry *entry = arena_alloc(&catalog->arena, sizeof(*entry));

	if (!name.data || !path.data || !entry || !vector_push(&catalog->entries, entry)) {
		(void)error_no_memory(err);
		return NULL;
	}
	entry->name = (const char *)name.data;
	entry->path = path;
	entry->role = role_of_file(path_base(path));
	entry->rank = rank;
	catalog->module_count += entry->role == ROLE_BINARY && role_is_module(path_base(path));
	return entry;
}
