#include "text/paths/names.h"

#include "base/sort.h"
#include "text/paths/file_stem.h"
#include "text/paths/name_list.h"

enum {
	LITERAL_DIGITS = 6,
	LOCAL_NAME_SIZE = 512,
};

static const char *const suffixes[] = {
	[MEMBER_FIELD] = ".field",
	[MEMBER_PROPERTY] = ".property",
	[MEMBER_EVENT] = ".event",
	[MEMBER_METHOD] = ".method",
};

static void *list_images(const void *owner)
{
	const struct metadata *metadata = ((const struct view *)owner)->metadata;
	struct name_builder builder = { 0 };

	for (uint32_t image = 0; image < metadata_count(metadata, SECTION_IMAGES); image++)
		name_builder_add(&builder, metadata_text(metadata, COL_IMAGE_NAME, image), "");
	return name_builder_finish(&builder);
}

static struct lazy_kind images_kind = { .create = list_images, .destroy = free };

static void add_types(struct name_builder *builder, const struct view *view, uint32_t image)
{
	BUFFER_LOCAL(stem, LOCAL_NAME_SIZE);

	name_builder_reserve(builder, "assembly");
	for (uint32_t i = 0; i < member_count(view->metadata, MEMBER_TYPE, image); i++) {
		stem.size = 0;
		file_stem_write_type(&stem, view, member_at(view->metadata, MEMBER_TYPE, image, i));
		name_builder_add(builder, buffer_since(&stem, 0), "");
	}
	builder->failed |= stem.failed;
}

/* Gives each stem that several members have the value 1. */
static void find_overloads(const struct view *view, enum member_kind kind, uint32_t type,
                           struct map *stems)
{
	BUFFER_LOCAL(stem, LOCAL_NAME_SIZE);
	uint32_t count = member_count(view->metadata, kind, type);

	if (count < 2 || (kind != MEMBER_METHOD && kind != MEMBER_PROPERTY) ||
	    !map_reserve(stems, (size_t)count + 1))
		return;
	for (uint32_t i = 0; i < count; i++) {
		stem.size = 0;
		file_stem_write_member(&stem, view, kind, member_at(view->metadata, kind, type, i));
		uint32_t *overloaded = map_slot(stems, hash_bytes(buffer_since(&stem, 0)));
		if (overloaded)
			*overloaded = *overloaded != MAP_ABSENT;
	}
}

static void add_members(struct name_builder *builder, const struct view *view,
                        enum member_kind kind, uint32_t type)
{
	BUFFER_LOCAL(stem, LOCAL_NAME_SIZE);
	struct map stems = { 0 };

	find_overloads(view, kind, type, &stems);
	for (uint32_t i = 0; i < member_count(view->metadata, kind, type); i++) {
		uint32_t row = member_at(view->metadata, kind, type, i);
		stem.size = 0;
		file_stem_write_member(&stem, view, kind, row);
		if ((view->stable && kind == MEMBER_METHOD) ||
		    (stems.count && map_get(&stems, hash_bytes(buffer_since(&stem, 0))) == 1))
			file_stem_write_parameters(&stem, view, kind, row);
		if (kind == MEMBER_METHOD)
			file_stem_write_conversion(&stem, view, row);
		name_builder_add(builder, buffer_since(&stem, 0), suffixes[kind]);
	}
	builder->failed |= stem.failed;
	map_deinit(&stems);
}

/* A list for each type, and after those one for each image. */
static void *create_directories(const void *owner)
{
	const struct metadata *metadata = ((const struct view *)owner)->metadata;

	return lazy_array_create((size_t)metadata_count(metadata, SECTION_TYPES) +
	                         metadata_count(metadata, SECTION_IMAGES));
}

static struct lazy_kind directories_kind = { .create = create_directories,
	                                     .destroy = lazy_array_destroy };

static const struct name_list *directory_of(const struct view *view, enum member_kind kind,
                                            uint32_t owner)
{
	struct lazy_array *directories = view_index(view, &directories_kind);
	size_t place =
		owner +
		(size_t)(kind == MEMBER_TYPE ? metadata_count(view->metadata, SECTION_TYPES) : 0);
	const struct name_list *list = lazy_array_peek(directories, place);

	if (list || !directories ||
	    owner >= metadata_count(view->metadata,
	                            kind == MEMBER_TYPE ? SECTION_IMAGES : SECTION_TYPES))
		return list;
	struct name_builder builder = { 0 };
	uint64_t failures = memory_failures();
	if (kind == MEMBER_TYPE)
		add_types(&builder, view, owner);
	for (enum member_kind each = 0; kind != MEMBER_TYPE && each < MEMBER_TYPE; each++)
		add_members(&builder, view, each, owner);
	builder.failed |= memory_failures() != failures;
	return lazy_array_store(directories, place, name_builder_finish(&builder));
}

/* A type's list holds its members kind after kind. */
static uint32_t first_position(const struct view *view, enum member_kind kind, uint32_t owner)
{
	uint32_t position = 0;

	for (enum member_kind earlier = 0; kind != MEMBER_TYPE && earlier < kind; earlier++)
		position += member_count(view->metadata, earlier, owner);
	return position;
}

struct span names_image(const struct view *view, uint32_t image)
{
	return name_list_at(view_index(view, &images_kind), image);
}

uint32_t names_find_image(const struct view *view, struct span name)
{
	return name_list_find(view_index(view, &images_kind), name);
}

