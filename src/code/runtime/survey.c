/* Picks the sample of knowledge.h, and counts its votes. */
#include "code/runtime/survey.h"

#include "game/types/definition.h"

enum {
	/* The sample ends when the common helpers are decided, but has at least so many methods. */
	FEWEST_METHODS = 200,
	MOST_METHODS = 2000,
	/* Enough to have met a `throw` and an interface call, if the build shows them. */
	PATIENT_METHODS = 300,
	TRIED_METHOD_LIMIT = 16 * MOST_METHODS,
	SMALLEST_BODY = 48, /* bytes */
	LARGEST_BODY = 1500,
	DECIDING_VOTES = 4,
	/* Types with thread statics, whose methods are sampled as well. */
	THREAD_STATIC_TYPES = 12,
	THREAD_STATIC_METHODS = 12,
};

static void poll_method(struct survey *survey, uint32_t method)
{
	struct analysis_subject subject = analysis_subject_of_method(survey->game, method);
	struct body body;

	if (!function_body(survey->game, subject.function.key, &body) ||
	    body.bytes.size < SMALLEST_BODY || body.bytes.size > LARGEST_BODY)
		return;
	survey->routine = analysis_run(survey->analysis, subject, ANALYSE_SAMPLE);
	survey->methods++;
	survey_poll_routine(survey);
}

static bool is_decided(const struct survey *survey)
{
	const unsigned *votes = survey->votes;
	bool has_waited = survey->methods >= PATIENT_METHODS;
	/* A build that has the runtime's cast in line shows only the test that it makes. */
	bool knows_casts = votes[HELPER_AS] ? votes[HELPER_AS] >= DECIDING_VOTES &&
	                                              survey->interface_casts >= 2
	                                    : votes[HELPER_IS_ASSIGNABLE] >= 2 * DECIDING_VOTES;

	return survey->methods >= FEWEST_METHODS && knows_casts &&
	       votes[HELPER_NEW_OBJECT] >= DECIDING_VOTES &&
	       votes[HELPER_NEW_ARRAY] >= DECIDING_VOTES && votes[HELPER_BOX] >= DECIDING_VOTES &&
	       (has_waited ||
	        MINIMUM(votes[HELPER_FIND_INTERFACE], votes[HELPER_THROW]) >= DECIDING_VOTES);
}

static void poll_sample(struct survey *survey)
{
	const struct metadata *metadata = survey->game->metadata;
	uint32_t methods = metadata_count(metadata, SECTION_METHODS);
	struct type_sizes sizes;

	/* A prime stride spreads the sample, and visits every method of a small game. */
	for (uint32_t i = 0; i < MINIMUM(methods, TRIED_METHOD_LIMIT) &&
	                     survey->methods < MOST_METHODS && !is_decided(survey);
	     i++)
		poll_method(survey, (uint32_t)(i * (uint64_t)2654435761U % methods));
	for (uint32_t type = 0, tried = 0;
	     type < metadata_count(metadata, SECTION_TYPES) && tried < THREAD_STATIC_TYPES &&
	     survey->votes[HELPER_THREAD_STATICS] < DECIDING_VOTES;
	     type++) {
		if (!definition_sizes(survey->game, type, &sizes) || !sizes.thread_statics)
			continue;
		tried++;
		for (uint32_t i = 0; i < THREAD_STATIC_METHODS; i++)
			poll_method(survey, member_at(metadata, MEMBER_METHOD, type, i));
	}
}

/* The position with three quarters of the votes, or NONE. */
static uint32_t winner(const unsigned *votes, uint32_t first, uint32_t end)
{
	uint32_t best = first;
	unsigned all = 0;

	for (uint32_t i = first; i < end; i++) {
		all += votes[i];
		best = votes[i] > votes[best] ? i : best;
	}
	return all && votes[best] >= all - all / 4 ? best : NONE;
}

static void count_votes(const struct survey *survey, struct runtime_knowledge *knowledge)
{
	runtime_offsets_settle(survey->game, &knowledge->offsets,
	                       winner(survey->statics, 0, OFFSET_LIMIT),
	                       winner(survey->interface_counts, 0, OFFSET_LIMIT));
	for (size_t i = 0; i < survey->callees.count; i++) {
		const struct ballots *ballots = &survey->callees.items[i];
		uint32_t kind = winner(ballots->votes, HELPER_NONE + 1, HELPER_KIND_COUNT);

		/* A function that got a few votes by chance has far more calls that say nothing. */
		if (kind == NONE || ballots->votes[kind] < ballots->calls / 16 ||
		    (ballots->votes[kind] < 2 && ballots->votes[kind] * 8 < survey->votes[kind]))
			kind = HELPER_NONE;
		if (kind == HELPER_THROW || (ballots->ends && kind == HELPER_NONE))
			kind |= HELPER_NEVER_RETURNS;
		uint32_t *kept = kind ? map_slot(&knowledge->helpers, ballots->key) : NULL;

		if (kept)
			*kept = kind;
		knowledge->knows_box |= kind == HELPER_BOX;
	}
}

static void knowledge_destroy(void *pointer)
{
	struct runtime_knowledge *knowledge = pointer;

	map_deinit(&knowledge->helpers);
	free(knowledge);
}

static void *knowledge_create(const void *owner)
{
	struct runtime_knowledge *knowledge = memory_new(struct runtime_knowledge, 1);
	struct survey survey = { .game = owner, .analysis = analysis_acquire(owner) };

	if (knowledge && survey.analysis) {
		knowledge->offsets = runtime_offsets_of_version(owner);
		poll_sample(&survey);
		count_votes(&survey, knowledge);
	}
	analysis_release(survey.analysis);
	vector_deinit(&survey.uses);
	vector_deinit(&survey.callees);
	map_deinit(&survey.rows);
	return knowledge;
}

const struct runtime_knowledge *runtime_knowledge_of(const struct game *game)
{
	static struct lazy_kind kind = { .create = knowledge_create, .destroy = knowledge_destroy };

	return game_index(game, &kind);
}
