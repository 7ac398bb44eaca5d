/* Finds CodeRegistration, and with it the sub-version: only the right layout validates. */
#include "game/search.h"

#include "base/memory.h"
#include "game/generics.h"
#include "game/structure.h"

enum {
	SAMPLE_ROWS = 256,
	VALUE_TYPE_BIT = 31,
};

struct code_search {
	struct game *game;
	struct module_search *modules; /* NULL before 24.2 */
	unsigned attempts;
	bool found;
};

static bool instances_fit(const struct game *game)
{
	uint32_t count = instance_count(game);
	uint32_t samples = MINIMUM(count, SAMPLE_ROWS);
	uint32_t pointers = game_array(game, ARRAY_GENERIC_POINTERS)->count;
	uint32_t invokers = game_array(game, ARRAY_INVOKERS)->count;
	uint32_t bad = 0;

	for (uint32_t i = 0; i < samples; i++) {
		struct instance instance =
			instance_at(game, (uint32_t)((uint64_t)i * count / samples));
		bad += instance.spec >= spec_count(game) ||
		       (instance.pointer != NONE && instance.pointer >= pointers) ||
		       (instance.invoker != NONE && instance.invoker >= invokers);
	}
	/* An address read as the count would be far larger than the table that uses the pointers.
	 */
	return bad <= (samples + 6) / 8 && pointers <= 2 * (uint64_t)count + 1024;
}

static bool counts_agree(const struct game *game)
{
	const struct metadata *metadata = game->metadata;

	if (version_within(game->version, V(21), V(24.5)) &&
	    game_array(game, ARRAY_ATTRIBUTE_GENERATORS)->count !=
	            metadata_count(metadata, SECTION_ATTRIBUTE_LISTS))
		return false;
	return game_array(game, ARRAY_INVOKERS)->count &&
	       game_array(game, ARRAY_UNRESOLVED_VIRTUAL_CALLS)->count ==
	               metadata_count(metadata, SECTION_UNRESOLVED_CALLS);
}

/* 27.1 and 27.2 have the same registrations, but 27.2 marks value types in Il2CppType. */
static bool type_bits_agree(const struct game *game)
{
	const struct metadata *metadata = game->metadata;
	int64_t balance = 0;

	if (!version_within(game->version, V(27.1), V(27.2)) ||
	    metadata->versions.first == metadata->versions.last)
		return true;
	for (uint32_t row = 0;
	     row < metadata_count(metadata, SECTION_TYPES) && balance * balance < 64; row++) {
		if (!(metadata_cell(metadata, COL_TYPE_BITS, row) & TYPE_BIT_VALUE_TYPE))
			continue;
		uint64_t va = array_at(game_array(game, ARRAY_TYPES),
		                       metadata_cell(metadata, COL_TYPE_BYVAL, row));
		balance += binary_uint(game->binary, va + game->binary->pointer_size, 4) >>
		                           VALUE_TYPE_BIT
		                   ? 1
		                   : -1;
	}
	return (balance > 0) == (game->version == V(27.2));
}

static bool try_layout(struct code_search *search, uint64_t va)
{
	struct game *game = search->game;
	const struct array *modules = game_array(game, ARRAY_MODULES);

	game->registration.code_va = va;
	if (!structure_read(&code_registration_layout, game->version, game->binary, va,
	                    game->registration.arrays) ||
	    !counts_agree(game))
		return false;
	search->attempts++;
	if (!search_read_metadata_registration(game) || !instances_fit(game) ||
	    !type_bits_agree(game))
		return false;
	return !search->modules ||
	       (modules->count == metadata_count(game->metadata, SECTION_IMAGES) &&
	        modules_read(search->modules, game, modules->va));
}

/* Tries each sub-version with the array `anchor` at `va`. True when the search is over. */
static bool try_versions(struct code_search *search, uint64_t va, enum array_name anchor)
{
	struct game *game = search->game;
	struct version_range versions = game->metadata->versions;

	for (game->version = versions.first; game->version <= versions.last;
	     game->version = version_next(game->version)) {
		uint64_t offset = anchor == ARRAY_NAME_COUNT
		                          ? 0
		                          : structure_offset(&code_registration_layout,
		                                             game->version, game->binary, anchor);
		search->found = try_layout(search, va - offset);
		if (search->found)
			return true;
	}
	game->version = versions.first;
	return search->attempts >= SEARCH_ATTEMPT_LIMIT;
}

