#include "input/inputs.h"

#include "base/buffer.h"
#include "base/threads/parallel.h"
#include "input/choose/refusal.h"
#include "input/container/parts.h"
#include "input/container/webpack.h"
#include "input/find/extras.h"
#include "input/find/search.h"
#include "input/path.h"

/* The metadata or the binary. */
struct input_part {
	struct input_file file;
	struct blob blob;
	struct mapping *mapping; /* NULL once unpacked: then the file no longer matters */
};

struct inputs {
	struct input_part metadata;
	struct input_part binary;
	struct webpack pack;
	uint64_t slice_offset;
	unsigned other_arches;
	struct extras *extras; /* changes after opening, under its own locks */
};

struct loading {
	struct inputs *inputs;
	const struct choice *choice;
	bool prefer_arm64e;
	bool ok[2];
	struct error errors[2];
};

static void write_member_name(struct buffer *out, const char *pack,
                              const struct webpack_member *member)
{
	buffer_printf(out, "%s!", pack);
	buffer_span(out, member->name);
}

static bool part_set(struct input_part *part, const char *name, struct span bytes,
                     struct error *err)
{
	part->file.name = strdup(name);
	part->file.bytes = bytes;
	return part->file.name || error_no_memory(err);
}

bool inputs_blame(const struct input_file *file, struct error *err)
{
	if (err->kind == ERROR_DAMAGED && file->is_numbered_part)
		parts_refuse(err);
	return error_prefix(err, "%s", file->name);
}

static bool blame_entry(const struct input_part *part, const struct entry *entry, struct error *err)
{
	struct input_file file = part->file;

	file.name = entry->name;
	return inputs_blame(&file, err);
}

static bool load_packed_metadata(struct inputs *inputs, const struct entry *entry,
                                 struct error *err)
{
	BUFFER_LOCAL(name, 256);

	if (!webpack_load(&entry->source, &inputs->pack, err))
		return blame_entry(&inputs->metadata, entry, err);
	struct span bytes = inputs->pack.metadata->content.bytes;
	struct sniffed content = sniff_content(span_first(bytes, SNIFF_SIZE));

	write_member_name(&name, entry->name, inputs->pack.metadata);
	if (content.kind == CONTENT_METADATA)
		return part_set(&inputs->metadata, buffer_cstring(&name), bytes, err);
	refuse_metadata_bytes(content, err);
	return error_prefix(err, "%s", buffer_cstring(&name));
}

static bool load_metadata(struct inputs *inputs, const struct entry *entry, struct error *err)
{
	if (entry->content.kind == CONTENT_WEB_PACK)
		return load_packed_metadata(inputs, entry, err);
	if (!source_load(&entry->source, &inputs->metadata.blob, err))
		return blame_entry(&inputs->metadata, entry, err);
	return part_set(&inputs->metadata, entry->name, inputs->metadata.blob.bytes, err);
}

static bool load_binary(const struct loading *loading, struct error *err)
{
	const struct entry *entry = loading->choice->binary;
	struct input_part *part = &loading->inputs->binary;
	struct span slice;

	if (!entry)
		return true;
	if (!source_load(&entry->source, &part->blob, err) ||
	    !sniff_slice(part->blob.bytes, loading->choice->arch, loading->prefer_arm64e, &slice,
	                 err)) {
		blame_entry(part, entry, err);
		return refuse_with_nobinary(err);
	}
	loading->inputs->slice_offset = (uint64_t)(slice.data - part->blob.bytes.data);
	blob_narrow(&part->blob, slice);
	return part_set(part, entry->name, slice, err);
}

/* The binary takes longer to load, so it is item 0, which the calling thread starts on at once. */
static void load_part(void *context, size_t i)
{
	struct loading *loading = context;

	loading->ok[i] = i == 0 ? load_binary(loading, &loading->errors[i])
	                        : load_metadata(loading->inputs, loading->choice->metadata,
	                                        &loading->errors[i]);
}

static bool load_parts(struct inputs *inputs, const struct catalog *catalog,
                       const struct choice *choice, const char *arch, struct error *err)
{
	struct loading loading = { .inputs = inputs, .choice = choice };
	bool metadata_in_place = source_is_in_place(&choice->metadata->source);
	bool binary_in_place = choice->binary && source_is_in_place(&choice->binary->source);

	loading.prefer_arm64e = arch && span_equal_ignoring_case(span_of(arch), span_of("arm64e"));
	inputs->metadata.file.is_numbered_part = parts_include(catalog, choice->metadata);
	inputs->binary.file.is_numbered_part =
		choice->binary && parts_include(catalog, choice->binary);
	if (metadata_in_place)
		inputs->metadata.mapping = mapping_retain(choice->metadata->source.mapping);
	if (binary_in_place)
		inputs->binary.mapping = mapping_retain(choice->binary->source.mapping);
	if (choice->binary && !metadata_in_place && !binary_in_place) {
		parallel_for(2, load_part, &loading);
	} else {
		load_part(&loading, 0);
		load_part(&loading, 1);
	}
	if (loading.ok[0] && loading.ok[1])
		return true;
	*err = loading.errors[!loading.ok[1]]; /* if both failed, report the metadata's error */
	return false;
}

