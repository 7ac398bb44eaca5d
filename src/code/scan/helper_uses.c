/*
 * Some calls can have only one meaning: nothing but the class initialiser takes a static class.
 * Each such call is a vote, and a function is named when nearly all votes of a kind go to it.
 */
#include "code/scan/helper_uses.h"

#include "base/hash.h"
#include "binary/strings.h"
#include "code/trace/trace.h"
#include "game/types/definition.h"

enum {
	SAMPLE_METHOD_LIMIT = 8192,
	SAMPLE_BODY_LIMIT = 4096, /* bytes */
	FEWEST_VOTES = 4,
	CALLEE_LIMIT = 2048,
	/* Functions looked at, from the one that methods call to the one with the exception's name.
	 */
	THROW_FUNCTION_LIMIT = 12,
	THROW_CALL_LIMIT = 2, /* the first may fetch the image, or an empty message */
	THROW_WORK_LIMIT = 256,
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
	struct function function;
	unsigned votes[USE_COUNT];
	struct helper helper;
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
	    vector_push(&survey->callees, (struct callee){ .function = function }))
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
                                struct function callee, const struct scan_event *argument)
{
	const struct game *game = survey->game;
	uint32_t position = survey_position(survey, callee);
	struct reference slot;
	struct span text;

	if (history->has_exception)
		survey_vote(survey, position, USE_RAISE);
	*history = (struct history){ position, NONE, false };
	if (!argument)
		return;
	if (argument->loaded && usage_slots_find(game, argument->value, &slot) &&
	    slot.kind == REFERENCE_CLASS)
		survey_class_argument(survey, history, type_at_index(game, slot.index));
	else if (!argument->loaded && strings_read(game->binary, argument->value, &text) &&
	         span_find(text, span_of("::")) != SIZE_MAX && span_ends_with(text, ")"))
		survey_vote(survey, position, USE_RESOLVE_ICALL);
}

static void survey_body(struct survey *survey, const struct scan *scan)
{
	struct initializers initializers = initializers_find(survey->game);
	struct history history = { NONE, NONE, false };

	for (size_t i = 0; i < scan->events.count; i++) {
		if (!scan_is_call(&scan->events.items[i]))
			continue;
		struct owners owners;
		struct function callee = owners_of_call(survey->game, scan->events.items[i].value,
		                                        scan->pic_base, &owners);
		struct range arguments = scan_arguments(scan, i);

		if (owners.count)
			survey_method_call(survey, &history, owners_at(owners, 0));
		else if (callee.key != initializers.on_entry.key &&
		         callee.key != initializers.in_place.key)
			survey_runtime_call(survey, &history, callee,
			                    arguments.count ? &scan->events.items[arguments.first]
			                                    : NULL);
	}
}

static struct span string_argument(struct trace *trace, const struct trace_call *call,
                                   unsigned position)
{
	struct trace_value value = trace_pointer_argument(trace, call, position);
	struct span text;

	if (value.base != TRACE_NUMBER || !strings_read(trace->game->binary, value.offset, &text))
		return SPAN_EMPTY;
	return text;
}

/*
 * The runtime creates an exception from an image, "System" and a class name. This follows the calls
 * before the first branch: what comes after one may happen only when something fails.
 */
static struct span exception_created(struct trace *trace, const struct game *game,
                                     struct function function)
{
	struct function queue[THROW_FUNCTION_LIMIT] = { function };
	struct owners owners;

	for (unsigned next = 0, count = 1; next < count; next++) {
		if (!trace_first(trace, game, queue[next], 0))
			continue;
		for (size_t i = 0; i < MINIMUM(trace->calls.count, THROW_CALL_LIMIT); i++) {
			const struct trace_call *call = &trace->calls.items[i];
			struct span name = string_argument(trace, call, 2);

			if (span_is(string_argument(trace, call, 1), "System") &&
			    span_ends_with(name, "Exception"))
				return name;
			if (call->callee.base == TRACE_NUMBER && count < THROW_FUNCTION_LIMIT)
				queue[count++] =
					owners_of_call(game, call->callee.offset, 0, &owners);
		}
	}
	return SPAN_EMPTY;
}

static struct helper survey_verdict(const struct survey *survey, const struct callee *callee)
{
	struct helper helper = { 0 };

	for (enum use use = 0; use < USE_COUNT; use++) {
		if (callee->votes[use] < FEWEST_VOTES ||
		    callee->votes[use] < survey->votes[use] - survey->votes[use] / 4)
			continue;
		if (helper.name.size)
			return (struct helper){ 0 };
		helper.name = span_of(use_names[use]);
	}
	return helper;
}

static void *survey_create(const void *owner)
{
	const struct game *game = owner;
	uint32_t methods = metadata_count(game->metadata, SECTION_METHODS);
	struct survey *survey = memory_new(struct survey, 1);
	struct scan scan = { 0 };
	struct trace trace = { .work_limit = THROW_WORK_LIMIT };

	if (!survey)
		return NULL;
	survey->game = game;
	for (uint64_t method = 0; method < methods; method += methods / SAMPLE_METHOD_LIMIT + 1) {
		struct function function = function_of_method(game, (uint32_t)method);
		struct lift_body body = body_locate(game, function, NONE);

		body.bytes = span_first(body.bytes, SAMPLE_BODY_LIMIT);
		scan_run(&scan, game->binary, body);
		survey_body(survey, &scan);
	}
	for (size_t i = 0; i < survey->callees.count; i++) {
		struct callee *callee = &survey->callees.items[i];

		callee->helper = survey_verdict(survey, callee);
		if (!callee->helper.name.size)
			callee->helper =
				(struct helper){ exception_created(&trace, game, callee->function),
				                 .is_exception = true };
	}
	scan_deinit(&scan);
	trace_deinit(&trace);
	return survey;
}

static void survey_destroy(void *pointer)
{
	struct survey *survey = pointer;

	map_deinit(&survey->positions);
	vector_deinit(&survey->callees);
	free(survey);
}

struct helper helper_uses_find(const struct game *game, uint32_t key)
{
	static struct lazy_kind kind = { .create = survey_create, .destroy = survey_destroy };
	const struct survey *survey = game_index(game, &kind);
	uint32_t position = survey ? map_get(&survey->positions, key) : MAP_ABSENT;

	if (position == MAP_ABSENT || !survey->callees.items[position].helper.name.size)
		return (struct helper){ 0 };
	return survey->callees.items[position].helper;
}