static bool try_module_count(void *context, uint64_t va)
{
	struct code_search *search = context;
	const struct binary *binary = search->game->binary;
	uint64_t pointers = binary_word(binary, va + binary->pointer_size);

	return pointers &&
	       (modules_is_pointer(search->modules, pointers) ||
	        modules_is_pointer(search->modules, pointers + binary->pointer_size)) &&
	       try_versions(search, va, ARRAY_MODULES);
}

static bool try_pointer_count(void *context, uint64_t va)
{
	return try_versions(context, va, ARRAY_METHOD_POINTERS);
}

/* The count is the highest pointer index plus one; if that row is damaged, the rows that have one.
 */
static void scan_for_method_pointers(struct code_search *search)
{
	const struct metadata *metadata = search->game->metadata;
	uint32_t highest = 0;
	uint32_t compiled = 0;

	for (uint32_t method = 0; method < metadata_count(metadata, SECTION_METHODS); method++) {
		uint32_t count = metadata_cell(metadata, COL_METHOD_POINTER, method) + 1;
		highest = MAXIMUM(highest, count);
		compiled += count != 0;
	}
	if (!structure_scan(search->game->binary, highest, try_pointer_count, search) &&
	    compiled != highest)
		structure_scan(search->game->binary, compiled, try_pointer_count, search);
}

/* Whole-program optimisation can dissolve the structure and leave only the modules. */
static bool try_bare_modules(struct code_search *search, uint64_t va)
{
	struct game *game = search->game;
	struct version_range versions = game->metadata->versions;

	game->registration.code_va = 0;
	for (size_t i = 0; i < code_registration_layout.count; i++)
		game->registration.arrays[code_registration_layout.members[i].array] =
			(struct array){ 0 };
	for (game->version = versions.last; game->version >= versions.first; game->version--) {
		if (version_next(game->version - 1) == game->version && type_bits_agree(game) &&
		    search_read_metadata_registration(game) &&
		    modules_read(search->modules, game, va))
			return array_init(game->binary, va,
			                  metadata_count(game->metadata, SECTION_IMAGES),
			                  game->binary->pointer_size,
			                  &game->registration.arrays[ARRAY_MODULES]);
	}
	game->version = versions.first;
	return false;
}

static bool scan_for_bare_modules(struct code_search *search, const struct segment *segment)
{
	unsigned word = search->game->binary->pointer_size;
	uint64_t wanted = metadata_count(search->game->metadata, SECTION_IMAGES);
	uint64_t run = 0;

	for (uint64_t at = -segment->va % word; at < segment->bytes.size; at += word) {
		run = modules_is_pointer(search->modules, segment->va + at) ? run + 1 : 0;
		if (run == wanted && search->attempts++ < SEARCH_ATTEMPT_LIMIT &&
		    try_bare_modules(search, segment->va + at - (wanted - 1) * word))
			return true;
	}
	return false;
}

static void scan_for_modules(struct code_search *search)
{
	const struct binary *binary = search->game->binary;

	structure_scan(binary, metadata_count(search->game->metadata, SECTION_IMAGES),
	               try_module_count, search);
	for (size_t i = 0; i < binary->segment_count && !search->found; i++)
		if (!binary->segments[i].executable)
			search->found = scan_for_bare_modules(search, &binary->segments[i]);
}

bool search_code_registration(struct game *game, uint64_t va)
{
	struct code_search search = { .game = game };
	struct registration *registration = &game->registration;

	if (game->metadata->version >= V(24.2)) {
		if (!registration->modules)
			registration->modules = memory_new(
				struct module, metadata_count(game->metadata, SECTION_IMAGES));
		search.modules = registration->modules ? modules_search_create(game) : NULL;
		if (!search.modules)
			return false;
	}
	if (va)
		try_versions(&search, va, ARRAY_NAME_COUNT);
	else if (search.modules)
		scan_for_modules(&search);
	else
		scan_for_method_pointers(&search);
	modules_search_destroy(search.modules);
	return search.found;
}
