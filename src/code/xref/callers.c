#include "code/xref/callers.h"

#include "base/groups.h"
#include "base/threads/parallel.h"
#include "code/xref/references.h"

enum {
	METHODS_PER_BATCH = 512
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

		if (call->how != REFERS_BY_CALL || call->target.index == NONE ||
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

/* By callee. The batches are in the callers' order, which this keeps. */
static struct groups *callers_gather(const struct call_survey *survey, size_t batch_count)
{
	const struct call_batch *end = survey->batches + batch_count;
	size_t total = 0;

	for (const struct call_batch *batch = survey->batches; batch < end; batch++)
		total += batch->edges.count;
	struct groups *groups = groups_create(survey->method_count, total);

	if (!groups)
		return NULL;
	for (const struct call_batch *batch = survey->batches; batch < end; batch++)
		for (size_t i = 0; i < batch->edges.count; i++)
			groups_count(groups, batch->edges.items[i].callee);
	groups_arrange(groups);
	for (const struct call_batch *batch = survey->batches; batch < end; batch++)
		for (size_t i = 0; i < batch->edges.count; i++)
			groups_add(groups, batch->edges.items[i].callee,
			           batch->edges.items[i].caller);
	return groups;
}

static void *callers_create(const void *owner)
{
	const struct game *game = owner;
	uint32_t method_count = metadata_count(game->metadata, SECTION_METHODS);
	size_t batch_count = method_count / METHODS_PER_BATCH + 1;
	struct call_survey survey = { game, method_count,
		                      memory_new(struct call_batch, batch_count) };

	if (!survey.batches)
		return NULL;
	parallel_for(batch_count, callers_scan_batch, &survey);
	struct groups *groups = callers_gather(&survey, batch_count);

	for (size_t i = 0; i < batch_count; i++)
		vector_deinit(&survey.batches[i].edges);
	free(survey.batches);
	return groups;
}

struct callers callers_find(const struct game *game, uint32_t method)
{
	static struct lazy_kind kind = { .create = callers_create, .destroy = free };
	struct row_list packed = groups_rows(game_index(game, &kind), method);

	return (struct callers){ packed.rows, packed.count };
}
