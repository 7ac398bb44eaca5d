/* Matches code-gen modules with images by name, since their orders differ. */
#include "game/registration/search.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/memory.h"
#include "game/registration/structure.h"

enum {
	METHOD_TOKEN_BASE = 0x06000000,
	SAMPLE_ROWS = 32,
};

struct image_methods {
	uint32_t count;
	uint32_t highest_row; /* of their tokens; 0 until it is needed */
};

struct module_search {
	const struct binary *binary;
	struct map images; /* by the hash of the name */
	struct image_methods *methods;
	size_t longest_name;
};

struct module_search *modules_search_create(const struct game *game)
{
	const struct metadata *metadata = game->metadata;
	uint32_t count = metadata_count(metadata, SECTION_IMAGES);
	struct module_search *search = memory_new(struct module_search, 1);

	if (!search || !(search->methods = memory_new(struct image_methods, count)) ||
	    !map_reserve(&search->images, (size_t)count + 1)) {
		modules_search_destroy(search);
		return NULL;
	}
	search->binary = game->binary;
	for (uint32_t image = 0; image < count; image++) {
		struct span name = metadata_text(metadata, COL_IMAGE_NAME, image);
		*map_slot(&search->images, hash_bytes(name)) = image;
		search->longest_name = MAXIMUM(search->longest_name, name.size);
		for (uint32_t i = 0; i < member_count(metadata, MEMBER_TYPE, image); i++)
			search->methods[image].count +=
				member_count(metadata, MEMBER_METHOD,
			                     member_at(metadata, MEMBER_TYPE, image, i));
	}
	return search;
}

void modules_search_destroy(struct module_search *search)
{
	if (!search)
		return;
	map_deinit(&search->images);
	free(search->methods);
	free(search);
}

static uint32_t image_of_module(const struct module_search *search, uint64_t module_va)
{
	uint64_t name_va = module_va ? binary_word(search->binary, module_va) : 0;
	struct span name;

	if (!name_va || !binary_cstring(search->binary, name_va, search->longest_name + 1, &name) ||
	    !name.size)
		return NONE;
	return map_get(&search->images, hash_bytes(name));
}

bool modules_is_pointer(const struct module_search *search, uint64_t va)
{
	return va && image_of_module(search, binary_word(search->binary, va)) != NONE;
}

static uint32_t count_eager_types(const struct game *game, uint32_t image, uint64_t va)
{
	uint32_t limit = member_count(game->metadata, MEMBER_TYPE, image);
	uint32_t count = 0;

	while (va && count < limit && binary_uint(game->binary, va + 4 * (uint64_t)count, 4))
		count++;
	return count;
}

/* Each row starts with the token of one of the module's methods, and they are sorted. */
static bool holds_method_tokens(const struct array *rows, uint32_t method_count)
{
	uint64_t previous = METHOD_TOKEN_BASE + 1;

	for (uint32_t row = 0; row < MINIMUM(rows->count, SAMPLE_ROWS); row++) {
		uint64_t token = array_uint(rows, row, 0, 4);
		if (token < previous || token > METHOD_TOKEN_BASE + (uint64_t)method_count)
			return false;
		previous = token;
	}
	return true;
}

/* Unity 2019.3 lengthened these rows while the version was still 24.2. */
static void measure_callback_rows(const struct game *game, struct array *arrays)
{
	struct array *rows = &arrays[MODULE_CALLBACK_INDICES];

	if (game->version == V(24.2) &&
	    !holds_method_tokens(rows, arrays[MODULE_METHOD_POINTERS].count))
		array_init(game->binary, rows->va, rows->count,
		           rows->stride + 2 * game->binary->pointer_size, rows);
}

static bool read_module(const struct game *game, uint32_t image, struct module *module)
{
	struct array *arrays = module->arrays;

	if (!structure_read(&module_layout, game->version, game->binary, module->va, arrays))
		return false;
	structure_recount(game->binary, &arrays[MODULE_INVOKER_INDICES],
	                  arrays[MODULE_METHOD_POINTERS].count);
	structure_recount(game->binary, &arrays[MODULE_ATTRIBUTE_GENERATORS],
	                  metadata_cell(game->metadata, COL_IMAGE_ATTRIBUTE_COUNT, image));
	structure_recount(game->binary, &arrays[MODULE_EAGER_TYPES],
	                  count_eager_types(game, image, arrays[MODULE_EAGER_TYPES].va));
	measure_callback_rows(game, arrays);
	return true;
}

