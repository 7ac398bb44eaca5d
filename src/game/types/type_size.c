#include "game/types/type_size.h"

#include "game/types/definition.h"
#include "game/types/type_cache.h"
#include "metadata/blob.h"

enum {
	/* Fields looked at for one generic struct: its arguments can double at each level. */
	STEP_LIMIT = 1 << 14,
	LARGEST_SIZE = INT32_MAX,
	DECLARED_PACKING_SHIFT = 12,
};

uint32_t placer_add(struct placer *placer, struct type_size field)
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

void placer_add_stored(struct placer *placer, uint32_t offset, struct type_size field)
{
	struct placer alone = { .packing = placer->packing };

	placer_add(&alone, field);
	placer->lost |= alone.lost || offset == NONE;
	placer->end = MAXIMUM(placer->end, (uint64_t)offset + field.size);
	placer->alignment = MAXIMUM(placer->alignment, alone.alignment);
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
	struct type_size extent;
	/* How deep structs nest within it. It is cached too, so that the depth limit gives the same
	 * result with or without the cache. */
	unsigned height;
	bool is_cut; /* measuring stopped at the depth limit, so `height` is a lower bound */
};

static struct measure too_deep(unsigned depth)
{
	return (struct measure){ .height = LIMIT_TYPE_DEPTH + 1 - depth, .is_cut = true };
}

static uint64_t pack(struct measure measure)
{
	return (uint64_t)measure.extent.size << 32 | measure.extent.alignment << 16 |
	       measure.height << 1 | measure.is_cut;
}

static struct measure unpack(uint64_t packed)
{
	return (struct measure){ { packed >> 32, packed >> 16 & 0xffff },
		                 (packed & 0xffff) >> 1,
		                 packed & 1 };
}

static struct measure measure_type(const struct game *game, struct type type,
                                   const struct type_context *context, unsigned depth,
                                   unsigned *steps);

uint32_t placer_struct_size(const struct game *game, uint32_t definition, struct placer fields)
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
			return too_deep(depth);
		height = MAXIMUM(height, inner.height + 1);
		placer_add(&placer, inner.extent);
		/* A plain struct has a stored size, so only its alignment is computed. Its fields
		 * may overlap, and must not add up. */
		placer.end = is_instance ? placer.end : 0;
	}
	struct type_sizes stored = { 0 };
	if (!is_instance)
		definition_sizes(game, definition, &stored);
	return (struct measure){
		{ is_instance ? placer_struct_size(game, definition, placer) : stored.instance,
		  placer.lost ? 0 : placer.alignment },
		height,
		false,
	};
}

static struct measure measure_struct(const struct game *game, struct type type,
                                     const struct type_context *context, unsigned depth,
                                     unsigned *steps)
{
	if (depth > LIMIT_TYPE_DEPTH)
		return too_deep(depth);
	if ((context || type.is_made) && type.code == TYPE_GENERIC)
		return measure_fields(game, type, context, depth, steps);
	uint64_t key = type_cache_key(TYPE_CACHE_SIZE, type, NULL);
	unsigned own_steps = STEP_LIMIT;
	uint64_t known;
	/* A cached "too deep" may have been caused by the structs around it, so it is reused only
	 * if it holds at this depth too. */
	if (type_cache_find(game, key, &known) &&
	    (!unpack(known).is_cut || depth + unpack(known).height > LIMIT_TYPE_DEPTH))
		return unpack(known);
	struct measure measure = measure_fields(game, type, NULL, depth, &own_steps);
	type_cache_keep(game, key, pack(measure));
	return measure;
}

/* The old 32-bit System V and Apple ABIs align 64-bit numbers to 4. */
static uint32_t wide_alignment(const struct binary *binary)
{
	bool is_narrow = (binary->cpu == CPU_X86 && binary->format != BINARY_PE) ||
	                 (binary->cpu == CPU_ARM && binary->format == BINARY_MACHO);

	return is_narrow ? 4 : 8;
}

struct type_size extent_of_primitive(const struct game *game, enum type_code code)
{
	uint32_t size = blob_primitive_size(code);

	return (struct type_size){ size, size == 8 ? wide_alignment(game->binary) : size };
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
		return (struct measure){ .extent = { word, word } };
	enum type_code code = definition_underlying(game, type_definition(game, type)).code;
	code = code == TYPE_UNKNOWN ? type.code : code;
	if (code > TYPE_DOUBLE)
		return measure_struct(game, type, context, depth, steps);
	return (struct measure){ .extent = extent_of_primitive(game, code) };
}

struct type_size type_size_of(const struct game *game, struct type type,
                              const struct type_context *context)
{
	unsigned steps = TYPE_CACHE_CHEAP_PARTS;
	uint64_t known;

	if (!game->binary)
		return (struct type_size){ 0 };
	struct measure measure = measure_type(game, type, context, 0, &steps);
	if (steps)
		return measure.extent;
	uint64_t key = type_cache_key(TYPE_CACHE_SIZE, type, context);
	if (type_cache_find(game, key, &known))
		return unpack(known).extent;
	steps = STEP_LIMIT;
	measure = measure_type(game, type, context, 0, &steps);
	type_cache_keep(game, key, pack(measure));
	return measure.extent;
}
