#include "code/callers.h"

#include "base/parallel.h"
#include "code/references.h"

enum {
	METHODS_PER_BATCH = 512
};

struct caller_index {
	uint32_t *starts; /* by callee, into `callers`; one more for the end */
	uint32_t *callers;
};

struct call_edge {
	uint32_t callee;
	uint32_t caller; /* packed as in struct callers */
};

struct call_batch {
	VECTOR(struct call_edge) edges;
};

struct call_survey {
	const struct game *game;
	uint32_t method_count;
	struct call_batch *batches;
};

/* A caller that surely calls the method, and also perhaps, is listed once, as sure. */
static void callers_add_edges(struct call_batch *batch, struct references *references,
                              uint32_t caller, bool is_shared)
{
	for (size_t i = 0; i < references->found.count; i++) {
		const struct code_reference *call = &references->found.items[i];

		if (!call->is_call || call->target.index == NONE ||
		    (call->shared != 0) != is_shared)
			continue;
		uint32_t *seen = map_slot(&references->seen, call->target.index);

		if (seen && *seen == MAP_ABSENT &&
		    vector_push(&batch->edges,
		                (struct call_edge){ call->target.index, caller << 1 | is_shared }))
			*seen = 0;
	}
}

static void callers_scan_batch(void *context, size_t number)
{
	const struct call_survey *survey = context;
	uint32_t first = (uint32_t)number * METHODS_PER_BATCH;
	uint32_t end = first + MINIMUM(survey->method_count - first, METHODS_PER_BATCH);
	struct references references = { 0 };

	for (uint32_t method = first; method < end; method++) {
		references_of_method(&references, survey->game, method);
		map_clear(&references.seen);
		callers_add_edges(&survey->batches[number], &references, method, false);
		callers_add_edges(&survey->batches[number], &references, method, true);
	}
	references_deinit(&references);
}

static void callers_destroy(void *pointer)
{
	struct caller_index *index = pointer;

	if (index) {
		free(index->starts);
		free(index->callers);
	}
	free(index);
}

/* A counting sort by callee. The batches are in the callers' order, and it keeps that. */
static bool callers_gather(struct caller_index *index, const struct call_survey *survey,
                           size_t batch_count)
{
	size_t total = 0;

	for (size_t i = 0; i < batch_count; i++)
		total += survey->batches[i].edges.count;
	uint32_t *starts = index->starts = memory_new(uint32_t, (size_t)survey->method_count + 2);

	index->callers = total < UINT32_MAX ? memory_new(uint32_t, total) : NULL;
	if (!starts || !index->callers)
		return false;
	for (size_t i = 0; i < batch_count; i++)
		for (size_t n = 0; n < survey->batches[i].edges.count; n++)
			starts[survey->batches[i].edges.items[n].callee + 2]++;
	for (uint32_t method = 0; method < survey->method_count; method++)
		starts[method + 2] += starts[method + 1];
	for (size_t i = 0; i < batch_count; i++)
		for (size_t n = 0; n < survey->batches[i].edges.count; n++) {
			struct call_edge edge = survey->batches[i].edges.items[n];

			index->callers[starts[edge.callee + 1]++] = edge.caller;
		}
	return true;
}

static void *callers_create(const void *owner)
{
	const struct game *game = owner;
	uint32_t method_count = metadata_count(game->metadata, SECTION_METHODS);
	size_t batch_count = method_count / METHODS_PER_BATCH + 1;
	struct call_survey survey = { game, method_count,
		                      memory_new(struct call_batch, batch_count) };
	struct caller_index *index = survey.batches ? memory_new(struct caller_index, 1) : NULL;

	if (index)
		parallel_for(batch_count, callers_scan_batch, &survey);
	if (index && !callers_gather(index, &survey, batch_count)) {
		callers_destroy(index);
		index = NULL;
	}
	for (size_t i = 0; survey.batches && i < batch_count; i++)
		vector_deinit(&survey.batches[i].edges);
	free(survey.batches);
	return index;
}

struct callers callers_find(const struct game *game, uint32_t method)
{
	static struct lazy_kind kind = { .create = callers_create, .destroy = callers_destroy };
	const struct caller_index *index = game_index(game, &kind);

	if (!index || method >= metadata_count(game->metadata, SECTION_METHODS))
		return (struct callers){ 0 };
	return (struct callers){ index->callers + index->starts[method],
		                 index->starts[method + 1] - index->starts[method] };
}
