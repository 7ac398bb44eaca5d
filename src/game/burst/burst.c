#include "game/burst/burst.h"

#include "game/burst/method.h"

/* After a failed allocation the rest does nothing, and the result is dropped. */
struct burst_builder {
	struct burst *burst;
	struct map by_hash;
	bool out_of_memory;
	/* The library being read. */
	const char *library;
	uint64_t base;
	bool adds_entries;
};

static struct span keep(struct burst_builder *builder, struct span text)
{
	const char *copy = arena_copy(&builder->burst->arena, text);

	builder->out_of_memory |= !copy;
	return copy ? (struct span){ (const uint8_t *)copy, text.size } : span_of("");
}

static void note_problem(struct burst_builder *builder, const char *file, const char *text)
{
	struct burst_problem problem = { file, (const char *)keep(builder, span_of(text)).data };

	builder->out_of_memory |= !vector_push(&builder->burst->problems, problem);
}

static uint32_t add_entry(struct burst_builder *builder, struct span hash)
{
	struct burst *burst = builder->burst;
	uint32_t *slot = map_slot(&builder->by_hash, hash_bytes(hash));
	struct burst_entry entry = { .method = NONE };

	memcpy(entry.hash, hash.data, BURST_HASH_SIZE);
	if (!slot || (*slot == MAP_ABSENT && !vector_push(&burst->entries, entry))) {
		builder->out_of_memory = true;
		return NONE;
	}
	if (*slot == MAP_ABSENT)
		*slot = burst->entries.count - 1;
	return *slot;
}

static void append_target(struct burst *burst, const char name[BURST_TARGET_NAME_SIZE])
{
	uint8_t *order = burst->target_order;
	unsigned place = burst->target_count;

	for (; place && strcmp(burst->target_names[order[place - 1]], name) > 0; place--)
		order[place] = order[place - 1];
	order[place] = (uint8_t)burst->target_count;
	memcpy(burst->target_names[burst->target_count++], name, BURST_TARGET_NAME_SIZE);
}

/* The target's bit; 0 for what cannot be a target's name. */
static uint64_t add_target(struct burst *burst, struct span name)
{
	char lower[BURST_TARGET_NAME_SIZE] = { 0 };
	unsigned number = 0;

	if (!name.size || name.size >= sizeof(lower))
		return 0;
	for (size_t i = 0; i < name.size; i++) {
		uint8_t c = ascii_lower(name.data[i]);
		if (c != '_' && !ascii_is_digit(c) && (c < 'a' || c > 'z'))
			return 0;
		lower[i] = (char)c;
	}
	while (number < burst->target_count && strcmp(burst->target_names[number], lower) != 0)
		number++;
	if (number == BURST_TARGET_LIMIT)
		return 0;
	if (number == burst->target_count)
		append_target(burst, lower);
	return (uint64_t)1 << number;
}

/* The targets of the group that starts here. It reads ahead on a copy, because a group may list
 * targets after its methods. */
static uint64_t group_targets(struct burst *burst, struct burst_manifest manifest)
{
	struct burst_line line;
	uint64_t targets = 0;

	while (burst_manifest_next(&manifest, &line) && line.kind != BURST_LINE_GROUP)
		if (line.kind == BURST_LINE_TARGET)
			targets |= add_target(burst, line.text);
	return targets;
}

static void add_method(struct burst_builder *builder, const struct burst_line *line,
                       uint64_t targets)
{
	uint32_t number = add_entry(builder, line->hash);

	if (number == NONE)
		return;
	struct burst_entry *entry = &builder->burst->entries.items[number];
	entry->targets |= targets;
	if (!entry->signature.size)
		entry->signature = keep(builder, line->text);
}

