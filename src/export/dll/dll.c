#include "export/dll/dll.h"

#include "export/dll/attributes/markers.h"
#include "text/lines.h"

static void *list_names(const void *owner)
{
	static const char suffix[] = ".dll";
	const struct metadata *metadata = ((const struct view *)owner)->metadata;
	struct name_builder builder = { 0 };

	for (uint32_t image = 0; image < metadata_count(metadata, SECTION_IMAGES); image++) {
		struct span name = metadata_text(metadata, COL_IMAGE_NAME, image);

		if (span_ends_with(name, suffix))
			name.size -= strlen(suffix);
		name_builder_add(&builder, name, suffix);
	}
	return name_builder_finish(&builder);
}

const struct name_list *dll_names(const struct view *view)
{
	static struct lazy_kind kind = { .create = list_names, .destroy = free };

	return view_index(view, &kind);
}

const char *dll_unsupported_reason(const struct view *view)
{
	return view->game->binary ? NULL
	                          : "dll/ needs the game's binary, which holds the types of all "
	                            "members; give it with the metadata";
}

/* The file has no place for the `error:` line, so it is only reported. */
static void report_limit(struct buffer *out)
{
	BUFFER_LOCAL(lines, 512);

	lines.faults = out->faults;
	lines_notes(&lines, NOTE_PAST_LIMIT);
	out->failed |= lines.failed;
}

static void render(struct buffer *out, const struct view *view, uint32_t image, uint32_t chunk)
{
	struct stub stub;

	(void)chunk;
	if (stub_init(&stub, view, image)) {
		stub_add_assembly(&stub);
		stub_add_types(&stub);
		markers_define(&stub);
		stub_add_generic_parameters(&stub);
		module_write(out, &stub.module, stub_runtime_version(&stub));
		if (stub.is_past_limit)
			report_limit(out);
	}
	out->failed |= stub.failed;
	stub_deinit(&stub);
}

static uint32_t one_chunk(const struct view *view, uint32_t image)
{
	(void)view;
	(void)image;
	return 1;
}

struct document dll_document(uint32_t image)
{
	return (struct document){ .argument = image, .chunk_count = one_chunk, .render = render };
}
