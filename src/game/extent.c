#include "game/extent.h"

#include "base/hash.h"
#include "base/vector.h"
#include "game/definition.h"
#include "metadata/blob.h"

enum {
	/* Fields looked at for one generic struct: its arguments can double at each level. */
	STEP_LIMIT = 1 << 14,
	LARGEST_SIZE = INT32_MAX,
	DECLARED_PACKING_SHIFT = 12,
};

uint32_t placer_add(struct placer *placer, struct extent field)
{
	uint32_t alignment =
		placer->packing ? MINIMUM(field.alignment, placer->packing) : field.alignment;

	placer->lost |= !alignment || !field.size || placer->end > LARGEST_SIZE;
	if (placer->lost)
		return NONE;
	uint64_t offset = (placer->end + alignment - 1) / alignment * alignment;
	placer->end = offset + field.size;
	placer->alignment = MAXIMUM(placer->alignment, alignment);
	return (uint32_t)offset;
}

uint32_t placer_size(const struct placer *placer)
{
	uint64_t alignment = MAXIMUM(placer->alignment, 1);
	uint64_t size = (placer->end + alignment - 1) / alignment * alignment;

	return placer->lost || size > LARGEST_SIZE ? 0 : (uint32_t)size;
}

uint32_t definition_packing(const struct game *game, uint32_t definition)
{
	uint32_t bits = metadata_cell(game->metadata, COL_TYPE_BITS, definition);
	unsigned shift = game->version < V(18) ? 5 : 6;

	/* Up to Unity 2021 every explicit layout has a packing of 1 there, declared or not. */
	if (metadata_cell(game->metadata, COL_TYPE_FLAGS, definition) & TYPE_FLAG_EXPLICIT)
		shift = DECLARED_PACKING_SHIFT;
	uint32_t code = bits >> shift & 0xf;
	return code ? 1U << (code - 1) : 0;
}

static uint32_t number_for(const struct game *game, enum section section, enum column key,
                           enum column number, uint32_t definition)
{
	const struct metadata *metadata = game->metadata;

	return metadata_cell(
		metadata, number,
		metadata_search(metadata, key, metadata_rows(metadata, section), definition));
}

uint32_t definition_inline_length(const struct game *game, uint32_t definition)
{
	return number_for(game, SECTION_INLINE_ARRAYS, COL_INLINE_ARRAY_DEFINITION,
	                  COL_INLINE_ARRAY_LENGTH, definition);
}

uint32_t definition_declared_size(const struct game *game, uint32_t definition)
{
	return number_for(game, SECTION_EXPLICIT_SIZES, COL_EXPLICIT_SIZE_DEFINITION,
	                  COL_EXPLICIT_SIZE_SIZE, definition);
}

struct measure {
	struct extent extent;
	/* Of the structs within it. Keeping it makes the limit independent of what is cached. */
	unsigned height;
};

static const struct measure too_deep = { .height = LIMIT_TYPE_DEPTH + 1 };

/* Structs that need no context, by definition or by the address of their instance. */
struct measure_cache {
	struct map positions;
	VECTOR(struct measure) measures;
	pthread_mutex_t lock;
};