static void read_manifest(struct burst_builder *builder, const struct input_file *file)
{
	BUFFER_LOCAL(storage, 1);
	BUFFER_LOCAL(problem, 64);
	struct burst_manifest manifest = burst_manifest_open(file->bytes, &storage);
	uint64_t targets = group_targets(builder->burst, manifest);
	struct burst_line line = { 0 };
	bool has_options = false;

	while (!builder->out_of_memory && burst_manifest_next(&manifest, &line)) {
		has_options = true;
		if (line.kind == BURST_LINE_GROUP)
			targets = group_targets(builder->burst, manifest);
		else if (line.kind == BURST_LINE_METHOD)
			add_method(builder, &line, targets);
		else if (line.kind == BURST_LINE_DAMAGED && !problem.size)
			buffer_printf(&problem, "the method in line %zu has no hash", line.number);
	}
	if (!has_options)
		buffer_text(&problem, "not a Burst manifest");
	if (problem.size)
		note_problem(builder, file->name, buffer_cstring(&problem));
	builder->out_of_memory |= storage.failed;
}

/* Matches "HASH" and "HASH_TARGET"; for the first, `ret_target` is empty. */
static bool split_symbol(struct span name, struct span *ret_hash, struct span *ret_target)
{
	struct span rest = span_from(name, BURST_HASH_SIZE);

	*ret_hash = span_first(name, BURST_HASH_SIZE);
	*ret_target = span_from(rest, 1);
	return burst_is_hash(*ret_hash) && (!rest.size || (rest.data[0] == '_' && rest.size > 1));
}

static void add_variant(struct burst_builder *builder, struct burst_entry *entry, unsigned target,
                        uint64_t rva)
{
	for (const struct burst_variant *known = entry->variants; known; known = known->next)
		if (known->target == target)
			return;
	struct burst_variant *variant = arena_alloc(&builder->burst->arena, sizeof(*variant));
	builder->out_of_memory |= !variant;
	if (variant) {
		*variant = (struct burst_variant){ target, rva, entry->variants };
		entry->variants = variant;
	}
}

static bool note_export(void *context, struct span name, uint64_t va)
{
	struct burst_builder *builder = context;
	struct span hash, target;

	if (!split_symbol(name, &hash, &target))
		return true;
	uint32_t number = builder->adds_entries ? add_entry(builder, hash)
	                                        : map_get(&builder->by_hash, hash_bytes(hash));
	if (number == NONE)
		return !builder->out_of_memory;
	struct burst_entry *entry = &builder->burst->entries.items[number];
	uint64_t bit = add_target(builder->burst, target);

	entry->targets |= bit;
	if (entry->library && entry->library != builder->library)
		return true;
	entry->library = builder->library;
	if (!target.size)
		entry->rva = va - builder->base;
	else if (bit)
		add_variant(builder, entry, __builtin_ctzll(bit), va - builder->base);
	return true;
}

/* A library that hides its variants still exports "burst.initialize.statics.HASH_TARGET". */
static bool note_initializer(void *context, struct span name, uint64_t va)
{
	struct burst_builder *builder = context;
	struct span hash, target;

	(void)va;
	if (!span_starts_with(name, "burst.initialize.") ||
	    !split_symbol(span_from(name, span_find_last_byte(name, '.') + 1), &hash, &target))
		return true;
	uint32_t number = map_get(&builder->by_hash, hash_bytes(hash));
	if (number != MAP_ABSENT)
		builder->burst->entries.items[number].targets |= add_target(builder->burst, target);
	return true;
}

static void read_symbols(struct burst_builder *builder, const char *name,
                         const struct binary *binary)
{
	builder->library = name;
	builder->base = binary->base;
	binary_each_symbol(binary, note_export, builder);
	binary_each_symbol(binary, note_initializer, builder);
}

static void read_library(struct burst_builder *builder, const struct input_file *file)
{
	uint64_t failures = memory_failures();
	struct binary *binary;
	struct error err;

	if (binary_open(file->bytes, NULL, &binary, &err)) {
		read_symbols(builder, file->name, binary);
		binary_close(binary);
	} else {
		note_problem(builder, file->name, err.text);
	}
	builder->out_of_memory |= memory_failures() != failures;
}

