#include "input/shelf.h"

#include "base/memory.h"
#include "input/sniff.h"

void shelf_init(struct shelf *shelf)
{
	*shelf = (struct shelf){ .arch = INPUT_ARCH_UNKNOWN, .lock = PTHREAD_MUTEX_INITIALIZER };
}

void shelf_deinit(struct shelf *shelf)
{
	for (size_t i = 0; i < shelf->files.count; i++) {
		free((void *)shelf->files.items[i].name);
		blob_deinit(&shelf->items.items[i].blob);
		mapping_release(shelf->items.items[i].source.mapping);
	}
	vector_deinit(&shelf->files);
	vector_deinit(&shelf->items);
}

/* False when memory ran out, which leaves the item to be loaded later. */
static bool load_item(struct shelf *shelf, size_t i)
{
	struct shelf_item *item = &shelf->items.items[i];
	struct error ignored;
	struct span bytes = SPAN_EMPTY;
	uint64_t failures = memory_failures();

	if (item->loaded)
		return true;
	if (source_load(&item->source, &item->blob, &ignored)) {
		unsigned arches = sniff_content(span_first(item->blob.bytes, SNIFF_SIZE)).arches;
		enum input_arch arch =
			shelf->arch == INPUT_ARCH_UNKNOWN ? arch_preferred(arches) : shelf->arch;

		if (!sniff_slice(item->blob.bytes, arch, false, &bytes, &ignored))
			bytes = SPAN_EMPTY;
	} else if (memory_failures() != failures) {
		return false;
	}
	item->loaded = true;
	blob_narrow(&item->blob, bytes);
	shelf->files.items[i].bytes = item->blob.bytes;
	return true;
}

bool shelf_add_bytes(struct shelf *shelf, const char *name, struct span bytes, struct error *err)
{
	size_t i = shelf->files.count;

	if (!vector_reserve(&shelf->files, i + 1) || !vector_reserve(&shelf->items, i + 1))
		return error_no_memory(err);
	shelf->files.items[i] = (struct input_file){ .name = strdup(name), .bytes = bytes };
	shelf->items.items[i] = (struct shelf_item){ .loaded = true };
	if (!shelf->files.items[i].name)
		return error_no_memory(err);
	shelf->files.count = shelf->items.count = i + 1;
	return true;
}

bool shelf_add(struct shelf *shelf, const char *name, const struct source *source,
               struct error *err)
{
	size_t i = shelf->files.count;

	if (!shelf_add_bytes(shelf, name, SPAN_EMPTY, err))
		return false;
	shelf->items.items[i] = (struct shelf_item){ .source = *source };
	return mapping_retain(source->mapping) || load_item(shelf, i) || error_no_memory(err);
}

struct input_list shelf_list(struct shelf *shelf)
{
	bool loaded = true;

	pthread_mutex_lock(&shelf->lock);
	shelf->used = true;
	for (size_t i = 0; loaded && i < shelf->files.count; i++)
		loaded = load_item(shelf, i);
	pthread_mutex_unlock(&shelf->lock);
	return (struct input_list){ shelf->files.items, loaded ? shelf->files.count : 0 };
}

bool shelf_changed(const struct shelf *shelf)
{
	struct mapping *previous = NULL;

	for (size_t i = 0; shelf->used && i < shelf->items.count; i++) {
		struct mapping *mapping = shelf->items.items[i].source.mapping;

		if (mapping && mapping != previous && mapping_changed(mapping))
			return true;
		previous = mapping;
	}
	return false;
}
