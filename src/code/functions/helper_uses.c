/*
 * Some calls can have only one meaning: nothing but the class initialiser takes a static class.
 * Each such call is a vote, and a function is named when nearly all votes of a kind go to it.
 */
#include "code/functions/helper_uses.h"

#include "base/hash.h"
#include "binary/strings.h"
#include "code/functions/initializers.h"
#include "code/functions/owners.h"
#include "code/machine/sites.h"
#include "game/runtime/usage_slots.h"
#include "game/types/definition.h"

enum {
	SAMPLE_METHOD_LIMIT = 8192,
	SAMPLE_BODY_LIMIT = 4096, /* bytes */
	FEWEST_VOTES = 4,
	CALLEE_LIMIT = 2048,
};

enum use {
	USE_OBJECT_NEW,
	USE_ARRAY_NEW,
	USE_BOX,
	USE_CLASS_INIT,
	USE_RAISE,
	USE_RESOLVE_ICALL,
	USE_COUNT
};

/* As the generated C++ calls them. */
static const char *const use_names[USE_COUNT] = {
	[USE_OBJECT_NEW] = "il2cpp_codegen_object_new",
	[USE_ARRAY_NEW] = "SZArrayNew",
	[USE_BOX] = "Box",
	[USE_CLASS_INIT] = "il2cpp_codegen_runtime_class_init",
	[USE_RAISE] = "il2cpp_codegen_raise_exception",
	[USE_RESOLVE_ICALL] = "il2cpp_codegen_resolve_icall",
};

struct callee {
	unsigned votes[USE_COUNT];
};

struct survey {
	const struct game *game;
	struct map positions; /* in `callees`, by key */
	VECTOR(struct callee) callees;
	unsigned votes[USE_COUNT];
};

/* What the calls before this one left open, within one body. */
struct history {
	uint32_t allocator; /* a position in `callees`, or NONE */
	uint32_t allocated; /* the class that it was given */
	bool has_exception; /* one was just constructed */
};

static uint32_t survey_position(struct survey *survey, struct function function)
{
	if (survey->callees.count == CALLEE_LIMIT)
		return map_get(&survey->positions, function.key);
	uint32_t *position = map_slot(&survey->positions, function.key);

	if (position && *position == MAP_ABSENT &&
	    vector_push(&survey->callees, (struct callee){ 0 }))
		*position = (uint32_t)survey->callees.count - 1;
	return position ? *position : NONE;
}

static void survey_vote(struct survey *survey, uint32_t position, enum use use)
{
	if (position == NONE)
		return;
	survey->callees.items[position].votes[use]++;
	survey->votes[use]++;
}

static void survey_method_call(struct survey *survey, struct history *history, uint32_t callee)
{
	const struct metadata *metadata = survey->game->metadata;
	uint32_t owner = member_owner(metadata, MEMBER_METHOD, callee);
	bool constructs = span_is(member_name(metadata, MEMBER_METHOD, callee), ".ctor");

	if (constructs && owner == history->allocated)
		survey_vote(survey, history->allocator, USE_OBJECT_NEW);
	*history = (struct history){
		NONE, NONE,
		constructs && span_ends_with(member_name(metadata, MEMBER_TYPE, owner), "Exception")
	};
}

static void survey_class_argument(struct survey *survey, struct history *history, struct type type)
{
	const uint32_t is_static = TYPE_FLAG_ABSTRACT | TYPE_FLAG_SEALED;
	const struct game *game = survey->game;
	uint32_t definition = type_definition(game, type);

	history->allocated = definition;
	if (type.code == TYPE_ARRAY)
		survey_vote(survey, history->allocator, USE_ARRAY_NEW);
	else if (definition == NONE)
		return;
	else if (type.code == TYPE_INT || definition_kind(game, definition) == DEFINITION_ENUM)
		survey_vote(survey, history->allocator, USE_BOX);
	else if ((metadata_cell(game->metadata, COL_TYPE_FLAGS, definition) & is_static) ==
	         is_static)
		survey_vote(survey, history->allocator, USE_CLASS_INIT);
}

static void survey_runtime_call(struct survey *survey, struct history *history,
                                struct function callee, const struct site *call)
{
	const struct game *game = survey->game;
	uint32_t position = survey_position(survey, callee);
	struct reference slot;
	struct span text;

	if (history->has_exception)
		survey_vote(survey, position, USE_RAISE);
	*history = (struct history){ position, NONE, false };
	if (call->argument_kind == ARGUMENT_LOADED &&
	    usage_slots_find(game, call->argument, &slot) && slot.kind == REFERENCE_CLASS)
		survey_class_argument(survey, history, type_at_index(game, slot.index));
	else if (call->argument_kind == ARGUMENT_NUMBER &&
	         strings_read(game->binary, call->argument, &text) &&
	         span_find(text, span_of("::")) != SIZE_MAX && span_ends_with(text, ")"))
		survey_vote(survey, position, USE_RESOLVE_ICALL);
}

static void survey_body(struct survey *survey, const struct sites *sites)
{
	struct history history = { NONE, NONE, false };

	for (size_t i = 0; i < sites->found.count; i++) {
		if (sites->found.items[i].kind != SITE_CALL)
			continue;
		struct owners owners;
		struct function callee = owners_of_call(survey->game, sites->found.items[i].value,
		                                        sites->pic_base, &owners);

		if (owners.count)
			survey_method_call(survey, &history, owners_at(owners, 0));
		else if (!initializers_name(survey->game, NONE, callee.key))
			survey_runtime_call(survey, &history, callee, &sites->found.items[i]);
	}
}

static struct span survey_verdict(const struct survey *survey, const struct callee *callee)
{
	struct span name = SPAN_EMPTY;

	for (enum use use = 0; use < USE_COUNT; use++) {
		if (callee->votes[use] < FEWEST_VOTES ||
		    callee->votes[use] < survey->votes[use] - survey->votes[use] / 4)
			continue;
		if (name.size)
			return SPAN_EMPTY;
		name = span_of(use_names[use]);
	}
	return name;
}

static void *survey_create(const void *owner)
{
	const struct game *game = owner;
	uint32_t methods = metadata_count(game->metadata, SECTION_METHODS);
	struct survey *survey = memory_new(struct survey, 1);
	struct sites sites = { 0 };

	if (!survey)
		return NULL;
	survey->game = game;
	for (uint64_t method = 0; method < methods; method += methods / SAMPLE_METHOD_LIMIT + 1) {
		sites_find(&sites, game, function_of_method(game, (uint32_t)method),
		           SAMPLE_BODY_LIMIT, ANALYSE_ALONE);
		survey_body(survey, &sites);
	}
	sites_deinit(&sites);
	return survey;
}

static void survey_destroy(void *pointer)
{
	struct survey *survey = pointer;

	map_deinit(&survey->positions);
	vector_deinit(&survey->callees);
	free(survey);
}

struct span helper_uses_name(const struct game *game, uint32_t key)
{
	static struct lazy_kind kind = { .create = survey_create, .destroy = survey_destroy };
	const struct survey *survey = game_index(game, &kind);
	uint32_t position = survey ? map_get(&survey->positions, key) : MAP_ABSENT;

	if (position == MAP_ABSENT)
		return SPAN_EMPTY;
	return survey_verdict(survey, &survey->callees.items[position]);
}