struct span names_member(const struct view *view, enum member_kind kind, uint32_t row)
{
	uint32_t owner = member_owner(view->metadata, kind, row);

	return name_list_at(directory_of(view, kind, owner),
	                    first_position(view, kind, owner) +
	                            member_position(view->metadata, kind, row));
}

static void write_long_name(struct buffer *out, const struct view *view, uint32_t method)
{
	BUFFER_LOCAL(stem, LOCAL_NAME_SIZE);

	file_stem_write_member(&stem, view, MEMBER_METHOD, method);
	file_stem_write_parameters(&stem, view, MEMBER_METHOD, method);
	file_stem_write_conversion(&stem, view, method);
	out->size = 0;
	name_write_legal(out, buffer_since(&stem, 0));
	buffer_text(out, suffixes[MEMBER_METHOD]);
}

static struct lazy_kind long_names_kind = { .create = create_directories,
	                                    .destroy = lazy_array_destroy };

/* For each method of the type, sorted: the hash of its `@` name << 32 | its row. */
static const uint64_t *long_names_of(const struct view *view, uint32_t type)
{
	BUFFER_LOCAL(name, LOCAL_NAME_SIZE);
	struct lazy_array *all = view_index(view, &long_names_kind);
	uint32_t count = member_count(view->metadata, MEMBER_METHOD, type);
	uint64_t *entries = lazy_array_peek(all, type);
	uint64_t failures = memory_failures();

	if (entries || !(entries = memory_new(uint64_t, count)))
		return entries;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t method = member_at(view->metadata, MEMBER_METHOD, type, i);
		write_long_name(&name, view, method);
		entries[i] = hash_bytes(buffer_since(&name, 0)) << 32 | method;
	}
	if (sort_numbers(entries, count, 32) && memory_failures() == failures)
		return lazy_array_store(all, type, entries);
	free(entries);
	return NULL;
}

/* A method without overloads is listed under its plain name, but answers to its `@` name too. */
static uint32_t find_by_parameters(const struct view *view, uint32_t type, struct span name)
{
	BUFFER_LOCAL(candidate, LOCAL_NAME_SIZE);
	const uint64_t *entries = long_names_of(view, type);
	uint32_t count = entries ? member_count(view->metadata, MEMBER_METHOD, type) : 0;
	uint64_t key = hash_bytes(name) << 32;

	for (size_t at = sort_lower_bound(entries, count, key);
	     at < count && entries[at] >> 32 == key >> 32; at++) {
		write_long_name(&candidate, view, (uint32_t)entries[at]);
		if (span_equal(buffer_since(&candidate, 0), name))
			return (uint32_t)entries[at];
	}
	return NONE;
}

uint32_t names_find_member(const struct view *view, enum member_kind kind, uint32_t owner,
                           struct span name)
{
	if (kind != MEMBER_TYPE && !span_ends_with(name, suffixes[kind]))
		return NONE;
	uint32_t position = name_list_find(directory_of(view, kind, owner), name);
	if (position != NONE)
		return member_at(view->metadata, kind, owner,
		                 position - first_position(view, kind, owner));
	bool may_have_parameters =
		span_find_byte(name, '@') != SIZE_MAX || span_find_byte(name, '~') != SIZE_MAX;
	return kind == MEMBER_METHOD && may_have_parameters ? find_by_parameters(view, owner, name)
	                                                    : NONE;
}

void names_write_path(struct buffer *out, const struct view *view, enum member_kind kind,
                      uint32_t row)
{
	if (kind == MEMBER_TYPE) {
		buffer_text(out, "images/");
		buffer_span(out, names_image(view, member_owner(view->metadata, kind, row)));
	} else {
		names_write_path(out, view, MEMBER_TYPE, member_owner(view->metadata, kind, row));
	}
	buffer_char(out, '/');
	buffer_span(out, names_member(view, kind, row));
}

static void *list_literal_hashes(const void *owner)
{
	const struct metadata *metadata = ((const struct view *)owner)->metadata;
	struct name_builder builder = { 0 };
	BUFFER_LOCAL(hash, 16);

	for (uint32_t literal = 0; literal < metadata_literal_count(metadata); literal++) {
		struct span value = SPAN_EMPTY;
		metadata_literal(metadata, literal, &value);
		hash.size = 0;
		buffer_hex_lower(&hash, hash_fnv1a(value), 8);
		name_builder_add(&builder, buffer_since(&hash, 0), "");
	}
	return name_builder_finish(&builder);
}

static struct lazy_kind literal_hashes_kind = { .create = list_literal_hashes, .destroy = free };

void names_write_literal(struct buffer *out, const struct view *view, uint32_t literal)
{
	if (view->stable) {
		buffer_span(out, name_list_at(view_index(view, &literal_hashes_kind), literal));
		return;
	}
	for (uint32_t limit = 100000; limit > 1 && literal < limit; limit /= 10)
		buffer_char(out, '0');
	buffer_uint(out, literal);
}

uint32_t names_find_literal(const struct view *view, struct span name)
{
	uint64_t literal;

	if (view->stable)
		return name_list_find(view_index(view, &literal_hashes_kind), name);
	bool is_padded_right =
		name.size == LITERAL_DIGITS || (name.size > LITERAL_DIGITS && name.data[0] != '0');
	if (!is_padded_right || !span_to_uint(name, 10, &literal) ||
	    literal >= metadata_literal_count(view->metadata))
		return NONE;
	return (uint32_t)literal;
}
