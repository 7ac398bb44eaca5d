#include "code/functions/initializers.h"

#include "code/functions/owners.h"
#include "code/machine/sites.h"
#include "code/runtime/knowledge.h"
#include "game/runtime/usage_slots.h"

enum {
	SAMPLE_METHOD_LIMIT = 4096,
	SAMPLE_BODY_LIMIT = 4096, /* bytes */
	DECIDING_VOTES = 16,
	TWIN_SAMPLE_LIMIT = 256, /* methods: some games have no twin */
	CANDIDATE_LIMIT = 32,
};

struct initializer {
	uint32_t called; /* the key of the function that code calls, or NONE */
	uint32_t key;    /* the same after stubs */
};

/* From version 27. Both take the address of a slot. */
struct initializers {
	struct initializer on_entry;
	struct initializer in_place; /* called on rare paths; it also returns the content */
};

struct ballot {
	struct candidate {
		struct initializer function;
		unsigned votes;
		uint32_t last_voter;
	} candidates[CANDIDATE_LIMIT];
	unsigned count;
};

/* A method votes once for each function. */
static void ballot_vote(struct ballot *ballot, struct initializer function, uint32_t voter)
{
	unsigned i = 0;

	while (i < ballot->count && ballot->candidates[i].function.called != function.called)
		i++;
	if (i == CANDIDATE_LIMIT)
		return;
	if (i == ballot->count)
		ballot->candidates[ballot->count++] = (struct candidate){ function, 0, NONE };
	ballot->candidates[i].votes += ballot->candidates[i].last_voter != voter;
	ballot->candidates[i].last_voter = voter;
}

static struct candidate ballot_winner(const struct ballot *ballot, uint32_t except)
{
	struct candidate best = { { NONE, NONE }, 0, NONE };

	for (unsigned i = 0; i < ballot->count; i++)
		if (ballot->candidates[i].votes > best.votes &&
		    ballot->candidates[i].function.called != except)
			best = ballot->candidates[i];
	return best;
}

static bool is_loaded(const struct sites *sites, uint64_t slot)
{
	for (size_t i = 0; slot && i < sites->found.count; i++)
		if (sites->found.items[i].kind == SITE_LOAD && sites->found.items[i].value == slot)
			return true;
	return false;
}

/* The initialiser on entry gets slots that the method loads; its twin, slots that it does not. */
static void initializers_poll(const struct game *game, const struct sites *sites, uint32_t method,
                              struct ballot *on_entry, struct ballot *in_place)
{
	for (size_t i = 0; i < sites->found.count; i++) {
		const struct site *call = &sites->found.items[i];
		struct reference reference;
		struct owners owners;

		if (call->argument_kind != ARGUMENT_NUMBER ||
		    !usage_slots_find(game, call->argument, &reference))
			continue;
		struct ballot *ballot = is_loaded(sites, call->argument) ? on_entry : in_place;
		struct function callee =
			owners_of_call(game, call->value, sites->pic_base, &owners);

		if (!owners.count)
			ballot_vote(ballot,
			            (struct initializer){ body_of_call(game, call->value).key,
			                                  callee.key },
			            method);
	}
}

static void *initializers_create(const void *owner)
{
	const struct game *game = owner;
	struct initializers *found = memory_new(struct initializers, 1);
	uint32_t methods =
		usage_slots_count(game) ? metadata_count(game->metadata, SECTION_METHODS) : 0;
	struct ballot on_entry = { 0 };
	struct ballot in_place = { 0 };
	struct candidate first = ballot_winner(&on_entry, NONE);
	struct candidate second = first;
	struct sites sites = { 0 };

	for (uint32_t i = 0; i < MINIMUM(methods, SAMPLE_METHOD_LIMIT); i++) {
		/* A prime stride spreads the sample, and visits every method of a small game. */
		uint32_t method = (uint32_t)(i * (uint64_t)2654435761U % methods);

		sites_find(&sites, game, function_of_method(game, method), SAMPLE_BODY_LIMIT,
		           ANALYSE_ALONE);
		initializers_poll(game, &sites, method, &on_entry, &in_place);
		first = ballot_winner(&on_entry, NONE);
		second = ballot_winner(&in_place, first.function.called);
		if (first.votes >= DECIDING_VOTES &&
		    (second.votes >= DECIDING_VOTES / 4 || i >= TWIN_SAMPLE_LIMIT))
			break;
	}
	sites_deinit(&sites);
	if (found)
		*found = (struct initializers){ first.function, second.function };
	return found;
}

static struct initializers initializers_find(const struct game *game)
{
	static struct lazy_kind kind = { .create = initializers_create, .destroy = free };
	const struct initializers *found = game_index(game, &kind);

	return found ? *found : (struct initializers){ { NONE, NONE }, { NONE, NONE } };
}

static bool is_known_to_fill(const struct game *game, uint32_t key)
{
	const struct runtime_knowledge *runtime = runtime_knowledge_of(game);
	uint32_t kind = runtime ? map_get(&runtime->helpers, key) : MAP_ABSENT;

	return kind != MAP_ABSENT && (uint8_t)kind == HELPER_FILL_SLOTS;
}

const char *initializers_name(const struct game *game, uint32_t called, uint32_t key)
{
	if (game->version < V(27))
		return is_known_to_fill(game, key) ? "il2cpp_codegen_initialize_method" : NULL;
	struct initializers known = initializers_find(game);

	if (key == NONE || (key != known.on_entry.key && key != known.in_place.key))
		return NULL;
	if (key != known.in_place.key || called == known.on_entry.called)
		return "il2cpp_codegen_initialize_runtime_metadata";
	return "il2cpp_codegen_initialize_runtime_metadata_inline";
}