static void read_exports(struct burst_builder *builder, const struct game *game,
                         struct input_list libraries)
{
	builder->adds_entries = libraries.count != 0;
	for (size_t i = 0; i < libraries.count; i++)
		read_library(builder, &libraries.files[i]);
	/* On iOS the code is linked into the game itself. */
	if (!libraries.count && builder->burst->entries.count && game->binary)
		read_symbols(builder, game->binary_name, game->binary);
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct burst_entry *)a)->hash, ((const struct burst_entry *)b)->hash);
}

static const struct burst_entry *first_of_method(const struct burst *burst, uint32_t method)
{
	uint32_t number = burst ? map_get(&burst->first_of_method, method) : MAP_ABSENT;

	return number == MAP_ABSENT ? NULL : &burst->entries.items[number];
}

/* False when memory runs out. */
static bool join_methods(struct burst *burst, const struct game *game)
{
	struct burst_finder finder;
	bool has_memory = burst_finder_init(&finder, game);

	for (size_t i = burst->entries.count; has_memory && i-- > 0;) {
		struct burst_entry *entry = &burst->entries.items[i];
		if (entry->signature.size)
			entry->method = burst_finder_method(&finder, entry->signature);
		if (entry->method == NONE)
			continue;
		entry->next_of_method = first_of_method(burst, entry->method);
		uint32_t *first = map_slot(&burst->first_of_method, entry->method);
		has_memory = first != NULL;
		if (first)
			*first = i;
	}
	burst_finder_deinit(&finder);
	return has_memory;
}

struct burst *burst_create(const struct game *game, struct input_list manifests,
                           const struct input_list *libraries)
{
	struct burst *burst = memory_new(struct burst, 1);
	struct burst_builder builder = { .burst = burst };

	if (!burst)
		return NULL;
	for (size_t i = 0; i < manifests.count; i++)
		read_manifest(&builder, &manifests.files[i]);
	bool has_signatures = burst->entries.count != 0;
	if (libraries)
		read_exports(&builder, game, *libraries);
	map_deinit(&builder.by_hash);
	if (burst->entries.count)
		qsort(burst->entries.items, burst->entries.count, sizeof(struct burst_entry),
		      compare_entries);
	if (builder.out_of_memory || (has_signatures && !join_methods(burst, game))) {
		burst_destroy(burst);
		return NULL;
	}
	return burst;
}

void burst_destroy(struct burst *burst)
{
	vector_deinit(&burst->entries);
	vector_deinit(&burst->problems);
	map_deinit(&burst->first_of_method);
	arena_deinit(&burst->arena);
	free(burst);
}

static struct input_list files_of(const struct game *game,
                                  struct input_list (*list)(const struct inputs *))
{
	return game->inputs ? list(game->inputs) : (struct input_list){ 0 };
}

static void *create_whole(const void *game)
{
	struct input_list libraries = files_of(game, inputs_burst_libraries);

	return burst_create(game, files_of(game, inputs_burst_manifests), &libraries);
}

static void *create_without_addresses(const void *game)
{
	return burst_create(game, files_of(game, inputs_burst_manifests), NULL);
}

static void destroy_index(void *index)
{
	burst_destroy(index);
}

const struct burst *burst_of(const struct game *game)
{
	static struct lazy_kind kind = { .create = create_whole, .destroy = destroy_index };

	return game_index(game, &kind);
}

/* Asks the manifests first, because reading the library may mean unpacking it. */
const struct burst_entry *burst_of_method(const struct game *game, uint32_t method)
{
	static struct lazy_kind kind = { .create = create_without_addresses,
		                         .destroy = destroy_index };

	if (!first_of_method(game_index(game, &kind), method))
		return NULL;
	return first_of_method(burst_of(game), method);
}
