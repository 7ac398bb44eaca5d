#include "text/paths/resources.h"

#include "base/escape.h"
#include "game/resource_pack.h"
#include "text/faults.h"
#include "text/lines.h"

static void read_folder(const struct input_file *file, struct resource_folder *folder)
{
	struct resource_pack pack = resource_pack_open(file->bytes);
	struct name_builder builder = { 0 };
	struct resource resource;

	while (!builder.failed && resource_pack_next(&pack, &resource)) {
		name_builder_add(&builder, resource.name, "");
		builder.failed |= !vector_push(&folder->contents, resource.bytes);
	}
	if (pack.damage)
		name_builder_add(&builder, span_of("error"), "");
	folder->pack = file->name;
	folder->damage = pack.damage;
	folder->names = name_builder_finish(&builder);
}

/* The pack's image as the metadata spells it, even if the file's name has another letter case. */
static struct span image_name(const struct metadata *metadata, const char *pack)
{
	struct span wanted = resource_pack_image(pack);

	for (uint32_t image = 0; image < metadata_count(metadata, SECTION_IMAGES); image++) {
		struct span name = metadata_text(metadata, COL_IMAGE_NAME, image);
		if (span_equal_ignoring_case(name, wanted))
			return name;
	}
	return wanted;
}

static void destroy_resources(void *index)
{
	struct resources *resources = index;

	for (uint32_t i = 0; i < resources->count; i++) {
		vector_deinit(&resources->folders[i].contents);
		free(resources->folders[i].names);
	}
	free(resources->names);
	free(resources);
}

static void *create_resources(const void *owner)
{
	const struct view *view = owner;
	struct input_list packs = { 0 };
	struct name_builder builder = { 0 };

	if (view->game->inputs)
		packs = inputs_resource_packs(view->game->inputs);
	struct resources *resources =
		memory_zeroed(1, sizeof(*resources) + packs.count * sizeof(resources->folders[0]));
	if (!resources)
		return NULL;
	for (size_t i = 0; i < packs.count; i++) {
		struct resource_folder *folder = &resources->folders[resources->count++];
		name_builder_add(&builder, image_name(view->metadata, packs.files[i].name), "");
		read_folder(&packs.files[i], folder);
		builder.failed |= !folder->names;
	}
	resources->names = name_builder_finish(&builder);
	if (resources->names)
		return resources;
	destroy_resources(resources);
	return NULL;
}

const struct resources *resources_of(const struct view *view)
{
	static struct lazy_kind kind = { .create = create_resources, .destroy = destroy_resources };
	static const struct resources none;
	const struct resources *resources = view_index(view, &kind);

	return resources ? resources : &none;
}

void resources_write_damage(struct buffer *out, const struct resource_folder *folder)
{
	size_t start = out->size;

	line_begin(out, "error");
	escape_name(out, span_of(folder->pack));
	buffer_text(out, ": ");
	buffer_text(out, folder->damage);
	line_end(out);
	faults_add(out, start);
}