static bool take_extras_from_pack(struct inputs *inputs, const char *pack_name, struct error *err)
{
	const struct webpack *pack = &inputs->pack;

	memcpy(inputs->extras->release, pack->release, sizeof(pack->release));
	for (size_t i = 0; i < pack->members.count; i++) {
		const struct webpack_member *member = &pack->members.items[i];
		BUFFER_LOCAL(name, 256);

		write_member_name(&name, pack_name, member);
		if (member->role == ROLE_RESOURCES &&
		    !deferred_files_add_bytes(&inputs->extras->by_kind[EXTRA_RESOURCE_PACK],
		                              buffer_cstring(&name), member->content.bytes, err))
			return false;
	}
	return true;
}

static bool check_options(const struct input_options *options, struct error *err)
{
	if (!options->path_count && !options->metadata && !options->binary)
		return error_set(err, ERROR_USAGE,
		                 "no input; name a game's folder, package or files");
	if (options->arch && arch_parse(span_of(options->arch)) == INPUT_ARCH_UNKNOWN)
		return error_set(err, ERROR_USAGE,
		                 "-o arch=%s: unknown; choose arm64, arm, x86_64, x86 or wasm",
		                 options->arch);
	return true;
}

bool inputs_open(const struct input_options *options, struct inputs **ret, struct error *err)
{
	if (!check_options(options, err))
		return false;
	struct inputs *inputs = memory_new(struct inputs, 1);
	struct extras *extras = memory_new(struct extras, 1);

	if (!inputs || !extras) {
		free(inputs);
		free(extras);
		return error_no_memory(err);
	}
	extras_init(inputs->extras = extras);

	struct catalog catalog = { 0 };
	struct choice choice;
	uint64_t failures = memory_failures();
	bool ok = search_inputs(&catalog, options, err) &&
	          choice_make(&catalog, options, &choice, err) &&
	          load_parts(inputs, &catalog, &choice, options->arch, err) &&
	          take_extras_from_pack(inputs, choice.metadata->name, err) &&
	          extras_collect(extras, &catalog, &choice, err);

	catalog_deinit(&catalog);
	/* After a failed allocation a file may have been skipped or called damaged, so the result
	 * cannot be trusted. */
	if (memory_failures() != failures)
		ok = error_no_memory(err);
	if (!ok) {
		inputs_close(inputs);
		return false;
	}
	inputs->other_arches = choice.other_arches;
	*ret = inputs;
	return true;
}

static void part_deinit(struct input_part *part)
{
	free((void *)part->file.name);
	blob_deinit(&part->blob);
	mapping_release(part->mapping);
}

void inputs_close(struct inputs *inputs)
{
	if (!inputs)
		return;
	extras_deinit(inputs->extras);
	free(inputs->extras);
	webpack_deinit(&inputs->pack);
	part_deinit(&inputs->metadata);
	part_deinit(&inputs->binary);
	free(inputs);
}

const struct input_file *inputs_metadata(const struct inputs *inputs)
{
	return &inputs->metadata.file;
}

const struct input_file *inputs_binary(const struct inputs *inputs)
{
	return inputs->binary.file.name ? &inputs->binary.file : NULL;
}

uint64_t inputs_slice_offset(const struct inputs *inputs)
{
	return inputs->slice_offset;
}

const char *inputs_other_arch(const struct inputs *inputs, size_t i)
{
	unsigned arches = inputs->other_arches;

	for (; i && arches; i--)
		arches &= arches - 1;
	return arches ? arch_label(arch_preferred(arches)) : NULL;
}

const char *inputs_unity_release(const struct inputs *inputs)
{
	return inputs->extras->release[0] ? inputs->extras->release : NULL;
}

struct input_list inputs_resource_packs(const struct inputs *inputs)
{
	return deferred_files_list(&inputs->extras->by_kind[EXTRA_RESOURCE_PACK]);
}

struct input_list inputs_burst_manifests(const struct inputs *inputs)
{
	return deferred_files_list(&inputs->extras->by_kind[EXTRA_BURST_MANIFEST]);
}

struct input_list inputs_burst_libraries(const struct inputs *inputs)
{
	return deferred_files_list(&inputs->extras->by_kind[EXTRA_BURST_LIBRARY]);
}

struct input_list inputs_symbol_files(const struct inputs *inputs)
{
	return deferred_files_list(&inputs->extras->by_kind[EXTRA_SYMBOLS]);
}

bool inputs_changed(const struct inputs *inputs)
{
	struct mapping *metadata = inputs->metadata.mapping, *binary = inputs->binary.mapping;

	if ((metadata && mapping_changed(metadata)) ||
	    (binary && binary != metadata && mapping_changed(binary)))
		return true;
	for (size_t i = 0; i < EXTRA_KIND_COUNT; i++)
		if (deferred_files_changed(&inputs->extras->by_kind[i]))
			return true;
	return false;
}

struct span inputs_base_name(const char *name)
{
	struct span base = path_base(span_of(name));
	size_t archive_end = span_find_last_byte(base, '!');

	return archive_end == SIZE_MAX ? base : span_from(base, archive_end + 1);
}