static void *create_cache(const void *owner)
{
	struct measure_cache *cache = memory_new(struct measure_cache, 1);

	(void)owner;
	if (cache)
		pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

static void destroy_cache(void *index)
{
	struct measure_cache *cache = index;

	map_deinit(&cache->positions);
	vector_deinit(&cache->measures);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

static struct lazy_kind cache_kind = { .create = create_cache, .destroy = destroy_cache };

static bool cache_find(struct measure_cache *cache, uint64_t key, struct measure *ret)
{
	pthread_mutex_lock(&cache->lock);
	uint32_t position = map_get(&cache->positions, key);
	if (position != MAP_ABSENT)
		*ret = cache->measures.items[position];
	pthread_mutex_unlock(&cache->lock);
	return position != MAP_ABSENT;
}

static void cache_keep(struct measure_cache *cache, uint64_t key, struct measure measure)
{
	pthread_mutex_lock(&cache->lock);
	uint32_t *position = map_slot(&cache->positions, key);
	if (position && *position == MAP_ABSENT && vector_push(&cache->measures, measure))
		*position = (uint32_t)cache->measures.count - 1;
	pthread_mutex_unlock(&cache->lock);
}

static struct measure measure_type(const struct game *game, struct type type,
                                   const struct type_context *context, unsigned depth,
                                   unsigned *steps);

static uint32_t size_of_instance(const struct game *game, uint32_t definition, struct placer fields)
{
	fields.end *= MAXIMUM(definition_inline_length(game, definition), 1);
	fields.end = MAXIMUM(fields.end, 1);
	uint32_t size = placer_size(&fields);
	return size ? MAXIMUM(size, definition_declared_size(game, definition)) : 0;
}

static struct measure measure_fields(const struct game *game, struct type type,
                                     const struct type_context *outer, unsigned depth,
                                     unsigned *steps)
{
	const struct type_context context = { type_arguments(game, type), .outer = outer };
	uint32_t definition = type_definition(game, type);
	bool is_instance = type.code == TYPE_GENERIC;
	struct placer placer = { .alignment = 1, .packing = definition_packing(game, definition) };
	unsigned height = 0;

	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_FIELD, definition); i++) {
		if (is_instance && (!*steps || !--*steps))
			return (struct measure){ 0 };
		struct type field =
			type_in_cell(game, COL_FIELD_TYPE,
		                     member_at(game->metadata, MEMBER_FIELD, definition, i));
		if (field.flags & FIELD_STATIC)
			continue;
		struct measure inner =
			measure_type(game, field, is_instance ? &context : NULL, depth + 1, steps);
		if (depth + 1 + inner.height > LIMIT_TYPE_DEPTH)
			return too_deep;
		height = MAXIMUM(height, inner.height + 1);
		placer_add(&placer, inner.extent);
		/* Only the alignment is wanted, and fields of an explicit layout overlap. */
		placer.end = is_instance ? placer.end : 0;
	}
	struct type_sizes stored = { 0 };
	if (!is_instance)
		definition_sizes(game, definition, &stored);
	return (struct measure){
		{ is_instance ? size_of_instance(game, definition, placer) : stored.instance,
		  placer.lost ? 0 : placer.alignment },
		height,
	};
}

static struct measure measure_struct(const struct game *game, struct type type,
                                     const struct type_context *context, unsigned depth,
                                     unsigned *steps)
{
	if (depth > LIMIT_TYPE_DEPTH)
		return too_deep;
	if ((context || type.is_made) && type.code == TYPE_GENERIC)
		return measure_fields(game, type, context, depth, steps);
	struct measure_cache *cache = game_index(game, &cache_kind);
	uint64_t key = type.data << 1 | (type.code == TYPE_GENERIC);
	unsigned own_steps = STEP_LIMIT;
	struct measure measure = { 0 };
	if (!cache || cache_find(cache, key, &measure))
		return measure;
	measure = measure_fields(game, type, NULL, depth, &own_steps);
	/* Further in, too deep may be the fault of the structs around it. */
	if (!depth || measure.height <= LIMIT_TYPE_DEPTH)
		cache_keep(cache, key, measure);
	return measure;
}

/* The old 32-bit System V and Apple ABIs align 64-bit numbers to 4. */
static uint32_t wide_alignment(const struct binary *binary)
{
	bool is_narrow = (binary->cpu == CPU_X86 && binary->format != BINARY_PE) ||
	                 (binary->cpu == CPU_ARM && binary->format == BINARY_MACHO);

	return is_narrow ? 4 : 8;
}

static struct measure measure_type(const struct game *game, struct type type,
                                   const struct type_context *context, unsigned depth,
                                   unsigned *steps)
{
	uint32_t word = game->binary->pointer_size;

	type = type_substitute(game, type, &context);
	if (!type.byref && (type.code == TYPE_UNKNOWN || type_is_parameter(type)))
		return (struct measure){ 0 };
	if (!type_is_value(game, type) || type.code == TYPE_INTPTR || type.code == TYPE_UINTPTR)
		return (struct measure){ { word, word }, 0 };
	enum type_code code = definition_underlying(game, type_definition(game, type)).code;
	code = code == TYPE_UNKNOWN ? type.code : code;
	if (code > TYPE_DOUBLE)
		return measure_struct(game, type, context, depth, steps);
	uint32_t size = blob_primitive_size(code);
	return (struct measure){ { size, size == 8 ? wide_alignment(game->binary) : size }, 0 };
}

struct extent extent_of(const struct game *game, struct type type,
                        const struct type_context *context)
{
	unsigned steps = STEP_LIMIT;

	return game->binary ? measure_type(game, type, context, 0, &steps).extent
	                    : (struct extent){ 0 };
}
