#include "export/dumper/walk.h"

#include "base/threads/parallel.h"
#include "export/dumper/pointers.h"
#include "text/document.h"

enum {
	/* In members and instances: about 60 KiB of dump.cs and 200 KiB of script.json. */
	CHUNK_WEIGHT = 640,
	ROWS_PER_JOB = 8192,
};

struct sorter {
	const struct game *game;
	struct dumper_walk *walk;
	uint32_t *places; /* by row: its method, and later its position */
};

static void find_methods(void *context, size_t job)
{
	const struct sorter *sorter = context;
	uint32_t methods = metadata_count(sorter->game->metadata, SECTION_METHODS);
	struct range rows =
		document_rows(sorter->walk->instance_count, ROWS_PER_JOB, (uint32_t)job);

	for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
		uint32_t method = spec_method(sorter->game, instance_at(sorter->game, row).spec);
		/* Damaged rows sort last and are never visited. */
		sorter->places[row] = MINIMUM(method, methods);
	}
}

static void copy_rows(void *context, size_t job)
{
	const struct sorter *sorter = context;
	const struct game *game = sorter->game;
	struct range rows =
		document_rows(sorter->walk->instance_count, ROWS_PER_JOB, (uint32_t)job);

	for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
		struct instance instance = instance_at(game, row);
		struct spec_row spec = spec_row_at(game, instance.spec);
		uint64_t pointer =
			array_at(game_array(game, ARRAY_GENERIC_POINTERS), instance.pointer);
		sorter->walk->instances[sorter->places[row]] =
			(struct walk_instance){ rva_of_pointer(game, pointer), spec.class_inst,
			                        spec.method_inst };
	}
}

static void place_rows(struct sorter *sorter)
{
	struct groups *by_method = sorter->walk->by_method;

	for (uint32_t row = 0; row < sorter->walk->instance_count; row++)
		groups_count(by_method, sorter->places[row]);
	groups_arrange(by_method);
	for (uint32_t row = 0; row < sorter->walk->instance_count; row++)
		sorter->places[row] = groups_place(by_method, sorter->places[row]);
}

/* Unlike instances_of_method, with the rows that have no code. */
static bool sort_instances(const struct game *game, struct dumper_walk *walk)
{
	uint32_t rows = walk->instance_count = game->binary ? instance_count(game) : 0;
	struct sorter sorter = { game, walk, memory_resize(NULL, rows, sizeof(uint32_t)) };

	walk->by_method = groups_create(metadata_count(game->metadata, SECTION_METHODS) + 1, 0);
	walk->instances = memory_resize(NULL, rows, sizeof(*walk->instances));
	bool allocated = sorter.places && walk->by_method && walk->instances;
	if (allocated) {
		parallel_for(document_chunks(rows, ROWS_PER_JOB), find_methods, &sorter);
		place_rows(&sorter);
		parallel_for(document_chunks(rows, ROWS_PER_JOB), copy_rows, &sorter);
	}
	free(sorter.places);
	return allocated;
}

static struct walker walker_between(const struct view *view, const struct dumper_walk *walk,
                                    struct walk_place at, struct walk_place end)
{
	return (struct walker){ view->metadata, walk, at, end };
}

static struct walker whole_walker(const struct view *view, const struct dumper_walk *walk)
{
	return walker_between(
		view, walk, (struct walk_place){ 0 },
		(struct walk_place){ walk ? metadata_count(view->metadata, SECTION_TYPES) : 0, 0,
	                             0 });
}

static bool cut_chunks(const struct view *view, struct dumper_walk *walk)
{
	struct walker walker = whole_walker(view, walk);
	uint32_t weight = 0;
	bool fits = vector_push(&walk->cuts, walker.at);

	for (struct walk_place at = walker.at; fits; at = walker.at) {
		struct step step;
		if (!walker_next(&walker, &step))
			break;
		if (weight >= CHUNK_WEIGHT) {
			fits = vector_push(&walk->cuts, at);
			weight = 0;
		}
		weight++;
		if (step.kind == STEP_OPEN)
			weight += member_count(view->metadata, MEMBER_FIELD, step.definition);
		for (; fits && step.instances.count - at.instance > CHUNK_WEIGHT; weight = 0) {
			at.instance += CHUNK_WEIGHT;
			fits = vector_push(&walk->cuts, at);
		}
		weight += step.instances.count - at.instance;
	}
	return fits && vector_push(&walk->cuts, walker.end);
}

static void destroy_walk(void *index)
{
	struct dumper_walk *walk = index;

	free(walk->by_method);
	free(walk->instances);
	vector_deinit(&walk->cuts);
	free(walk);
}

static void *create_walk(const void *owner)
{
	const struct view *view = owner;
	struct dumper_walk *walk = memory_new(struct dumper_walk, 1);

	if (!walk || (sort_instances(view->game, walk) && cut_chunks(view, walk)))
		return walk;
	destroy_walk(walk);
	return NULL;
}

static struct lazy_kind walk_kind = { .create = create_walk, .destroy = destroy_walk };

const struct dumper_walk *walk_of(const struct view *view)
{
	return view_index(view, &walk_kind);
}

uint32_t walk_chunk_count(const struct view *view)
{
	const struct dumper_walk *walk = walk_of(view);

	return walk ? (uint32_t)walk->cuts.count - 1 : 1;
}

struct walker walker_of_chunk(const struct view *view, uint32_t chunk)
{
	const struct dumper_walk *walk = walk_of(view);

	/* The chunks may have been counted with another walk, before the inputs changed. */
	if (!walk || chunk >= walk->cuts.count - 1)
		return whole_walker(view, NULL);
	return walker_between(view, walk, walk->cuts.items[chunk], walk->cuts.items[chunk + 1]);
}

struct walker walker_of_all(const struct view *view)
{
	return whole_walker(view, walk_of(view));
}

bool walker_next(struct walker *walker, struct step *ret)
{
	struct walk_place *at = &walker->at;
	bool is_last = at->definition == walker->end.definition && at->step == walker->end.step;

	if (is_last && at->instance == walker->end.instance)
		return false;
	*ret = (struct step){ .kind = STEP_OPEN, .definition = at->definition };
	if (at->step) {
		ret->method =
			member_at(walker->metadata, MEMBER_METHOD, at->definition, at->step - 1);
		ret->kind = ret->method == NONE ? STEP_CLOSE : STEP_METHOD;
	}
	if (ret->kind == STEP_METHOD) {
		struct range all = walk_instances(walker->walk, ret->method);
		ret->starts = !at->instance;
		ret->ends = !is_last;
		ret->instances.first = all.first + at->instance;
		ret->instances.count = (is_last ? walker->end.instance : all.count) - at->instance;
	}
	if (is_last)
		*at = walker->end;
	else if (ret->kind == STEP_CLOSE)
		*at = (struct walk_place){ at->definition + 1, 0, 0 };
	else
		*at = (struct walk_place){ at->definition, at->step + 1, 0 };
	return true;
}
