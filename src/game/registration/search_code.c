/*
 * Finds CodeRegistration, and with it the sub-version. In a real game only the right layout
 * validates. In one whose tables are mostly empty several can, and the best fit is taken.
 */
#include "game/registration/search.h"

#include "base/memory.h"
#include "game/members/generics.h"
#include "game/registration/structure.h"

enum {
	SAMPLE_ROWS = 256,
	VALUE_TYPE_BIT = 31,
};

struct fit {
	unsigned doubts; /* oddities that are legal but not seen in real games */
	unsigned arrays; /* that have rows */
};

/* What a candidate address points to: a count within the structure, its start, or an array of
 * modules without the structure. */
enum anchor {
	ANCHOR_COUNT,
	ANCHOR_START,
	ANCHOR_BARE_MODULES,
};

struct anchor_position {
	enum anchor anchor;
	uint64_t va;
};

struct code_search {
	struct game *game;
	struct module_search *modules; /* NULL before 24.2 */
	/* Before 24.2, the highest pointer index plus one, and the methods that have an index. */
	uint32_t pointer_counts[2];
	unsigned attempts;
	bool is_other_build;
	bool found;
	struct anchor_position best;
	struct fit best_fit;
	struct version_range best_versions;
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
	/* With a wrong layout, an address is read as the pointer count, which is then far larger
	 * than the table of instances. */
	return bad <= (samples + 6) / 8 && pointers <= 2 * (uint64_t)count + 1024;
}

