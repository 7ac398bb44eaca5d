#include "input/deferred_files.h"

#include "base/memory.h"
#include "input/identify/sniff.h"

void deferred_files_init(struct deferred_files *deferred)
{
	*deferred = (struct deferred_files){ .arch = INPUT_ARCH_UNKNOWN,
		                             .lock = PTHREAD_MUTEX_INITIALIZER };
}

void deferred_files_deinit(struct deferred_files *deferred)
{
	for (size_t i = 0; i < deferred->files.count; i++) {
		free((void *)deferred->files.items[i].name);
		blob_deinit(&deferred->items.items[i].blob);
		mapping_release(deferred->items.items[i].source.mapping);
	}
	vector_deinit(&deferred->files);
	vector_deinit(&deferred->items);
}

/* False when memory ran out, which leaves the item to be loaded later. */
static bool load_item(struct deferred_files *deferred, size_t i)
{
	struct deferred_file *item = &deferred->items.items[i];
	struct error ignored;
	struct span bytes = SPAN_EMPTY;
	uint64_t failures = memory_failures();

	if (item->loaded)
		return true;
	if (source_load(&item->source, &item->blob, &ignored)) {
		unsigned arches = sniff_content(span_first(item->blob.bytes, SNIFF_SIZE)).arches;
		enum input_arch arch = deferred->arch == INPUT_ARCH_UNKNOWN ? arch_preferred(arches)
		                                                            : deferred->arch;

		if (!sniff_slice(item->blob.bytes, arch, false, &bytes, &ignored))
			bytes = SPAN_EMPTY;
	} else if (memory_failures() != failures) {
		return false;
	}
	item->loaded = true;
	blob_narrow(&item->blob, bytes);
	deferred->files.items[i].bytes = item->blob.bytes;
	return true;
}

bool deferred_files_add_bytes(struct deferred_files *deferred, const char *name, struct span bytes,
                              struct error *err)
{
	size_t i = deferred->files.count;

	if (!vector_reserve(&deferred->files, i + 1) || !vector_reserve(&deferred->items, i + 1))
		return error_no_memory(err);
	deferred->files.items[i] = (struct input_file){ .name = strdup(name), .bytes = bytes };
	deferred->items.items[i] = (struct deferred_file){ .loaded = true };
	if (!deferred->files.items[i].name)
		return error_no_memory(err);
	deferred->files.count = deferred->items.count = i + 1;
	return true;
}

bool deferred_files_add(struct deferred_files *deferred, const char *name,
                        const struct source *source, struct error *err)
{
	size_t i = deferred->files.count;

	if (!deferred_files_add_bytes(deferred, name, SPAN_EMPTY, err))
		return false;
	deferred->items.items[i] = (struct deferred_file){ .source = *source };
	return mapping_retain(source->mapping) || load_item(deferred, i) || error_no_memory(err);
}

struct input_list deferred_files_list(struct deferred_files *deferred)
{
	bool loaded = true;

	pthread_mutex_lock(&deferred->lock);
	deferred->used = true;
	for (size_t i = 0; loaded && i < deferred->files.count; i++)
		loaded = load_item(deferred, i);
	pthread_mutex_unlock(&deferred->lock);
	return (struct input_list){ deferred->files.items, loaded ? deferred->files.count : 0 };
}

bool deferred_files_changed(const struct deferred_files *deferred)
{
	struct mapping *previous = NULL;

	for (size_t i = 0; deferred->used && i < deferred->items.count; i++) {
		struct mapping *mapping = deferred->items.items[i].source.mapping;

		if (mapping && mapping != previous && mapping_changed(mapping))
			return true;
		previous = mapping;
	}
	return false;
}
