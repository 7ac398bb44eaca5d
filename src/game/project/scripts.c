#include "game/project/scripts.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/reader.h"
#include "game/members/static_data.h"
#include "game/types/definition.h"

/* An image's entries, sorted by key and then in stored order. Ambiguous ones are dropped. */
struct image_scripts {
	size_t count;
	struct script_entry entries[];
};

static uint32_t read_big_endian(struct reader *reader)
{
	return __builtin_bswap32(reader_u32(reader));
}

/* An array whose size is only inferred may end in padding. */
static bool is_at_end(const struct reader *reader)
{
	return reader_left(reader) < 8 && span_is_zero(span_from(reader->span, reader->pos));
}

/* A row of the first array: a count of types and a path. False if the bytes are no such row. */
static bool read_script(struct reader *reader, uint32_t *ret_types, struct span *ret_path)
{
	*ret_types = read_big_endian(reader);
	*ret_path = reader_bytes(reader, read_big_endian(reader));
	return !reader->failed && ret_path->size > 3 && ret_path->size <= LIMIT_NAME_SIZE &&
	       span_equal_ignoring_case(span_from(*ret_path, ret_path->size - 3), span_of(".cs"));
}

/* A row of the second: a flag and `Namespace.Outer|Name`, without generic arities. */
static bool read_type(struct reader *reader, bool *ret_is_partial, struct span *ret_name)
{
	uint8_t flag = reader_u8(reader);

	*ret_is_partial = flag;
	*ret_name = reader_bytes(reader, read_big_endian(reader));
	return !reader->failed && flag <= 1 && span_find_byte(*ret_name, '|') != SIZE_MAX;
}

/* These two count the types that an array describes, and give 0 for any other array. */
static uint64_t count_in_scripts(struct span bytes)
{
	struct reader reader = reader_at(bytes, 0);
	uint64_t total = 0;
	struct span path;

	for (uint32_t types; !is_at_end(&reader); total += types)
		if (!read_script(&reader, &types, &path))
			return 0;
	return total;
}

static uint64_t count_in_types(struct span bytes)
{
	struct reader reader = reader_at(bytes, 0);
	uint64_t total = 0;
	struct span name;

	for (bool is_partial; !is_at_end(&reader); total++)
		if (!read_type(&reader, &is_partial, &name))
			return 0;
	return total;
}

/* Adds each word of a dotted name to the key. */
static uint64_t add_words(uint64_t key, struct span name)
{
	while (name.size) {
		size_t size = MINIMUM(span_find_byte(name, '.'), name.size);
		struct span word = span_first(name, size);

		if (word.size)
			key = hash_combine(key,
			                   hash_bytes(span_first(word, span_find_byte(word, '`'))));
		name = span_from(name, size + 1);
	}
	return key;
}

static uint64_t key_of_type(const struct game *game, const struct nesting *nesting, unsigned depth)
{
	uint64_t key =
		add_words(0, metadata_text(game->metadata, COL_TYPE_NAMESPACE, nesting->chain[0]));

	for (unsigned i = 0; i < depth; i++)
		key = add_words(key, member_name(game->metadata, MEMBER_TYPE, nesting->chain[i]));
	return key;
}

struct script_arrays {
	struct span scripts;
	struct span types;
	uint64_t count; /* of types; 0 unless both were found and agree */
};

/* The arrays' fields are named by a hash of their bytes, so only their content tells them. */
static struct script_arrays find_arrays(const struct game *game, uint32_t image)
{
	const struct metadata *metadata = game->metadata;
	struct script_arrays arrays = { 0 };
	uint64_t in_scripts = 0, in_types = 0;
	uint32_t holder = NONE;
	struct span bytes;

	for (uint32_t i = member_count(metadata, MEMBER_TYPE, image); i-- && holder == NONE;) {
		uint32_t type = member_at(metadata, MEMBER_TYPE, image, i);

		if (span_is(member_name(metadata, MEMBER_TYPE, type),
		            "<PrivateImplementationDetails>"))
			holder = type;
	}
	for (uint32_t i = 0; i < member_count(metadata, MEMBER_FIELD, holder); i++) {
		static_data_of(game, member_at(metadata, MEMBER_FIELD, holder, i), &bytes);
		if (!in_scripts && (in_scripts = count_in_scripts(bytes)))
			arrays.scripts = bytes;
		else if (!in_types && (in_types = count_in_types(bytes)))
			arrays.types = bytes;
	}
	arrays.count = in_scripts == in_types ? in_types : 0;
	return arrays;
}

static int compare_entries(const void *a, const void *b)
{
	const struct script_entry *first = a, *second = b;

	if (first->key != second->key)
		return first->key < second->key ? -1 : 1;
	return (first->path.data > second->path.data) - (first->path.data < second->path.data);
}