/* Tables that have a function for each row of a section. False if one has another length. */
static bool counts_agree(const struct game *game, struct fit *fit)
{
	static const struct {
		enum array_name array;
		enum section section;
		unsigned first_version, last_version;
	} pairs[] = {
		{ ARRAY_ATTRIBUTE_GENERATORS, SECTION_ATTRIBUTE_LISTS, V(21), V(24.5) },
		{ ARRAY_UNRESOLVED_VIRTUAL_CALLS, SECTION_UNRESOLVED_CALLS, V(22), V_NEWEST },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		uint32_t functions = game_array(game, pairs[i].array)->count;
		uint32_t rows = metadata_count(game->metadata, pairs[i].section);
		if (functions == rows ||
		    !version_within(game->version, pairs[i].first_version, pairs[i].last_version))
			continue;
		if (functions && rows)
			return false;
		fit->doubts++;
	}
	return true;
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

static bool read_structure(const struct code_search *search, struct anchor_position place)
{
	struct game *game = search->game;
	enum array_name counted = search->modules ? ARRAY_MODULES : ARRAY_METHOD_POINTERS;
	struct registration *registration = &game->registration;
	uint32_t images = metadata_count(game->metadata, SECTION_IMAGES);

	if (place.anchor == ANCHOR_BARE_MODULES) {
		registration->code_va = 0;
		structure_clear(&code_registration_layout, registration->arrays);
		return array_init(game->binary, place.va, images, game->binary->pointer_size,
		                  &registration->arrays[ARRAY_MODULES]);
	}
	registration->code_va = place.va;
	if (place.anchor == ANCHOR_COUNT)
		registration->code_va -= structure_offset(&code_registration_layout, game->version,
		                                          game->binary, counted);
	if (!structure_read(&code_registration_layout, game->version, game->binary,
	                    registration->code_va, registration->arrays))
		return false;
	uint32_t count = registration->arrays[counted].count;
	if (search->modules)
		return count == images;
	/* Either count is accepted, because a damaged row can spoil the highest index. */
	return (count == search->pointer_counts[0] || count == search->pointer_counts[1]) &&
	       (count || registration->arrays[ARRAY_INVOKERS].count);
}

static bool try_layout(struct code_search *search, struct anchor_position place, struct fit *ret)
{
	struct game *game = search->game;
	bool is_bare = place.anchor == ANCHOR_BARE_MODULES;

	*ret = (struct fit){ 0 };
	if (!read_structure(search, place))
		return false;
	search->attempts++;
	if (!search_read_metadata_registration(game) || !(is_bare || instances_fit(game)) ||
	    !type_bits_agree(game) || (search->modules && !modules_read(search->modules, game)))
		return false;
	ret->doubts = search->modules ? modules_count_doubts(game) : 0;
	if (is_bare)
		return true;
	ret->doubts += !game_array(game, ARRAY_INVOKERS)->count;
	for (enum array_name name = 0; name <= ARRAY_MODULES; name++)
		ret->arrays += game_array(game, name)->count != 0;
	if (counts_agree(game, ret))
		return true;
	search->is_other_build |= !ret->doubts;
	return false;
}

/* Negative if `fit` is worse than the best so far, 0 if it is as good. */
static int compare_with_best(const struct code_search *search, struct fit fit)
{
	if (!search->found)
		return 1;
	if (fit.doubts != search->best_fit.doubts)
		return fit.doubts < search->best_fit.doubts ? 1 : -1;
	return (int)fit.arrays - (int)search->best_fit.arrays;
}

/* True when the search is over. */
static bool try_versions(struct code_search *search, struct anchor_position place)
{
	struct game *game = search->game;
	struct version_range versions = game->metadata->versions;
	struct fit fit;

	for (game->version = versions.first; game->version <= versions.last;
	     game->version = version_next(game->version)) {
		int order = try_layout(search, place, &fit) ? compare_with_best(search, fit) : -1;
		if (order > 0) {
			search->found = true;
			search->best = place;
			search->best_fit = fit;
			search->best_versions.first = game->version;
		}
		if (order >= 0 && search->best.va == place.va)
			search->best_versions.last = game->version;
	}
	game->version = versions.first;
	return (search->found && !search->best_fit.doubts) ||
	       search->attempts >= SEARCH_ATTEMPT_LIMIT;
}

static bool try_count(void *context, uint64_t va)
{
	struct code_search *search = context;
	const struct binary *binary = search->game->binary;
	uint64_t pointers = binary_word(binary, va + binary->pointer_size);

	if (search->modules && !modules_is_pointer(search->modules, pointers) &&
	    !modules_is_pointer(search->modules, pointers + binary->pointer_size))
		return false;
	return try_versions(search, (struct anchor_position){ ANCHOR_COUNT, va });
}

static void count_method_pointers(struct code_search *search)
{
	const struct metadata *metadata = search->game->metadata;

	for (uint32_t method = 0; method < metadata_count(metadata, SECTION_METHODS); method++) {
		uint32_t count = metadata_cell(metadata, COL_METHOD_POINTER, method) + 1;
		search->pointer_counts[0] = MAXIMUM(search->pointer_counts[0], count);
		search->pointer_counts[1] += count != 0;
	}
}

static void scan_for_method_pointers(struct code_search *search)
{
	const uint32_t *counts = search->pointer_counts;

	if (!structure_scan(search->game->binary, counts[0], try_count, search) &&
	    counts[1] != counts[0])
		structure_scan(search->game->binary, counts[1], try_count, search);
}

/* Whole-program optimisation can dissolve the structure and leave only the modules. */
static void scan_for_bare_modules(struct code_search *search, const struct segment *segment)
{
	unsigned word = search->game->binary->pointer_size;
	uint64_t wanted = metadata_count(search->game->metadata, SECTION_IMAGES);
	uint64_t run = 0;

	for (uint64_t at = -segment->va % word;
	     at < segment->bytes.size && !search->found && search->attempts < SEARCH_ATTEMPT_LIMIT;
	     at += word) {
		run = modules_is_pointer(search->modules, segment->va + at) ? run + 1 : 0;
		if (run == wanted)
			try_versions(search, (struct anchor_position){
						     ANCHOR_BARE_MODULES,
						     segment->va + at - (wanted - 1) * word });
	}
}

static void scan_for_modules(struct code_search *search)
{
	const struct binary *binary = search->game->binary;

	structure_scan(binary, metadata_count(search->game->metadata, SECTION_IMAGES), try_count,
	               search);
	for (size_t i = 0; i < binary->segment_count && !search->is_other_build; i++)
		if (!binary->segments[i].executable)
			scan_for_bare_modules(search, &binary->segments[i]);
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
	} else {
		count_method_pointers(&search);
	}
	if (va)
		try_versions(&search, (struct anchor_position){ ANCHOR_START, va });
	else if (search.modules)
		scan_for_modules(&search);
	else
		scan_for_method_pointers(&search);
	if (search.found) {
		game->versions = search.best_versions;
		game->version = game->versions.first;
		try_layout(&search, search.best, &search.best_fit);
	}
	modules_search_destroy(search.modules);
	return search.found;
}