/* The highest token row among an image's methods, which is how many pointers its module has. It
 * exceeds the number of methods only if tokens have gaps, which is legal but unusual. */
static uint32_t highest_token_row(const struct metadata *metadata, uint32_t image)
{
	uint32_t highest = 0;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_TYPE, image); i++) {
		uint32_t type = member_at(metadata, MEMBER_TYPE, image, i);
		for (uint32_t j = 0; j < member_count(metadata, MEMBER_METHOD, type); j++) {
			uint32_t method = member_at(metadata, MEMBER_METHOD, type, j);
			uint32_t row = token_row(member_token(metadata, MEMBER_METHOD, method));
			highest = MAXIMUM(highest, row);
		}
	}
	return highest;
}

static bool fits_image(struct module_search *search, const struct game *game, uint32_t image)
{
	uint32_t pointers = game_module_array(game, image, MODULE_METHOD_POINTERS)->count;
	struct image_methods *methods = &search->methods[image];

	if (!pointers || pointers == methods->count)
		return true;
	if (!methods->highest_row && methods->count)
		methods->highest_row = highest_token_row(game->metadata, image);
	return pointers == methods->highest_row;
}

bool modules_read(struct module_search *search, struct game *game)
{
	struct module *modules = game->registration.modules;
	uint32_t count = metadata_count(game->metadata, SECTION_IMAGES);
	uint64_t all_pointers = 0;
	bool counts_agree = true;
	unsigned unmatched = 0;

	memset(modules, 0, count * sizeof(*modules));
	for (uint32_t i = 0; i < count; i++) {
		uint64_t va = array_at(game_array(game, ARRAY_MODULES), i);
		uint32_t image = image_of_module(search, va);
		if (image == NONE || modules[image].va) {
			/* One unmatched module is tolerated, so that a damaged name costs only that
			 * image its addresses. */
			if (unmatched++ || count < 3)
				return false;
			all_pointers +=
				binary_uint(game->binary, va + game->binary->pointer_size, 4);
			counts_agree = false;
			continue;
		}
		modules[image].va = va;
		if (!read_module(game, image, &modules[image]))
			return false;
		all_pointers += modules[image].arrays[MODULE_METHOD_POINTERS].count;
		counts_agree &= fits_image(search, game, image);
	}
	/* A damaged type row can spoil its image's count, so a matching total is accepted too. */
	return counts_agree || all_pointers == metadata_count(game->metadata, SECTION_METHODS);
}

/* Whether the invoker indices look right. With the wrong version's layout, their pointer would be a
 * count or lead to the thunks. */
static bool has_invoker_indices(const struct game *game, const struct array *arrays)
{
	const struct array *indices = &arrays[MODULE_INVOKER_INDICES];
	uint32_t invokers = game_array(game, ARRAY_INVOKERS)->count;
	bool knows_invokers = game->registration.code_va != 0;

	if (!indices->count)
		return game->version >= V(108) || !arrays[MODULE_METHOD_POINTERS].count ||
		       (knows_invokers && !invokers);
	for (uint32_t row = 0; row < MINIMUM(indices->count, SAMPLE_ROWS); row++) {
		uint64_t index = array_at(indices, row);
		if (index != NONE && index >= (knows_invokers ? invokers : METHOD_TOKEN_BASE))
			return false;
	}
	return true;
}

unsigned modules_count_doubts(const struct game *game)
{
	unsigned doubts = 0;

	for (uint32_t image = 0; image < metadata_count(game->metadata, SECTION_IMAGES); image++) {
		const struct array *arrays = game->registration.modules[image].arrays;
		uint32_t methods = arrays[MODULE_METHOD_POINTERS].count;
		doubts += !has_invoker_indices(game, arrays) +
		          !holds_method_tokens(&arrays[MODULE_THUNKS], methods) +
		          !holds_method_tokens(&arrays[MODULE_CALLBACK_INDICES], methods);
	}
	return doubts;
}