static void read_entries(struct image_scripts *list, struct script_arrays arrays)
{
	struct reader scripts = reader_at(arrays.scripts, 0), types = reader_at(arrays.types, 0);
	struct span path = SPAN_EMPTY, name;

	for (uint32_t left = 0; list->count < arrays.count; left--) {
		struct script_entry *entry = &list->entries[list->count++];

		while (!left && read_script(&scripts, &left, &path))
			continue;
		read_type(&types, &entry->is_partial, &name);
		size_t bar = span_find_byte(name, '|');

		entry->key =
			add_words(add_words(0, span_first(name, bar)), span_from(name, bar + 1));
		entry->path = path;
	}
	qsort(list->entries, list->count, sizeof(list->entries[0]), compare_entries);
}

/* `Pool` and `Pool<T>` are listed alike. So several scripts under one name are believed only of a
 * partial type without a namesake. */
static void drop_ambiguous(struct image_scripts *list, const struct map *type_counts)
{
	struct script_entry *entries = list->entries;
	size_t kept = 0;

	for (size_t first = 0, end = 0; first < list->count; first = end) {
		uint64_t key = entries[first].key;
		uint32_t namesakes = map_get(type_counts, key);
		size_t start = kept;
		bool is_partial = true;

		for (; end < list->count && entries[end].key == key; end++) {
			is_partial &= entries[end].is_partial;
			if (kept == start || entries[kept - 1].path.data != entries[end].path.data)
				entries[kept++] = entries[end];
		}
		bool is_clear = kept - start == 1
		                        ? namesakes == MAP_ABSENT || namesakes <= end - first
		                        : is_partial && namesakes == 1;

		if (!is_clear)
			kept = start;
	}
	list->count = kept;
}

static struct image_scripts *collect_scripts(const struct game *game, uint32_t image)
{
	uint64_t failures = memory_failures();
	struct script_arrays arrays = find_arrays(game, image);
	struct image_scripts *list =
		memory_zeroed(1, sizeof(*list) + arrays.count * sizeof(list->entries[0]));
	struct map type_counts = { 0 };
	struct nesting nesting;

	if (list && arrays.count) {
		for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_TYPE, image); i++) {
			definition_nesting(game, member_at(game->metadata, MEMBER_TYPE, image, i),
			                   &nesting);
			uint32_t *count =
				map_slot(&type_counts, key_of_type(game, &nesting, nesting.depth));

			if (count)
				*count = *count == MAP_ABSENT ? 1 : *count + 1;
		}
		read_entries(list, arrays);
		drop_ambiguous(list, &type_counts);
		map_deinit(&type_counts);
	}
	if (memory_failures() == failures)
		return list;
	free(list);
	return NULL;
}

static void *create_lists(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_IMAGES));
}

static struct script_list scripts_of_image(const struct game *game, uint32_t image)
{
	static struct lazy_kind kind = { .create = create_lists, .destroy = lazy_array_destroy };
	struct lazy_array *all = game_index(game, &kind);
	struct image_scripts *list = lazy_array_peek(all, image);

	if (!list && all && image < all->count && (list = collect_scripts(game, image)))
		list = lazy_array_store(all, image, list);
	return list ? (struct script_list){ list->entries, list->count }
	            : (struct script_list){ 0 };
}

static struct script_list find_key(struct script_list all, uint64_t key)
{
	size_t first = 0, count = 0;

	for (size_t end = all.count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (all.entries[middle].key < key)
			first = middle + 1;
		else
			end = middle;
	}
	while (first + count < all.count && all.entries[first + count].key == key)
		count++;
	return (struct script_list){ all.entries + first, count };
}

struct script_list scripts_of_type(const struct game *game, uint32_t definition)
{
	struct script_list all =
		scripts_of_image(game, member_owner(game->metadata, MEMBER_TYPE, definition));
	struct nesting nesting;

	if (!all.count || !definition_nesting(game, definition, &nesting))
		return (struct script_list){ 0 };
	for (unsigned depth = nesting.depth; depth; depth--) {
		struct script_list found = find_key(all, key_of_type(game, &nesting, depth));

		/* It is not known which part of a partial owner holds a nested type. */
		if (found.count && (depth == nesting.depth || found.count == 1))
			return found;
		if (found.count)
			break;
	}
	return (struct script_list){ 0 };
}

struct span scripts_sample(const struct game *game, uint32_t image)
{
	struct script_arrays arrays = find_arrays(game, image);
	struct reader reader = reader_at(arrays.scripts, 0);
	struct span path;
	uint32_t types;

	return arrays.count && read_script(&reader, &types, &path) ? path : SPAN_EMPTY;
}
